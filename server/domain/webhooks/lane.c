#include "lane.h"

#include <stdlib.h>
#include <utlist.h>

#include "fanwire/clock.h"
#include "fanwire/log.h"

void lane_remove(struct lane *lane, struct delivery *delivery) {
    DL_DELETE(lane->deliveries, delivery);
    free(delivery->webhook);
    free(delivery);
}

// Stands in for an entry that cannot be read, so that it is removed as if delivered.
static webhook *placeholder_for(const char *entry) {
    size_t size = strlen(entry) + 1;
    webhook *placeholder = memory_new(sizeof *placeholder + size);
    *placeholder = (webhook){memcpy(placeholder + 1, entry, size), "", "", ""};
    return placeholder;
}

static struct delivery *delivery_new(struct lane *lane, const char *entry, int64_t store_now_ms) {
    struct delivery *delivery = memory_new(sizeof *delivery);
    delivery->lane = lane;
    delivery->seen_us = clock_steady_us();
    delivery->webhook = webhook_parse(entry);
    if (!delivery->webhook) {
        log_error("dropping a damaged webhook: %.300s", entry);
        delivery->webhook = placeholder_for(entry);
        delivery->state = DELIVERY_DONE;
        lane->has_done = true;
    }
    // Only its age is taken from Redis, so the two clocks need not agree.
    int64_t age_ms = MAX_OF(store_now_ms - delivery->webhook->at - 1, 0);
    delivery->recorded_by_ms = clock_steady_ms() - age_ms;
    return delivery;
}

static struct delivery *take(struct delivery **list, const char *entry) {
    struct delivery *delivery = NULL;
    DL_FOREACH(*list, delivery) {
        if (strcmp(delivery->webhook->entry, entry) == 0) {
            DL_DELETE(*list, delivery);
            return delivery;
        }
    }
    return NULL;
}

static bool has_conflict_before(const struct lane *lane, const struct delivery *delivery) {
    for (const struct delivery *earlier = lane->deliveries; earlier != delivery;
         earlier = earlier->next) {
        if (webhook_conflicts(earlier->webhook, delivery->webhook)) {
            return true;
        }
    }
    return false;
}

void lane_update(struct lane *lane, const reply *entries, int64_t store_now_ms) {
    struct delivery *current = NULL;
    struct delivery *delivery = NULL;
    for (size_t index = 0; index < reply_count(entries); index++) {
        const char *entry = reply_text(reply_at(entries, index));
        delivery = take(&lane->deliveries, entry);
        delivery = delivery ? delivery : delivery_new(lane, entry, store_now_ms);
        delivery->is_withdrawn = false;
        DL_APPEND(current, delivery);
    }
    // The rest have left the outbox. One that is being sent still holds its pair back.
    struct delivery *next = NULL;
    DL_FOREACH_SAFE(lane->deliveries, delivery, next) {
        delivery->is_withdrawn = true;
        if (delivery->state != DELIVERY_SENDING) {
            lane_remove(lane, delivery);
        }
    }
    DL_CONCAT(lane->deliveries, current);
    lane->as_of_us = lane->asked_us;
    int64_t order = 0;
    DL_FOREACH(lane->deliveries, delivery) {
        // A gap is written at the head long after the entries behind it.
        if (!webhook_is_gap(delivery->webhook)) {
            order = MAX_OF(order, delivery->webhook->stamp_us);
        }
        delivery->order = order;
        delivery->is_free_to_go = delivery->is_free_to_go || !has_conflict_before(lane, delivery);
    }
}

bool lane_holds_back(const struct lane *lane, const struct delivery *delivery) {
    if (!lane || lane == delivery->lane) {
        return false;
    }
    if ((lane->is_stale || lane->is_reading) && lane->as_of_us < delivery->seen_us) {
        return true;
    }
    for (const struct delivery *older = lane->deliveries; older && older->order < delivery->order;
         older = older->next) {
        if (webhook_conflicts(older->webhook, delivery->webhook)) {
            return true;
        }
    }
    return false;
}
