// Stored events, from the short form in an inbox (lib/inbox.lua) to JSON.
#pragma once

#include "fanwire/arena.h"
#include "fanwire/buffer.h"
#include "fanwire/profiles.h"

// Its texts point into the entry. Numbers stay text, as they only pass through.
struct event {
    const char *name;
    int64_t seq;
    const char *seq_text;
    const char *at;
    const char *user; // NULL for a notice
    const char *fans; // for new_fan
    const char *data; // for a notice
};

// Splits the entry in place. False for one that this version does not know.
bool event_read(char *entry, struct event *event);
// Points the event at a copy of its entry.
void event_move(struct event *event, const char *from, const char *to);
// Adds {"jsonrpc":"2.0","method":NAME,"params": and leaves the message open.
void event_begin_message(buffer *out, const char *name);
// Adds the params without their braces.
void event_write_fields(buffer *out, const struct event *event, const struct profile *user);
// Replaces the buffer's content with the whole message. `to` is for a share's alert, or NULL.
void event_write_message(buffer *out, const struct event *event, const struct profile *user,
                         const char *to);
void event_write_read(buffer *out, int64_t seq, int64_t unread);

// Events with the profiles that they show.
struct event_page {
    struct event *events;
    size_t count;
    const char **ids;
    size_t id_count;
};

// Copies an array of entries into the arena.
struct event_page event_page_read(arena *arena, const reply *entries);
