// Who watches an account's counts or new fans, and the coalescing of `counts` events.
#pragma once

#include "fanwire/counts.h"
#include "guest.h"

enum watch_state {
    WATCH_NONE,      // only alerts
    WATCH_ASKED,     // `watch` has not read the counts yet
    WATCH_ANSWERING, // its answer has not been sent yet
    WATCH_ACTIVE,
};

struct watcher {
    guest *guest;
    topic *topic;
    enum watch_state state;
    bool has_alerts;
    bool needs_public;   // a share token that reads the account only because it is public
    unsigned version;    // the topic's, before `watch` read the counts
    struct counts shown; // last
    struct watcher *prev, *next;
    struct watcher *next_of_guest;
};

void handle_watch(request *request);
void handle_unwatch(request *request);

// Gives a share token the new fans of the users that it names. `done` may run at once.
void watchers_add_alerts(guest *guest, const struct grant *grant, request *request,
                         void (*done)(struct request *request));
void watchers_activate(guest *guest);
void watchers_alert(const topic *topic, const buffer *message, bool is_public);
void watcher_remove(struct watcher *watcher);
void watchers_remove_all(guest *guest);

// In counter.c.
struct counter *counter_new(hub *hub);
void counter_free(struct counter *counter);
// The account's counts may have changed.
void counter_touch(topic *topic);
