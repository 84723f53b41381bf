// A call from its making to its one completion. Finished calls are reused, buffers and all.
#pragma once

#include "fanwire/buffer.h"
#include "fanwire/redis.h"
#include "scripts.h"

#define NO_SLOT (-1)

struct redis_call {
    redis *redis;
    const struct script *script; // NULL for a command
    char command[24];            // for the log
    buffer keys;                 // a script's only: a command's stay in line with its arguments
    buffer arguments;
    size_t key_count;
    size_t argument_count;
    int slot;
    bool is_pinned;
    unsigned pinned_serial;
    reply_callback done;
    void *context;
    bool is_counted;       // passed to redis_send, rather than made by this module for one node
    bool is_asking;        // follows an ASK redirect
    int refusals;          // how often Redis has said to send it again
    int64_t refused_at_ms; // the first time
    uint64_t end_in_stream;
    enum reply_status failure;
    const char *failure_text;
    redis_call *prev, *next;
};

struct call_pool {
    redis_call *spare;
    size_t spare_count;
    size_t sent_count; // of counted calls that have not completed
    size_t sent_bytes;
    redis_call *failed;
    task report_failures;
};

void call_pool_init(redis *redis);
// Completes the calls that have failed, and frees the spare ones.
void call_pool_clear(redis *redis);

// Counts the call as in flight. False when that makes too many.
bool call_admit(redis_call *call);
void call_encode(const redis_call *call, buffer *out);
const char *call_name(const redis_call *call);
// Runs the callback now, and consumes the call.
void call_complete(redis_call *call, const reply *reply);
// Completes the call at the end of the turn. `why` must be a literal.
void call_fail(redis_call *call, enum reply_status status, const char *why);
// Fails every call of a list, and empties it.
void call_fail_all(redis_call **calls, enum reply_status status, const char *why);
// Removes and returns the first call of a list, or NULL.
redis_call *call_shift(redis_call **calls);
