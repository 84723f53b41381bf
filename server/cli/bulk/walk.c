#include "walk.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "await.h"
#include "fanwire/log.h"

#define MEMBERS_PER_STEP 200
#define CURSOR_MAX 24

struct scan_step {
    reply *keys;
    bool is_done;
};

struct position {
    size_t collection;
    char cursor[CURSOR_MAX];
};

static void keep_keys(void *context, const reply *keys) {
    *(struct scan_step *)context = (struct scan_step){reply_keep(keys), true};
}

static bool visit_keys(const reply *found, keys_visitor visit, void *context) {
    if (reply_failed(found)) {
        return log_fatal("cannot list keys: %s", reply_text(found));
    }
    for (size_t first = 0; first < reply_count(found); first += WALK_KEYS_MAX) {
        const char *keys[WALK_KEYS_MAX];
        size_t count = MIN_OF(reply_count(found) - first, WALK_KEYS_MAX);
        for (size_t i = 0; i < count; i++) {
            keys[i] = reply_text(reply_at(found, first + i));
        }
        if (!visit(context, keys, count)) {
            return false;
        }
    }
    return true;
}

bool walk_keys(app *app, redis *redis, const char *pattern, keys_visitor visit, void *context) {
    redis_scan *scan = redis_scan_new(redis, pattern);
    bool succeeded = true;
    while (succeeded && !redis_scan_is_finished(scan)) {
        struct scan_step step = {0};
        redis_scan_next(scan, keep_keys, &step);
        loop_run_until(app->loop, &step.is_done);
        succeeded = visit_keys(step.keys, visit, context);
        reply_free(step.keys);
    }
    redis_scan_free(scan);
    return succeeded;
}

static redis_call *next_step(redis *redis, const struct collection *collection,
                             const char *cursor) {
    static const char *const commands[] = {"ZSCAN", "SSCAN", "HSCAN"};
    redis_call *call = key_command(redis, commands[collection->type], collection->key);
    redis_arg(call, cursor);
    redis_arg(call, "COUNT");
    redis_arg_int(call, MEMBERS_PER_STEP);
    return call;
}

static bool visit_pages(const struct collection *collections, const struct position *positions,
                        reply *const *pages, size_t count, members_visitor visit, void *context) {
    size_t capacity = 1;
    for (size_t i = 0; i < count; i++) {
        capacity += reply_count(reply_at(pages[i], 1));
    }
    struct member *members = memory_new(capacity * sizeof *members);
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const reply *items = reply_at(pages[i], 1);
        bool has_values = collections[positions[i].collection].type != COLLECTION_SET;
        for (size_t at = 0; at < reply_count(items); at += has_values ? 2 : 1) {
            members[found++] =
                (struct member){positions[i].collection, reply_text(reply_at(items, at)),
                                has_values ? reply_text(reply_at(items, at + 1)) : NULL};
        }
    }
    bool succeeded = found == 0 || visit(context, members, found);
    free(members);
    return succeeded;
}

// Frees the pages, and returns how many collections have more.
static size_t advance(struct position *positions, reply *const *pages, size_t count) {
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        const char *cursor = reply_text(reply_at(pages[i], 0));
        if (cursor && strcmp(cursor, "0") != 0) {
            positions[left].collection = positions[i].collection;
            snprintf(positions[left++].cursor, CURSOR_MAX, "%s", cursor);
        }
        reply_free(pages[i]);
    }
    return left;
}

bool walk_members(app *app, redis *redis, const struct collection *collections, size_t count,
                  members_visitor visit, void *context) {
    assert(count <= WALK_KEYS_MAX);
    struct position positions[WALK_KEYS_MAX];
    for (size_t i = 0; i < count; i++) {
        positions[i] = (struct position){i, "0"};
    }
    bool succeeded = true;
    while (succeeded && count > 0) {
        redis_call *calls[WALK_KEYS_MAX] = {0};
        reply *pages[WALK_KEYS_MAX];
        for (size_t i = 0; i < count; i++) {
            calls[i] = next_step(redis, &collections[positions[i].collection], positions[i].cursor);
        }
        if (!await_calls(app, calls, count, pages)) {
            return false;
        }
        succeeded = visit_pages(collections, positions, pages, count, visit, context);
        count = advance(positions, pages, count);
    }
    return succeeded;
}
