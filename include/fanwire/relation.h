// How one account stands to others: for the method `relation`, and the event of that name.
#pragma once

#include "fanwire/app.h"
#include "fanwire/buffer.h"

// The bits that graph/relation.lua returns.
enum relation {
    RELATION_FOLLOWING = 1,
    RELATION_FAN = 2,
    RELATION_REQUESTED = 4,
    RELATION_BLOCKED = 8,
    RELATION_MUTED = 16,
    RELATION_BLOCKED_BY = 32,
};

struct relation_query {
    const char *subject;
    const char *viewer; // empty for the backend
    struct text_list others;
};

// Gives the items as JSON objects with commas between, or NULL and the reply that failed or
// refused.
typedef void (*relations_callback)(void *context, const buffer *items, const reply *failure);

// The query's texts must live until `done`.
void relations_read(app *app, const struct relation_query *query, relations_callback done,
                    void *context);
// Just the bits, as graph/relation.lua returns them.
void relations_read_bits(app *app, const struct relation_query *query, reply_callback done,
                         void *context);
