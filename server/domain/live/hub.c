// Reads the lines that scripts publish (lib/feed.lua), and hands each to whoever it concerns.
#include <stdlib.h>

#include "announcer.h"
#include "delivery.h"
#include "fanwire/clock.h"
#include "fanwire/log.h"
#include "fanwire/page_cache.h"
#include "fanwire/profiles.h"
#include "guest.h"
#include "presence.h"
#include "watch.h"

#define START_MS 10000
#define LOOKOUT_MS 500
// Clients that saw a lost event have reconnected by then.
#define AFTER_FAILOVER_MS 120000

static void tell_topic(topic *topic, char kind, char *rest) {
    switch (kind) {
    case 'e':
        counter_touch(topic);
        delivery_event(topic, rest);
        break;
    case 'u':
        delivery_read(topic, rest);
        break;
    case 'r':
        counter_touch(topic);
        delivery_relation(topic, rest);
        break;
    case 'k':
        guests_recheck(topic);
        break;
    case 'c':
    case 'p':
        counter_touch(topic);
        break;
    default: // from a newer server, during an upgrade
        break;
    }
}

// `line` is what follows the id, and `topic` is the id's, if it has one.
static void hear_line(hub *hub, const char *id, topic *topic, char *line) {
    app *app = hub->app;
    char kind = line[0];
    char *rest = line[1] ? line + 2 : line + 1;
    if (kind == 'a') {
        announcer_hear(app->announcer, id, rest);
        return;
    }
    if (kind == 'p') {
        profiles_forget(app->profiles, id);
    }
    page_cache_forget(app->page_cache, id);
    if (topic) {
        tell_topic(topic, kind, rest);
    }
}

void hub_hear(hub *hub, char *text) {
    while (text) {
        const char *ids[TOPICS_PER_PASS];
        char *lines[TOPICS_PER_PASS];
        topic *topics[TOPICS_PER_PASS];
        size_t count = 0;
        while (text && count < TOPICS_PER_PASS) {
            lines[count] = strsep(&text, "\n");
            ids[count] = strsep(&lines[count], " ");
            count += lines[count] && lines[count][0];
        }
        topics_find(hub, ids, count, topics);
        for (size_t i = 0; i < count; i++) {
            if (topics[i]) {
                topic_hold(topics[i]);
            }
        }
        for (size_t i = 0; i < count; i++) {
            hear_line(hub, ids[i], topics[i], lines[i]);
            if (topics[i]) {
                topic_release(topics[i]);
            }
        }
    }
}

static void on_feed_message(void *hub, char *text, size_t length) {
    (void)length;
    hub_hear(hub, text);
}

static bool has_new_primary(const hub *hub) {
    return strcmp(hub->incarnation, redis_incarnation(hub->app->redis)) != 0;
}

static void look_for_failover(void *context) {
    hub *hub = context;
    if (has_new_primary(hub)) {
        free(hub->incarnation);
        hub->incarnation = text_copy(redis_incarnation(hub->app->redis));
        hub->failover_ms = clock_steady_ms();
        // On Cluster the feed may stay live while another primary takes back a profile's change.
        profiles_set_feed_live(hub->app->profiles, hub->is_feed_live);
    }
}

bool hub_has_seen_failover(const hub *hub) {
    return has_new_primary(hub) ||
           (hub->failover_ms && clock_steady_ms() - hub->failover_ms < AFTER_FAILOVER_MS);
}

static void on_feed_live(void *context, bool is_live) {
    hub *hub = context;
    app *app = hub->app;
    bool carries_all = !store_is_cluster(app->store);
    hub->is_feed_live = is_live;
    profiles_set_feed_live(app->profiles, is_live);
    page_cache_set_live(app->page_cache, is_live && carries_all);
    if (!is_live) {
        return;
    }
    // Waking a waiter may open or close topics, so all are held first.
    size_t count = 0;
    topic **topics = memory_new(map_count(&hub->topics) * sizeof(topic *));
    for (map_entry *entry = map_first(&hub->topics); entry; entry = map_next(entry)) {
        topics[count] = map_value(entry);
        topic_hold(topics[count++]);
    }
    for (size_t i = 0; i < count; i++) {
        topic_set_live(topics[i], carries_all);
        topic_release(topics[i]);
    }
    free(topics);
}

static const struct subscription_events feed_events = {on_feed_message, on_feed_live};

struct start {
    hub *hub;
    int64_t waited_ms;
    bool is_over;
};

static void check_start(void *context) {
    struct start *start = context;
    start->is_over = start->hub->is_feed_live || ++start->waited_ms > START_MS;
}

bool hub_start(app *app) {
    hub *hub = app->hub = memory_new(sizeof *hub);
    hub->app = app;
    hub->incarnation = text_copy(redis_incarnation(app->redis));
    hub->chores = timer_new(app->loop, topics_do_chores, hub);
    hub->lookout = timer_new(app->loop, look_for_failover, hub);
    timer_start(hub->lookout, LOOKOUT_MS, LOOKOUT_MS);
    hub->counter = counter_new(hub);
    hub->presence = presence_new(hub);
    hub->subscriber = subscriber_new(app->redis);
    store_key channel = store_feed_channel(app->store);
    hub->feed = subscription_new(hub->subscriber, channel.text, false, &feed_events, hub);

    struct start start = {hub};
    timer *poll = timer_new(app->loop, check_start, &start);
    timer_start(poll, 1, 1);
    loop_run_until(app->loop, &start.is_over);
    timer_free(poll);
    return hub->is_feed_live ||
           log_fatal("cannot subscribe to %s in Redis; an ACL user needs the channels &%s:*",
                     channel.text, app->options->prefix);
}

bool hub_is_live(const hub *hub) {
    return hub->subscriber && hub->is_feed_live && subscriber_is_live(hub->subscriber);
}

void hub_catch_up(hub *hub, void (*done)(void *context, bool is_caught_up), void *context) {
    if (hub->subscriber) {
        subscriber_barrier(hub->subscriber, done, context);
    } else {
        done(context, false);
    }
}

void hub_stop(hub *hub) {
    subscriber *subscriber = hub->subscriber;
    hub->subscriber = NULL;
    hub->is_feed_live = false;
    timer_stop(hub->lookout);
    subscription_free(hub->feed);
    topics_stop(hub);
    subscriber_free(subscriber);
}

void hub_free(hub *hub) {
    counter_free(hub->counter);
    presence_free(hub->presence);
    timer_free(hub->chores);
    timer_free(hub->lookout);
    buffer_free(&hub->scratch);
    free(hub->incarnation);
    free(hub);
}
