// One connection that speaks Redis's protocol, for commands or for subscriptions. It logs in, turns
// bytes into replies, and breaks when Redis falls silent. Its owner then makes another.
// No event comes inside a function of this header.
#pragma once

#include "reply.h"
#include "stream.h"

typedef struct redis_link redis_link;

struct link_events {
    // Not for the replies to logging in.
    void (*reply)(void *context, reply *reply);
    // Nothing has come for a second. Ask for something, or the link will break.
    void (*quiet)(void *context);
    // The last event; the owner must free the link.
    void (*broken)(void *context, const char *why);
};

redis_link *link_new(const struct network *network, const struct redis_endpoint *endpoint,
                     bool is_sentinel, const struct link_events *events, void *context);
// Safe inside an event, and for NULL.
void link_free(redis_link *link);
// Whether nothing has come for a second.
bool link_is_quiet(const redis_link *link);
// Commands may be written at once: they follow the login.
stream *link_stream(const redis_link *link);
