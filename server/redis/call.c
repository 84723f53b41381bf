#include "call.h"

#include <assert.h>
#include <stdlib.h>
#include <utlist.h>

#include "client.h"
#include "reply.h"
#include "resp.h"

#define MAX_SPARE_CALLS 256
#define MAX_SPARE_CAPACITY 16384
#define MAX_SENT_CALLS 500000
#define MAX_SENT_BYTES ((size_t)256 << 20)

static redis_call *call_new(redis *redis) {
    struct call_pool *pool = &redis->calls;
    redis_call *call = pool->spare;
    if (call) {
        pool->spare = call->next;
        pool->spare_count--;
    } else {
        call = memory_new(sizeof *call);
    }
    *call = (redis_call){.redis = redis,
                         .keys = {call->keys.data, 0, call->keys.capacity},
                         .arguments = {call->arguments.data, 0, call->arguments.capacity},
                         .slot = NO_SLOT};
    return call;
}

static void call_free(redis_call *call) {
    buffer_free(&call->keys);
    buffer_free(&call->arguments);
    free(call);
}

static void recycle(redis_call *call) {
    struct call_pool *pool = &call->redis->calls;
    if (pool->spare_count == MAX_SPARE_CALLS ||
        call->keys.capacity + call->arguments.capacity > MAX_SPARE_CAPACITY) {
        call_free(call);
        return;
    }
    LL_PREPEND(pool->spare, call);
    pool->spare_count++;
}

redis_call *redis_command(redis *redis, const char *name) {
    redis_call *call = call_new(redis);
    memcpy(call->command, name, strnlen(name, sizeof call->command - 1));
    redis_arg(call, name);
    return call;
}

redis_call *redis_script(redis *redis, const char *name) {
    redis_call *call = call_new(redis);
    call->script = map_get(&redis->scripts, name);
    assert(call->script && "no such script");
    return call;
}

void redis_key(redis_call *call, const char *key) {
    if (call->slot == NO_SLOT) {
        call->slot = (int)redis_slot_of(key);
    }
    if (call->script) {
        resp_text(&call->keys, key);
        call->key_count++;
    } else {
        redis_arg(call, key);
    }
}

void redis_arg(redis_call *call, const char *text) {
    redis_arg_bytes(call, text, strlen(text));
}

void redis_arg_bytes(redis_call *call, const void *bytes, size_t length) {
    resp_bytes(&call->arguments, bytes, length);
    call->argument_count++;
}

void redis_arg_int(redis_call *call, int64_t number) {
    resp_int(&call->arguments, number);
    call->argument_count++;
}

void redis_pin(redis_call *call, unsigned primary) {
    call->is_pinned = true;
    call->pinned_serial = primary;
}

void call_encode(const redis_call *call, buffer *out) {
    resp_begin(out, (call->script ? 3 : 0) + call->key_count + call->argument_count);
    if (call->script) {
        resp_text(out, "EVALSHA");
        resp_bytes(out, call->script->digest, sizeof call->script->digest - 1);
        resp_int(out, (int64_t)call->key_count);
        buffer_add(out, call->keys.data, call->keys.length);
    }
    buffer_add(out, call->arguments.data, call->arguments.length);
}

const char *call_name(const redis_call *call) {
    return call->script ? call->script->source->name : call->command;
}

bool call_admit(redis_call *call) {
    struct call_pool *pool = &call->redis->calls;
    call->is_counted = true;
    pool->sent_count++;
    pool->sent_bytes += call->keys.length + call->arguments.length;
    call->redis->stats->gauges.redis_calls_in_flight = (int64_t)pool->sent_count;
    return pool->sent_count <= MAX_SENT_CALLS && pool->sent_bytes <= MAX_SENT_BYTES;
}

void call_complete(redis_call *call, const reply *reply) {
    if (call->is_counted) {
        struct call_pool *pool = &call->redis->calls;
        pool->sent_count--;
        pool->sent_bytes -= call->keys.length + call->arguments.length;
        call->redis->stats->gauges.redis_calls_in_flight = (int64_t)pool->sent_count;
    }
    reply_callback done = call->done;
    void *context = call->context;
    recycle(call);
    if (done) {
        done(context, reply);
    }
}

void call_fail(redis_call *call, enum reply_status status, const char *why) {
    redis *redis = call->redis;
    call->failure = status;
    call->failure_text = why;
    DL_APPEND(redis->calls.failed, call);
    loop_defer(redis->network.loop, &redis->calls.report_failures);
}

void call_fail_all(redis_call **calls, enum reply_status status, const char *why) {
    while (*calls) {
        call_fail(call_shift(calls), status, why);
    }
}

redis_call *call_shift(redis_call **calls) {
    redis_call *first = *calls;
    if (first) {
        DL_DELETE(*calls, first);
    }
    return first;
}

static void report_failures(void *context) {
    struct call_pool *pool = context;
    while (pool->failed) {
        redis_call *call = call_shift(&pool->failed);
        reply failure = reply_of_failure(call->failure, call->failure_text);
        call_complete(call, &failure);
    }
}

void call_pool_init(redis *redis) {
    redis->calls.report_failures = (task){report_failures, &redis->calls};
}

void call_pool_clear(redis *redis) {
    struct call_pool *pool = &redis->calls;
    report_failures(pool);
    loop_cancel(redis->network.loop, &pool->report_failures);
    while (pool->spare) {
        redis_call *call = pool->spare;
        pool->spare = call->next;
        call_free(call);
    }
    pool->spare_count = 0;
}
