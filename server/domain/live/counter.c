// Sends `counts`. A line only says that an account changed; the counts are then read from the
// store, at once after a quiet spell and otherwise when the account has cooled down. The last read
// follows the last change, so the last value sent is the true one.
#include <stdlib.h>
#include <utlist.h>

#include "fanwire/clock.h"
#include "fanwire/event.h"
#include "watch.h"

#define COOL_MS 250

struct counter {
    hub *hub;
    struct turn *due;
    task read_due;
    struct turn *cooling;
    timer *cooled;
};

static void make_due(topic *topic) {
    struct counter *counter = topic->hub->counter;
    topic->is_counting = true;
    turn_enqueue(&counter->due, &topic->counting, topic, 0);
    loop_defer(topic->hub->app->loop, &counter->read_due);
}

void counter_touch(topic *topic) {
    topic->version++;
    topic->needs_recount = topic->watchers != NULL;
    if (topic->needs_recount && !topic->is_counting) {
        make_due(topic);
    }
}

static void end_count(topic *topic) {
    topic->is_counting = false;
    if (topic->needs_recount) {
        make_due(topic);
    }
}

static void on_cooled(void *context) {
    struct counter *counter = context;
    int64_t now_ms = clock_steady_ms();
    for (topic *topic = NULL; (topic = turn_take_due(&counter->cooling, now_ms));) {
        end_count(topic);
        topic_release(topic);
    }
    if (counter->cooling) {
        timer_start(counter->cooled, counter->cooling->due_ms - now_ms, 0);
    }
}

static void cool_down(topic *topic) {
    struct counter *counter = topic->hub->counter;
    turn_enqueue(&counter->cooling, &topic->counting, topic, clock_steady_ms() + COOL_MS + 1);
    if (!timer_is_running(counter->cooled)) {
        timer_start(counter->cooled, COOL_MS, 0);
    }
}

static broadcast *counts_message(topic *topic, struct counts counts) {
    buffer *out = &topic->hub->scratch;
    out->length = 0;
    event_begin_message(out, "counts");
    counts_write(out, topic->id, counts);
    buffer_add_text(out, "}");
    broadcast *message = broadcast_new();
    broadcast_add(message, out->data, out->length);
    return message;
}

// Returns whether anything was sent.
static bool send_counts(topic *topic, struct counts counts, bool is_public) {
    broadcast *message = NULL;
    struct watcher *watcher = NULL;
    struct watcher *next = NULL;
    DL_FOREACH_SAFE(topic->watchers, watcher, next) {
        if (watcher->needs_public && !is_public) {
            watcher_remove(watcher);
        } else if (watcher->state == WATCH_ACTIVE && watcher->guest->is_active &&
                   memcmp(&watcher->shown, &counts, sizeof counts) != 0) {
            message = message ? message : counts_message(topic, counts);
            watcher->shown = counts;
            connection_send_broadcast(watcher->guest->connection, message);
            topic->hub->app->stats->counters.events_sent++;
        }
    }
    if (message) {
        broadcast_release(message);
    }
    return message != NULL;
}

static void on_counts(void *context, const batch *batch, const reply *failure) {
    (void)failure;
    const struct counter *counter = context;
    for (size_t i = 0; i < batch_count(batch); i++) {
        topic *topic = map_get(&counter->hub->topics, batch_id(batch, i));
        if (!batch_result(batch, i)) {
            topic->needs_recount = topic->watchers != NULL;
            cool_down(topic);
        } else if (send_counts(topic, counts_at(batch, i), counts_are_public_at(batch, i))) {
            cool_down(topic);
        } else {
            end_count(topic);
        }
        topic_release(topic);
    }
}

static void read_due(void *context) {
    struct counter *counter = context;
    app *app = counter->hub->app;
    batch *batch = counts_batch_new(app->store);
    // Each topic stays held until on_counts.
    for (topic *topic = NULL; (topic = turn_take_due(&counter->due, 0));) {
        topic->needs_recount = false;
        batch_item(batch, topic->id);
    }
    batch_run(batch, app->loop, on_counts, counter);
}

struct counter *counter_new(hub *hub) {
    struct counter *counter = memory_new(sizeof *counter);
    counter->hub = hub;
    counter->read_due = (task){read_due, counter};
    counter->cooled = timer_new(hub->app->loop, on_cooled, counter);
    return counter;
}

void counter_free(struct counter *counter) {
    for (topic *topic = NULL; (topic = turn_take_due(&counter->cooling, INT64_MAX));) {
        topic_release(topic);
    }
    timer_free(counter->cooled);
    free(counter);
}
