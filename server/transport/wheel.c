#include "wheel.h"

#include <stdlib.h>
#include <utlist.h>

#include "fanwire/clock.h"
#include "fanwire/memory.h"

#define TICK_MS 100
#define SLOTS 1024

struct wheel {
    timer *timer;
    int64_t tick; // the last one that has rung
    struct alarm *slots[SLOTS];
};

// A ringing alarm may cancel or set any other, so this holds no place in the list: alarms of later
// laps go round to the back until the marker comes up.
static void ring_slot(wheel *wheel) {
    struct alarm **slot = &wheel->slots[wheel->tick % SLOTS];
    struct alarm marker = {.tick = wheel->tick};
    DL_APPEND(*slot, &marker);
    while (*slot != &marker) {
        struct alarm *alarm = *slot;
        wheel_cancel(wheel, alarm);
        if (alarm->tick > wheel->tick) {
            DL_APPEND(*slot, alarm);
        } else {
            alarm->ring(alarm->context);
        }
    }
    wheel_cancel(wheel, &marker);
}

static void turn(void *context) {
    wheel *wheel = context;
    for (int64_t now = clock_steady_ms() / TICK_MS; wheel->tick < now;) {
        wheel->tick++;
        ring_slot(wheel);
    }
}

wheel *wheel_new(loop *loop) {
    wheel *wheel = memory_new(sizeof *wheel);
    wheel->tick = clock_steady_ms() / TICK_MS;
    wheel->timer = timer_new(loop, turn, wheel);
    timer_start(wheel->timer, TICK_MS, TICK_MS);
    return wheel;
}

void wheel_free(wheel *wheel) {
    timer_free(wheel->timer);
    free(wheel);
}

void wheel_set(wheel *wheel, struct alarm *alarm, int64_t delay_ms) {
    wheel_cancel(wheel, alarm);
    alarm->tick = (clock_steady_ms() + MAX_OF(delay_ms, 0)) / TICK_MS + 1;
    DL_APPEND(wheel->slots[alarm->tick % SLOTS], alarm);
}

void wheel_cancel(wheel *wheel, struct alarm *alarm) {
    if (alarm->prev) {
        DL_DELETE(wheel->slots[alarm->tick % SLOTS], alarm);
        alarm->prev = NULL;
    }
}
