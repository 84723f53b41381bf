#include "backlog.h"

#include <stdlib.h>

#include "fanwire/clock.h"
#include "fanwire/log.h"
#include "fanwire/memory.h"
#include "fanwire/subscriber.h"

#define TICK_MS 1000
#define SWEEP_MS 10000
#define SLOTS_AT_ONCE 256
#define TRIMS_PER_TICK 1024
#define WARNING_MS 60000

struct slot {
    backlog *backlog;
    int64_t waiting;
};

struct backlog {
    app *app;
    void (*on_entries)(void *context, unsigned slot);
    void *context;
    timer *ticker;
    subscriber *subscriber; // NULL while stopped
    subscription *hints;
    int64_t total;
    int64_t next_sweep_ms;
    int64_t next_warning_ms;
    unsigned next_to_measure;
    unsigned measuring;
    unsigned slot_count;
    struct slot slots[];
};

void backlog_record(backlog *backlog, unsigned slot, int64_t waiting) {
    backlog->total += waiting - backlog->slots[slot].waiting;
    backlog->slots[slot].waiting = waiting;
    backlog->app->stats->gauges.webhook_backlog = backlog->total;
}

static void count_dropped(backlog *backlog, int64_t dropped) {
    backlog->app->stats->counters.webhooks_dropped += dropped;
    if (dropped > 0 && clock_steady_ms() >= backlog->next_warning_ms) {
        backlog->next_warning_ms = clock_steady_ms() + WARNING_MS;
        log_warn("more webhooks wait than --webhook-backlog allows; dropping the oldest");
    }
}

// A hint is "WAITING DROPPED KEY".
static void on_hint(void *context, char *text, size_t length) {
    (void)length;
    backlog *backlog = context;
    int64_t waiting = strtoll(text, &text, 10);
    count_dropped(backlog, strtoll(text, &text, 10));
    unsigned slot = store_slot_of(backlog->app->store, text + (*text == ' '));
    backlog_record(backlog, slot, waiting);
    backlog->on_entries(backlog->context, slot);
}

static void measure_more(backlog *backlog);

static void on_measured(void *context, const reply *length) {
    struct slot *slot = context;
    backlog *backlog = slot->backlog;
    unsigned number = (unsigned)(slot - backlog->slots);
    backlog->measuring--;
    if (!backlog->subscriber) {
        return;
    }
    if (reply_failed(length)) {
        backlog->next_sweep_ms = 0;
    } else if (reply_int(length) == 0) {
        backlog_record(backlog, number, 0);
    } else {
        // The length counts a gap entry too, so what a script has told is more exact.
        if (llabs(reply_int(length) - slot->waiting) > 1) {
            backlog_record(backlog, number, reply_int(length));
        }
        backlog->on_entries(backlog->context, number);
    }
    measure_more(backlog);
}

static void measure_more(backlog *backlog) {
    while (backlog->measuring < SLOTS_AT_ONCE && backlog->next_to_measure < backlog->slot_count) {
        unsigned slot = backlog->next_to_measure++;
        backlog->measuring++;
        redis_call *call = redis_command(backlog->app->redis, "LLEN");
        redis_key(call, store_slot_key(backlog->app->store, slot, "outbox").text);
        redis_send(call, on_measured, &backlog->slots[slot]);
    }
}

static void sweep(backlog *backlog) {
    backlog->next_sweep_ms = clock_steady_ms() + SWEEP_MS;
    backlog->next_to_measure = 0;
    measure_more(backlog);
}

static void on_hints_live(void *context, bool is_live) {
    if (is_live) {
        sweep(context);
    }
}

static int64_t total_if_cut_to(const backlog *backlog, int64_t level) {
    int64_t total = 0;
    for (unsigned slot = 0; slot < backlog->slot_count; slot++) {
        total += MIN_OF(backlog->slots[slot].waiting, level);
    }
    return total;
}

// A script sees only its own slot, which it holds to the whole cap. Here the longest outboxes are
// cut to one level, so that the sum fits too.
static void trim_to(backlog *backlog, int64_t cap) {
    int64_t level = 0;
    for (int64_t too_high = cap + 1; too_high - level > 1;) {
        int64_t middle = level + (too_high - level) / 2;
        if (total_if_cut_to(backlog, middle) <= cap) {
            level = middle;
        } else {
            too_high = middle;
        }
    }
    int64_t spare = cap - total_if_cut_to(backlog, level);
    int trims = 0;
    for (unsigned slot = 0; slot < backlog->slot_count && trims < TRIMS_PER_TICK; slot++) {
        int64_t waiting = backlog->slots[slot].waiting;
        int64_t keep = level + (waiting > level && spare-- > 0);
        if (waiting > keep) {
            trims++;
            redis_call *call = store_slot_script(backlog->app->store, "webhooks/trim", slot);
            redis_arg_int(call, keep);
            redis_send(call, NULL, NULL);
        }
    }
}

static void on_tick(void *context) {
    backlog *backlog = context;
    int64_t cap = backlog->app->options->webhook_backlog;
    if (backlog->measuring == 0 && clock_steady_ms() >= backlog->next_sweep_ms) {
        sweep(backlog);
    }
    if (cap > 0 && backlog->total > cap) {
        trim_to(backlog, cap);
    }
}

backlog *backlog_new(app *app, void (*on_entries)(void *context, unsigned slot), void *context) {
    unsigned slot_count = store_slot_count(app->store);
    backlog *backlog = memory_new(sizeof *backlog + slot_count * sizeof(struct slot));
    *backlog = (struct backlog){app, on_entries, context, timer_new(app->loop, on_tick, backlog),
                                .slot_count = slot_count};
    for (unsigned slot = 0; slot < slot_count; slot++) {
        backlog->slots[slot].backlog = backlog;
    }
    return backlog;
}

void backlog_start(backlog *backlog) {
    static const struct subscription_events events = {on_hint, on_hints_live};
    char *channel = text_format("%s:outbox", store_feed_channel(backlog->app->store).text);
    backlog->subscriber = subscriber_new(backlog->app->redis);
    backlog->hints = subscription_new(backlog->subscriber, channel, false, &events, backlog);
    free(channel);
    backlog->next_sweep_ms = 0;
    timer_start(backlog->ticker, TICK_MS, TICK_MS);
}

void backlog_stop(backlog *backlog) {
    timer_stop(backlog->ticker);
    subscription_free(backlog->hints);
    subscriber_free(backlog->subscriber);
    backlog->subscriber = NULL;
    for (unsigned slot = 0; slot < backlog->slot_count; slot++) {
        backlog_record(backlog, slot, 0);
    }
}

void backlog_free(backlog *backlog) {
    timer_free(backlog->ticker);
    free(backlog);
}
