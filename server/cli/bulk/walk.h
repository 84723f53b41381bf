// Walks keys and their members a little at a time, so that size costs neither memory here nor a
// stall in Redis. As with SCAN, what stays throughout is seen, though rarely twice. A visitor may
// await, and ends the walk by returning false.
#pragma once

#include "fanwire/app.h"

#define WALK_KEYS_MAX 64

enum collection_type { COLLECTION_SORTED_SET, COLLECTION_SET, COLLECTION_HASH };

struct collection {
    const char *key;
    enum collection_type type;
};

struct member {
    size_t collection; // its index among those walked; the members of one stand together
    const char *name;
    const char *value; // a score or a field's value; NULL in a plain set
};

// Gets at most WALK_KEYS_MAX keys.
typedef bool (*keys_visitor)(void *context, const char *const *keys, size_t count);
typedef bool (*members_visitor)(void *context, const struct member *members, size_t count);

bool walk_keys(app *app, redis *redis, const char *pattern, keys_visitor visit, void *context);
// Takes at most WALK_KEYS_MAX collections.
bool walk_members(app *app, redis *redis, const struct collection *collections, size_t count,
                  members_visitor visit, void *context);
