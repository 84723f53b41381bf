// Pub/sub over links of its own. A subscription outlives broken links, failovers and moved slots.
// No callback runs inside a function of this header.
#pragma once

#include "fanwire/redis.h"

typedef struct subscriber subscriber;
typedef struct subscription subscription;

struct subscription_events {
    // The message ends in a NUL, and the callback may change it in place.
    void (*message)(void *context, char *text, size_t length);
    // True when Redis has confirmed: nothing published later is missed until this is called with
    // false. What was published while it was false is lost.
    void (*live)(void *context, bool is_live);
};

subscriber *subscriber_new(redis *redis);
// Whether every link that subscriptions need is up.
bool subscriber_is_live(const subscriber *subscriber);
// Before redis_free. Barriers that wait are failed.
void subscriber_free(subscriber *subscriber);

// At most one subscription for each channel. `is_sharded` (SSUBSCRIBE) is for Cluster only.
subscription *subscription_new(subscriber *subscriber, const char *channel, bool is_sharded,
                               const struct subscription_events *events, void *context);
// No callback follows. Safe inside the subscription's own callbacks.
void subscription_free(subscription *subscription);

// Not for Cluster. Calls `done` once every message published before this call has been handed over,
// or with false if the link is down. Barriers of one turn share one PING, and finish in order.
void subscriber_barrier(subscriber *subscriber, void (*done)(void *context, bool is_caught_up),
                        void *context);
