#include "watch.h"

#include <stdlib.h>
#include <utlist.h>

#include "fanwire/shares.h"

#define WATCHES_MAX 200

// Holds topics for a request until all of them are live.
struct opening {
    request *request;
    topic **topics;
    size_t count;
    size_t live_count;
    void (*done)(request *request);
};

static struct watcher *find_watcher(const guest *guest, const char *id) {
    struct watcher *watcher = guest->watchers;
    while (watcher && strcmp(watcher->topic->id, id) != 0) {
        watcher = watcher->next_of_guest;
    }
    return watcher;
}

static struct watcher *ensure_watcher(guest *guest, const char *id, bool has_alerts) {
    struct watcher *watcher = find_watcher(guest, id);
    if (!watcher) {
        watcher = memory_new(sizeof *watcher);
        watcher->guest = guest;
        watcher->topic = topic_open(guest->hub, id);
        watcher->has_alerts = has_alerts;
        watcher->topic->alert_count += has_alerts;
        DL_APPEND(watcher->topic->watchers, watcher);
        LL_PREPEND2(guest->watchers, watcher, next_of_guest);
    }
    return watcher;
}

void watcher_remove(struct watcher *watcher) {
    topic *topic = watcher->topic;
    LL_DELETE2(watcher->guest->watchers, watcher, next_of_guest);
    DL_DELETE(topic->watchers, watcher);
    topic->alert_count -= watcher->has_alerts;
    free(watcher);
    topic_release(topic);
}

void watchers_remove_all(guest *guest) {
    while (guest->watchers) {
        watcher_remove(guest->watchers);
    }
}

// The alerts of a user that a share token names go on.
static void stop_watching(struct watcher *watcher) {
    watcher->state = WATCH_NONE;
    if (!watcher->has_alerts || watcher->needs_public) {
        watcher_remove(watcher);
    }
}

void watchers_activate(guest *guest) {
    for (struct watcher *watcher = guest->watchers; watcher; watcher = watcher->next_of_guest) {
        if (watcher->state == WATCH_ANSWERING) {
            watcher->state = WATCH_ACTIVE;
            if (watcher->version != watcher->topic->version) {
                counter_touch(watcher->topic);
            }
        }
    }
}

void watchers_alert(const topic *topic, const buffer *message, bool is_public) {
    const struct watcher *watcher = NULL;
    DL_FOREACH(topic->watchers, watcher) {
        if (watcher->has_alerts && watcher->guest->is_active &&
            (is_public || !watcher->needs_public)) {
            guest_send(watcher->guest, message);
        }
    }
}

static void on_topic_live(void *context, bool is_live) {
    struct opening *opening = context;
    if (is_live && opening->live_count < opening->count) {
        topic_await(opening->topics[opening->live_count++], on_topic_live, opening);
        return;
    }
    for (size_t i = 0; i < opening->count; i++) {
        topic_release(opening->topics[i]);
    }
    if (is_live) {
        opening->done(opening->request);
    } else {
        request_fail_store(opening->request, REPLY_UNAVAILABLE);
    }
}

static void await_topics(request *request, struct text_list ids,
                         void (*done)(struct request *request)) {
    struct opening *opening = arena_alloc(&request->arena, sizeof *opening);
    *opening = (struct opening){request, arena_alloc(&request->arena, ids.count * sizeof(topic *)),
                                ids.count, 0, done};
    for (size_t i = 0; i < ids.count; i++) {
        opening->topics[i] = topic_open(request->app->hub, ids.items[i]);
    }
    on_topic_live(opening, true);
}

void watchers_add_alerts(guest *guest, const struct grant *grant, request *request,
                         void (*done)(struct request *request)) {
    for (size_t i = 0; i < grant->users.count; i++) {
        ensure_watcher(guest, grant->users.items[i], true);
    }
    await_topics(request, grant->users, done);
}

static void on_counts(void *context, const batch *batch, const reply *failure) {
    request *request = context;
    if (request_store_failed(request, failure)) {
        return;
    }
    guest *guest = guest_of(request->session);
    for (size_t i = 0; guest && i < batch_count(batch); i++) {
        struct watcher *watcher = find_watcher(guest, batch_id(batch, i));
        if (watcher) {
            watcher->state = WATCH_ANSWERING;
            watcher->shown = counts_at(batch, i);
            session_await_answer(request->session);
        }
    }
    counts_answer(request, batch);
}

static void read_counts(request *request) {
    counts_read_users(request, on_counts);
}

// A `watch` that fails leaves nothing behind.
static void drop_unanswered(void *context) {
    const request *request = context;
    guest *guest = guest_of(request->session);
    struct watcher *next = NULL;
    for (struct watcher *watcher = guest ? guest->watchers : NULL; watcher; watcher = next) {
        next = watcher->next_of_guest;
        if (watcher->state == WATCH_ASKED) {
            stop_watching(watcher);
        }
    }
}

static void add_watchers(request *request) {
    struct text_list users = request_list(request, "users");
    guest *guest = guest_of(request->session);
    const struct grant *grant = request->identity->grant;
    request_on_end(request, drop_unanswered, request);
    for (size_t i = 0; guest && i < users.count; i++) {
        struct watcher *watcher = ensure_watcher(guest, users.items[i], grant && grant->alerts);
        watcher->needs_public = grant && !grant_names(grant, users.items[i]);
        if (watcher->state != WATCH_ANSWERING) {
            watcher->version = watcher->topic->version;
        }
        watcher->state = MAX_OF(watcher->state, WATCH_ASKED);
    }
    size_t count = 0;
    for (struct watcher *each = guest ? guest->watchers : NULL; each; each = each->next_of_guest) {
        count += each->state != WATCH_NONE;
    }
    if (count > WATCHES_MAX) {
        request_fail(request, ERROR_WATCH_LIMIT, "a connection may watch %d accounts", WATCHES_MAX);
    } else {
        await_topics(request, users, read_counts);
    }
}

void handle_watch(request *request) {
    struct text_list users = request_list(request, "users");
    shares_guard(request, users.items, users.count, add_watchers);
}

void handle_unwatch(request *request) {
    struct text_list users = request_list(request, "users");
    const guest *guest = guest_of(request->session);
    for (size_t i = 0; guest && i < users.count; i++) {
        struct watcher *watcher = find_watcher(guest, users.items[i]);
        if (watcher) {
            stop_watching(watcher);
        }
    }
    request_finish_text(request, "{}");
}
