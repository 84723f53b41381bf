// Calls, answers and events as JSON-RPC or Socket.IO writes them. Messages are searched, not
// parsed: every server under test writes compact JSON in a known order, and parsing would make the
// generator the bottleneck.
#pragma once

#include "wire.h"

enum message_kind { MESSAGE_OTHER, MESSAGE_WELCOME, MESSAGE_RESULT, MESSAGE_ERROR, MESSAGE_EVENT };

struct message {
    enum message_kind kind;
    const char *body; // of an event, from its name on
};

struct dialect {
    const char *path;
    bool sends_welcome; // calls must wait for it
    void (*write_call)(buffer *out, int64_t id, const char *method, const char *params);
    // Answers the dialect's own greetings and pings.
    struct message (*read)(wire *wire, const char *text);
};

extern const struct dialect json_rpc_dialect, socket_io_dialect;

// What follows `prefix`, or NULL if the text starts otherwise.
const char *text_after(const char *text, const char *prefix);
// The number after the first `marker`, or -1. With `cursor`, moves it past the number.
int64_t text_number(const char *text, const char *marker, const char **cursor);
