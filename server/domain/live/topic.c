#include "topic.h"

#include <stdlib.h>
#include <utlist.h>

#include "fanwire/clock.h"
#include "guest.h"
#include "watch.h"

#define CHORES_MS 20
#define RESYNC_DELAY_MS 100
// With CHORES_MS, this keeps a reconnect under many sockets from flooding Redis.
#define RESYNCS_PER_CHORE 200
#define AWAIT_MS 2000

struct topic_waiter {
    topic *topic;
    int64_t deadline_ms;
    void (*done)(void *context, bool is_live);
    void *context;
    struct topic_waiter *prev, *next; // in the hub
    struct topic_waiter *prev_in_topic, *next_in_topic;
};

static void on_message(void *context, char *text, size_t length) {
    (void)length;
    hub_hear(((topic *)context)->hub, text);
}

static void on_live(void *context, bool is_live) {
    topic *topic = context;
    topic->is_subscribed = is_live;
    if (is_live) {
        bool has_missed = topic->was_subscribed;
        topic->was_subscribed = true;
        topic_set_live(topic, has_missed);
    }
}

static const struct subscription_events channel_events = {on_message, on_live};

topic *topic_open(hub *hub, const char *id) {
    topic *topic = map_get(&hub->topics, id);
    if (!topic) {
        store *store = hub->app->store;
        topic = memory_new(sizeof *topic);
        topic->hub = hub;
        topic->id = map_put(&hub->topics, id, topic);
        hub->app->stats->gauges.topics++;
        if (store_is_cluster(store) && hub->subscriber) {
            topic->subscription =
                subscription_new(hub->subscriber, store_account_channel(store, id).text, true,
                                 &channel_events, topic);
        }
    }
    topic_hold(topic);
    return topic;
}

// One pass for each pointer on the way to a connection, so that the cache misses overlap.
void topics_find(const hub *hub, const char *const *ids, size_t count, topic **topics) {
    void *found[TOPICS_PER_PASS];
    map_get_many(&hub->topics, ids, count, found);
    for (size_t i = 0; i < count; i++) {
        topics[i] = found[i];
        memory_prefetch(topics[i], sizeof(topic));
    }
    for (size_t i = 0; i < count; i++) {
        memory_prefetch(topics[i] ? topics[i]->guests : NULL, sizeof(guest));
    }
    for (size_t i = 0; i < count; i++) {
        connection_prefetch(topics[i] && topics[i]->guests ? topics[i]->guests->connection : NULL);
    }
}

void topic_hold(topic *topic) {
    topic->holds++;
}

void topic_release(topic *topic) {
    if (--topic->holds > 0) {
        return;
    }
    if (topic->subscription) {
        subscription_free(topic->subscription);
    }
    topic->hub->app->stats->gauges.topics--;
    map_remove(&topic->hub->topics, topic->id);
    free(topic);
}

static void start_chores(hub *hub) {
    if (!timer_is_running(hub->chores)) {
        timer_start(hub->chores, CHORES_MS, CHORES_MS);
    }
}

static bool is_heard(const topic *topic) {
    const hub *hub = topic->hub;
    return hub->is_feed_live && (topic->is_subscribed || !store_is_cluster(hub->app->store));
}

void topic_await(topic *topic, void (*done)(void *context, bool is_live), void *context) {
    hub *hub = topic->hub;
    bool is_cluster = store_is_cluster(hub->app->store);
    bool is_live = is_heard(topic);
    if (is_live || !hub->subscriber || (!is_cluster && !redis_is_up(hub->app->redis))) {
        done(context, is_live);
        return;
    }
    struct topic_waiter *waiter = memory_new(sizeof *waiter);
    *waiter = (struct topic_waiter){topic, clock_steady_ms() + AWAIT_MS, done, context};
    topic_hold(topic);
    DL_APPEND(hub->waiters, waiter);
    DL_APPEND2(topic->waiters, waiter, prev_in_topic, next_in_topic);
    start_chores(hub);
}

static void end_wait(struct topic_waiter *waiter, bool is_live) {
    topic *topic = waiter->topic;
    DL_DELETE(topic->hub->waiters, waiter);
    DL_DELETE2(topic->waiters, waiter, prev_in_topic, next_in_topic);
    waiter->done(waiter->context, is_live);
    free(waiter);
    topic_release(topic);
}

void topic_set_live(topic *topic, bool has_missed) {
    topic_hold(topic);
    if (has_missed) {
        topic_resync_later(topic);
    }
    while (topic->waiters && is_heard(topic)) {
        end_wait(topic->waiters, true);
    }
    topic_release(topic);
}

void turn_enqueue(struct turn **queue, struct turn *turn, topic *topic, int64_t due_ms) {
    topic_hold(topic);
    turn->topic = topic;
    turn->due_ms = due_ms;
    DL_APPEND(*queue, turn);
}

topic *turn_take_due(struct turn **queue, int64_t now_ms) {
    struct turn *first = *queue;
    if (!first || first->due_ms > now_ms) {
        return NULL;
    }
    topic *topic = first->topic;
    DL_DELETE(*queue, first);
    first->topic = NULL;
    return topic;
}

void topic_resync_later(topic *topic) {
    hub *hub = topic->hub;
    if (!topic->resync.topic && hub->subscriber) {
        turn_enqueue(&hub->resyncs, &topic->resync, topic, clock_steady_ms() + RESYNC_DELAY_MS);
        start_chores(hub);
    }
}

void topics_do_chores(void *context) {
    hub *hub = context;
    int64_t now_ms = clock_steady_ms();
    while (hub->waiters && hub->waiters->deadline_ms <= now_ms) {
        end_wait(hub->waiters, false);
    }
    bool may_read = store_is_cluster(hub->app->store) || redis_is_up(hub->app->redis);
    topic *topic = NULL;
    for (int i = 0; may_read && i < RESYNCS_PER_CHORE; i++) {
        if (!(topic = turn_take_due(&hub->resyncs, now_ms))) {
            break;
        }
        guests_recheck(topic);
        guests_catch_up(topic);
        counter_touch(topic);
        topic_release(topic);
    }
    if (!hub->waiters && !hub->resyncs) {
        timer_stop(hub->chores);
    }
}

void topics_stop(hub *hub) {
    for (map_entry *entry = map_first(&hub->topics); entry; entry = map_next(entry)) {
        topic *topic = map_value(entry);
        if (topic->subscription) {
            subscription_free(topic->subscription);
        }
        topic->subscription = NULL;
    }
    while (hub->waiters) {
        end_wait(hub->waiters, false);
    }
    for (topic *topic = NULL; (topic = turn_take_due(&hub->resyncs, INT64_MAX));) {
        topic_release(topic);
    }
}
