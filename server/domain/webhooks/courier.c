// Each event only marks what has changed and defers `pump`, which starts every read and send.
#include "courier.h"

#include <sodium.h>
#include <stdlib.h>
#include <utlist.h>

#include "backlog.h"
#include "fanwire/clock.h"
#include "fanwire/fetcher.h"
#include "fanwire/log.h"
#include "lane.h"
#include "lease.h"

#define LANES_MAX 256
#define SENDS_AT_ONCE 16
#define TIMEOUT_MS 15000
#define FIRST_RETRY_MS 250
#define LAST_RETRY_MS 16000
// While the receiver fails, it gets one webhook a tick, however many are due.
#define TICK_MS 100
#define REREAD_MS 250
#define GAP_INTERVAL_MS 1000
#define FULL_SEARCHES_PER_PUMP 8
#define WARNING_MS 10000

struct webhooks {
    app *app;
    lease *lease;
    backlog *backlog;
    timer *ticker;
    task pump;
    struct lane *lanes; // the one that has waited longest for a turn is first
    unsigned lane_count;
    struct lane *lane_of[REDIS_SLOTS];
    bool needs_lane[REDIS_SLOTS];
    unsigned next_slot;
    unsigned sending;
    int full_searches_left;
    bool is_failing;
    // On the steady clock.
    int64_t next_probe_ms;
    int64_t next_gap_ms;
    int64_t gap_told_ms; // when the latest gap that arrived was sent
    int64_t next_warning_ms;
};

static void wake(void *context) {
    courier *courier = context;
    loop_defer(courier->app->loop, &courier->pump);
}

static void mark_done(struct delivery *delivery) {
    delivery->state = DELIVERY_DONE;
    delivery->lane->has_done = true;
    wake(delivery->lane->courier);
}

static void put_off(courier *courier, struct delivery *delivery, const char *error) {
    int64_t now = clock_steady_ms();
    int64_t delay = MIN_OF(FIRST_RETRY_MS << MIN_OF(delivery->failures, 10), LAST_RETRY_MS);
    delivery->state = DELIVERY_WAITING;
    delivery->failures++;
    delivery->due_ms = now + delay - randombytes_uniform((uint32_t)delay / 4);
    courier->app->stats->counters.webhooks_failed++;
    if (now >= courier->next_warning_ms && lease_is_held(courier->lease)) {
        courier->next_warning_ms = now + WARNING_MS;
        log_warn("a webhook failed and will be tried again: %s", error);
    }
}

static void on_sent(void *context, const struct fetched *answer) {
    struct delivery *delivery = context;
    struct lane *lane = delivery->lane;
    courier *courier = lane->courier;
    courier->sending--;
    courier->is_failing = answer->error != NULL;
    if (answer->error) {
        put_off(courier, delivery, answer->error);
    } else {
        courier->app->stats->counters.webhooks_delivered++;
        if (webhook_is_gap(delivery->webhook)) {
            courier->gap_told_ms = MAX_OF(courier->gap_told_ms, delivery->sent_ms);
        }
        mark_done(delivery);
    }
    if (answer->error && delivery->is_withdrawn) {
        lane_remove(lane, delivery);
        lane->is_stale = true;
    }
    wake(courier);
}

static void send_one(courier *courier, struct delivery *delivery, int64_t now) {
    delivery->state = DELIVERY_SENDING;
    delivery->sent_ms = now;
    courier->sending++;
    courier->next_probe_ms = now + TICK_MS * 9 / 10;
    buffer body = {0};
    webhook_write_body(delivery->webhook, &body);
    webhook_id id = webhook_id_of(delivery->webhook);
    struct fetch fetch = {.url = courier->app->options->webhook_url,
                          .body = body.data,
                          .length = body.length,
                          .message_id = id.text,
                          .timeout_ms = TIMEOUT_MS};
    fetcher_send(courier->app->fetcher, &fetch, on_sent, delivery);
    buffer_free(&body);
}

// Each slot records its own gap, and again with every drop. One that arrives speaks for all drops
// before it was sent.
static bool gap_needs_sending(courier *courier, struct delivery *gap, int64_t now) {
    if (gap->recorded_by_ms < courier->gap_told_ms) {
        mark_done(gap);
        return false;
    }
    if (now < courier->next_gap_ms) {
        return false;
    }
    courier->next_gap_ms = now + GAP_INTERVAL_MS;
    return true;
}

// On Cluster the other direction of a pair lies in the slot of `from`, and what a deleted account
// did may lie in any. Only open lanes are looked at, so this order is kept where it can be, not
// promised.
static bool waits_for_another_lane(courier *courier, struct delivery *delivery, int64_t now) {
    if (!webhook_is_deletion(delivery->webhook) || courier->lane_count == 1) {
        unsigned slot = store_slot_of(courier->app->store, delivery->webhook->from);
        return lane_holds_back(courier->lane_of[slot], delivery);
    }
    if (courier->full_searches_left-- <= 0) {
        return true;
    }
    const struct lane *lane = NULL;
    DL_FOREACH(courier->lanes, lane) {
        if (lane_holds_back(lane, delivery)) {
            delivery->due_ms = now + TICK_MS * 2;
            return true;
        }
    }
    return false;
}

static bool is_to_be_sent(courier *courier, struct delivery *delivery, int64_t now) {
    if (delivery->state != DELIVERY_WAITING || !delivery->is_free_to_go || delivery->due_ms > now) {
        return false;
    }
    return webhook_is_gap(delivery->webhook) ? gap_needs_sending(courier, delivery, now)
                                             : !waits_for_another_lane(courier, delivery, now);
}

static struct delivery *next_to_send(courier *courier, const struct lane *lane, int64_t now) {
    struct delivery *delivery = NULL;
    DL_FOREACH(lane->deliveries, delivery) {
        if (is_to_be_sent(courier, delivery, now)) {
            break;
        }
    }
    return delivery;
}

static bool may_send(const courier *courier, int64_t now) {
    return courier->sending < SENDS_AT_ONCE &&
           (!courier->is_failing || now >= courier->next_probe_ms);
}

static void send_due(courier *courier, int64_t now) {
    unsigned idle_lanes = 0;
    courier->full_searches_left = FULL_SEARCHES_PER_PUMP;
    while (idle_lanes < courier->lane_count && may_send(courier, now)) {
        struct lane *lane = courier->lanes;
        DL_DELETE(courier->lanes, lane);
        DL_APPEND(courier->lanes, lane);
        struct delivery *delivery = next_to_send(courier, lane, now);
        idle_lanes = delivery ? 0 : idle_lanes + 1;
        if (delivery) {
            send_one(courier, delivery, now);
        }
    }
}

static void on_read(void *context, const reply *answer) {
    struct lane *lane = context;
    courier *courier = lane->courier;
    const reply *entries = reply_at(answer, 2);
    lane->is_reading = false;
    // New entries cannot show in a full window, so reading it again can wait.
    if (reply_failed(answer) || reply_count(entries) == LANE_WINDOW) {
        lane->read_after_ms = clock_steady_ms() + REREAD_MS;
    }
    if (reply_failed(answer) || !lease_is_held(courier->lease)) {
        lane->is_stale = true;
    } else {
        backlog_record(courier->backlog, lane->slot, reply_int(reply_at(answer, 0)));
        lane_update(lane, entries, reply_int(reply_at(answer, 1)));
    }
    wake(courier);
}

static redis_call *advance_call(const struct lane *lane) {
    redis_call *call = store_slot_script(lane->courier->app->store, "webhooks/advance", lane->slot);
    redis_arg_int(call, LANE_WINDOW);
    const struct delivery *delivery = NULL;
    DL_FOREACH(lane->deliveries, delivery) {
        if (delivery->state == DELIVERY_DONE) {
            redis_arg(call, delivery->webhook->entry);
        }
    }
    return call;
}

static void lane_close(courier *courier, struct lane *lane) {
    DL_DELETE(courier->lanes, lane);
    courier->lane_of[lane->slot] = NULL;
    courier->lane_count--;
    while (lane->deliveries) {
        lane_remove(lane, lane->deliveries);
    }
    free(lane);
}

// Slots take turns, so that none waits for ever when more of them have entries than there are
// lanes.
static bool take_needy_slot(courier *courier, unsigned *slot) {
    bool *needs = courier->needs_lane;
    unsigned count = store_slot_count(courier->app->store);
    bool *found = memchr(needs + courier->next_slot, true, count - courier->next_slot);
    found = found ? found : memchr(needs, true, courier->next_slot);
    if (found) {
        *found = false;
        *slot = (unsigned)(found - needs);
        courier->next_slot = *slot + 1;
    }
    return found != NULL;
}

static void open_lanes(courier *courier) {
    unsigned slot = 0;
    while (courier->lane_count < LANES_MAX && take_needy_slot(courier, &slot)) {
        struct lane *lane = memory_new(sizeof *lane);
        *lane = (struct lane){.courier = courier, .slot = slot, .is_stale = true};
        // New lanes keep coming, so they must not hold back what was seen before them.
        lane->as_of_us = clock_steady_us();
        DL_APPEND(courier->lanes, lane);
        courier->lane_of[slot] = lane;
        courier->lane_count++;
    }
}

static void pump(void *context) {
    courier *courier = context;
    if (!lease_is_held(courier->lease)) {
        return;
    }
    int64_t now = clock_steady_ms();
    struct lane *lane = NULL;
    struct lane *next = NULL;
    DL_FOREACH_SAFE(courier->lanes, lane, next) {
        if (!lane->deliveries && !lane->is_stale && !lane->is_reading) {
            lane_close(courier, lane);
        }
    }
    open_lanes(courier);
    DL_FOREACH(courier->lanes, lane) {
        bool is_due = lane->has_done || (lane->is_stale && now >= lane->read_after_ms);
        if (is_due && !lane->is_reading) {
            lane->has_done = false;
            lane->is_stale = false;
            lane->is_reading = true;
            lane->asked_us = clock_steady_us();
            redis_send(advance_call(lane), on_read, lane);
        }
    }
    send_due(courier, now);
}

static void on_entries(void *context, unsigned slot) {
    courier *courier = context;
    if (courier->lane_of[slot]) {
        courier->lane_of[slot]->is_stale = true;
    } else {
        courier->needs_lane[slot] = true;
    }
    wake(courier);
}

static void on_lease(void *context, bool is_held) {
    courier *courier = context;
    if (is_held) {
        log_debug("this worker now delivers the webhooks");
        backlog_start(courier->backlog);
        timer_start(courier->ticker, 0, TICK_MS);
        return;
    }
    backlog_stop(courier->backlog);
    timer_stop(courier->ticker);
    struct lane *lane = NULL;
    DL_FOREACH(courier->lanes, lane) {
        // Spares the receiver a repeat of what it has just taken.
        redis_send(advance_call(lane), NULL, NULL);
        lane_update(lane, NULL, 0);
    }
}

courier *courier_new(app *app) {
    courier *courier = memory_new(sizeof *courier);
    courier->app = app;
    courier->lease = lease_new(app, on_lease, courier);
    courier->backlog = backlog_new(app, on_entries, courier);
    courier->ticker = timer_new(app->loop, wake, courier);
    courier->pump = (task){.run = pump, .context = courier};
    courier->gap_told_ms = INT64_MIN;
    return courier;
}

void courier_stop(courier *courier) {
    lease_stop(courier->lease);
}

void courier_free(courier *courier) {
    loop_cancel(courier->app->loop, &courier->pump);
    while (courier->lanes) {
        lane_close(courier, courier->lanes);
    }
    timer_free(courier->ticker);
    backlog_free(courier->backlog);
    lease_free(courier->lease);
    free(courier);
}
