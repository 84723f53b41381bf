// A topic is one account that this worker listens to: for the account's own connections, or for
// those who watch it. It lives while anything holds it.
#pragma once

#include "fanwire/app.h"
#include "fanwire/buffer.h"
#include "fanwire/hub.h"
#include "fanwire/map.h"
#include "fanwire/subscriber.h"

#define TOPICS_PER_PASS MAP_MANY_MAX

typedef struct topic topic;

// A topic's place in a queue in which it waits, held, until a time.
struct turn {
    topic *topic; // NULL when not queued
    int64_t due_ms;
    struct turn *prev, *next;
};

struct hub {
    app *app;
    subscriber *subscriber; // NULL once stopped
    subscription *feed;
    bool is_feed_live;
    char *incarnation;   // Redis's, when last looked at
    int64_t failover_ms; // when it was last found changed, or 0
    timer *lookout;      // looks at it
    map topics;
    size_t users_online;
    buffer scratch; // for an event on its way to connections
    struct turn *resyncs;
    struct topic_waiter *waiters; // oldest first
    timer *chores;
    struct counter *counter;
    struct presence *presence;
};

struct topic {
    hub *hub;
    const char *id;
    unsigned holds;
    subscription *subscription; // on Cluster
    bool is_subscribed;
    bool was_subscribed;
    struct topic_waiter *waiters;
    struct turn resync;

    struct guest *guests;
    unsigned user_count; // guests that are the account itself, and not its share tokens
    unsigned rechecks;   // how often its tokens have been called into question
    uint64_t last_announced;

    struct queued_line *lines; // that wait for profiles
    size_t queued_bytes;
    struct relation_notice *relation_notices; // being read

    struct watcher *watchers;
    unsigned alert_count; // watchers that get its new fans
    unsigned version;     // grows whenever its counts may have changed
    bool is_counting;     // a read of its counts is due, running or cooling down
    bool needs_recount;
    struct turn counting;
};

// Finds or makes the topic, and holds it.
topic *topic_open(hub *hub, const char *id);
// Finds the topics of up to TOPICS_PER_PASS ids, NULL for none, and has the processor fetch what
// sending to them will touch.
void topics_find(const hub *hub, const char *const *ids, size_t count, topic **topics);
void topic_hold(topic *topic);
void topic_release(topic *topic);
// Calls `done`, perhaps at once, when nothing that happens to the account will be missed any more.
void topic_await(topic *topic, void (*done)(void *context, bool is_live), void *context);
// Lines may have been missed, or a read failed: soon everything is read from the store again.
void topic_resync_later(topic *topic);

void turn_enqueue(struct turn **queue, struct turn *turn, topic *topic, int64_t due_ms);
// Takes the first topic out of the queue if it is due. The caller releases it.
topic *turn_take_due(struct turn **queue, int64_t now_ms);

// Whether a primary has lately restarted or failed over.
bool hub_has_seen_failover(const hub *hub);

// For hub.c.
void topic_set_live(topic *topic, bool has_missed);
// A timer's callback, for a hub.
void topics_do_chores(void *context);
void topics_stop(hub *hub);
// Handles a message of the feed, or of an account's channel.
void hub_hear(hub *hub, char *text);
// Returns false after log_fatal.
bool hub_start(app *app);
void hub_stop(hub *hub);
void hub_free(hub *hub);
