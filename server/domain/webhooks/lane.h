// The head of one slot's outbox, as this worker last read it. An entry leaves the outbox only after
// it has been delivered, and what must come after it is held back until then. So after a crash the
// only webhook of a pair that can come twice is the latest.
#pragma once

#include "courier.h"
#include "webhook.h"

#define LANE_WINDOW 128

enum delivery_state { DELIVERY_WAITING, DELIVERY_SENDING, DELIVERY_DONE };

struct delivery {
    struct lane *lane;
    webhook *webhook;
    enum delivery_state state;
    bool is_free_to_go; // nothing before it conflicts
    bool is_withdrawn;  // being sent, but not to be tried again
    // Its stamp, raised so that it never falls along a lane: lanes then cannot wait for each other
    // in a circle.
    int64_t order;
    int failures;
    // On the steady clock.
    int64_t seen_us;
    int64_t recorded_by_ms;
    int64_t sent_ms;
    int64_t due_ms;
    struct delivery *prev, *next;
};

struct lane {
    courier *courier;
    unsigned slot;
    struct delivery *deliveries; // oldest first
    bool has_done;               // some are delivered, and the outbox has not been told
    bool is_stale;               // the outbox has changed since it was read
    bool is_reading;
    // On the steady clock.
    int64_t asked_us; // when the latest read began
    int64_t as_of_us; // and the latest that has answered, or else when the lane opened
    int64_t read_after_ms;
    struct lane *prev, *next;
};

// Makes the lane hold these entries, keeping what it knows of each. `store_now_ms` is Redis's time
// when it read them. With NULL, only deliveries that are being sent remain.
void lane_update(struct lane *lane, const reply *entries, int64_t store_now_ms);
// Whether the lane has, or may be about to show, an older conflict for another lane's delivery.
bool lane_holds_back(const struct lane *lane, const struct delivery *delivery);
void lane_remove(struct lane *lane, struct delivery *delivery);
