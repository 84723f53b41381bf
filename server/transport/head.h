// What fanwire needs from the head of an HTTP request, copied out of libwebsockets.
#pragma once

#include "peer.h"

#define HEAD_MAX 16384

enum verb { VERB_OTHER, VERB_GET, VERB_HEAD, VERB_POST, VERB_OPTIONS };

enum body_kind {
    BODY_SIZED,    // `body_length` bytes, which may be none
    BODY_UNSTATED, // a POST with no length has no body, but libwebsockets waits for one
    BODY_CHUNKED,  // libwebsockets cannot decode these
    BODY_INVALID,
};

// Absent headers are NULL.
struct head {
    enum verb verb;
    char *path;
    char *origin;
    char *authorization;
    char *if_none_match;
    enum body_kind body_kind;
    uint64_t body_length;
    bool is_foreign; // from a page that may not use this server
    bool expects_continue;
    bool wants_close;
    struct in6_addr client;
};

void head_read(struct head *head, const peer *peer);
void head_clear(struct head *head);
// What follows "Bearer ", or NULL.
const char *head_token(const struct head *head);
