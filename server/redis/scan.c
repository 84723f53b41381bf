// Walks each primary in turn. A primary is remembered by a slot that it owns, so that after a
// failover the walk starts again on its successor, where the old cursor would mean nothing.
#include <stdio.h>
#include <stdlib.h>

#include "client.h"

#define KEYS_PER_STEP 1000

struct redis_scan {
    redis *redis;
    char *pattern;
    buffer walked; // the serials of the primaries that are done
    int slot;      // of the primary being walked; REDIS_SLOTS at the end
    unsigned serial;
    char cursor[24];
    reply_callback done;
    void *context;
    bool is_waiting;
    bool is_freed;
};

redis_scan *redis_scan_new(redis *redis, const char *pattern) {
    redis_scan *scan = memory_new(sizeof *scan);
    *scan = (redis_scan){.redis = redis, .pattern = text_copy(pattern), .cursor = "0"};
    return scan;
}

static bool has_walked(const redis_scan *scan, const node *owner) {
    for (size_t at = 0; owner && at < scan->walked.length; at += sizeof owner->serial) {
        if (memcmp(scan->walked.data + at, &owner->serial, sizeof owner->serial) == 0) {
            return true;
        }
    }
    return false;
}

static void move_to_next_primary(redis_scan *scan) {
    buffer_add(&scan->walked, &scan->serial, sizeof scan->serial);
    while (scan->slot < REDIS_SLOTS && has_walked(scan, topology_owner(scan->redis, scan->slot))) {
        scan->slot++;
    }
}

static void on_step(void *context, const reply *answer) {
    redis_scan *scan = context;
    scan->is_waiting = false;
    if (scan->is_freed) {
        redis_scan_free(scan);
        return;
    }
    const char *cursor = reply_text(reply_at(answer, 0));
    if (cursor) {
        snprintf(scan->cursor, sizeof scan->cursor, "%s", cursor);
        if (strcmp(cursor, "0") == 0) {
            move_to_next_primary(scan);
        }
    }
    scan->done(scan->context, cursor ? reply_at(answer, 1) : answer);
}

void redis_scan_next(redis_scan *scan, reply_callback done, void *context) {
    redis_call *call = redis_command(scan->redis, "SCAN");
    call->slot = MIN_OF(scan->slot, REDIS_SLOTS - 1);
    const node *owner = topology_owner(scan->redis, call->slot);
    if (owner && owner->serial != scan->serial) {
        scan->serial = owner->serial;
        snprintf(scan->cursor, sizeof scan->cursor, "0");
    }
    redis_arg(call, scan->cursor);
    redis_arg(call, "MATCH");
    redis_arg(call, scan->pattern);
    redis_arg(call, "COUNT");
    redis_arg_int(call, KEYS_PER_STEP);
    scan->done = done;
    scan->context = context;
    scan->is_waiting = true;
    redis_send(call, on_step, scan);
}

bool redis_scan_is_finished(const redis_scan *scan) {
    return scan->slot == REDIS_SLOTS;
}

void redis_scan_free(redis_scan *scan) {
    if (scan && scan->is_waiting) {
        scan->is_freed = true;
    } else if (scan) {
        buffer_free(&scan->walked);
        free(scan->pattern);
        free(scan);
    }
}
