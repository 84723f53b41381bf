// Commands and scripts on one Redis, a Sentinel-managed primary, or a Cluster.
//
// Each call completes exactly once, and never inside the function that made it. Calls made in one
// turn of the loop share a write. Calls on one slot run in the order sent, unless one is sent again
// after a redirect or NOSCRIPT. A call that may have run is never sent again. While Redis is away,
// calls fail promptly and links are mended unaided.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "fanwire/loop.h"
#include "fanwire/stats.h"

#define REDIS_SLOTS 16384

typedef struct redis redis;
typedef struct redis_call redis_call;
typedef struct reply reply;

enum reply_status {
    REPLY_OK,
    REPLY_UNAVAILABLE, // the call did not run
    REPLY_UNKNOWN,     // the call may have run: its link broke or its time ran out
    REPLY_FULL,        // Redis is out of memory, and the call changed nothing
    REPLY_ERROR,       // any other error from Redis; already logged
};

// The reply is valid until the callback returns.
typedef void (*reply_callback)(void *context, const reply *reply);

// Redis's or Sentinel's. False for a URL that makes no sense.
bool redis_url_has_password(const char *url);

// Starts to connect. Returns NULL after log_fatal for a URL that makes no sense.
redis *redis_new(loop *loop, const char *url, stats *stats);
// Runs the loop until Redis answers. Returns false after log_fatal for one that cannot be reached,
// refuses the password, is older than 7.0 or may evict keys.
bool redis_wait_until_ready(redis *redis);
// In its place, for somebody else's Redis that is only read: it may be old, evict keys or be a
// replica, and no script is loaded into it.
bool redis_wait_until_readable(redis *redis);
// Fails every call that waits, and every later one.
void redis_close(redis *redis);
void redis_free(redis *redis);

bool redis_is_up(const redis *redis);
// These three are known once Redis has first answered.
bool redis_is_cluster(const redis *redis);
int redis_database(const redis *redis);
// A digest of the primaries' run ids: it changes when one restarts or fails over, which is when
// acknowledged writes can be lost. Every client of one Redis comes to see the same text.
const char *redis_incarnation(const redis *redis);

unsigned redis_slot_of(const char *key);
// A short text whose slot is `slot`; the same in every release.
const char *redis_slot_tag(unsigned slot);

// A call is built, then sent. Its first key routes it; one without keys goes to any primary.
redis_call *redis_command(redis *redis, const char *name);
// `name` is that of a script asset. Keys and arguments may be added in any order.
redis_call *redis_script(redis *redis, const char *name);
void redis_key(redis_call *call, const char *key);
void redis_arg(redis_call *call, const char *text);
void redis_arg_bytes(redis_call *call, const void *bytes, size_t length);
void redis_arg_int(redis_call *call, int64_t number);
// Stands for the process that is now the slot's primary. 0 if there is none.
unsigned redis_primary_of(const redis *redis, unsigned slot);
// The call fails rather than run on any other primary. For one that relies on earlier writes, which
// another may not have.
void redis_pin(redis_call *call, unsigned primary);
// Consumes the call. `done` may be NULL.
void redis_send(redis_call *call, reply_callback done, void *context);

// Walks the keys that match `pattern` on every primary, as SCAN does: a key may come twice.
typedef struct redis_scan redis_scan;
redis_scan *redis_scan_new(redis *redis, const char *pattern);
// Gives an array of keys, which may be empty.
void redis_scan_next(redis_scan *scan, reply_callback done, void *context);
bool redis_scan_is_finished(const redis_scan *scan);
void redis_scan_free(redis_scan *scan);

// Every accessor takes NULL and any type, so that a surprising reply cannot crash.
enum reply_status reply_status(const reply *reply);
bool reply_failed(const reply *reply);
bool reply_is_nil(const reply *reply);
// A string, a status or why the call failed, ending in a NUL. Otherwise NULL.
const char *reply_text(const reply *reply);
size_t reply_length(const reply *reply);
// An integer, or a string that holds a number. Otherwise 0.
int64_t reply_int(const reply *reply);
size_t reply_count(const reply *reply);
// NULL past the end.
const reply *reply_at(const reply *reply, size_t index);
// Keeps a callback's whole reply, a failed one too, until reply_free.
reply *reply_keep(const reply *reply);
void reply_free(reply *reply);
