// A timing wheel: setting an alarm costs the same however many are set. libwebsockets keeps its own
// timers in a sorted list, which would make connecting N clients cost N squared.
#pragma once

#include "fanwire/loop.h"

typedef struct wheel wheel;

// Embedded in its owner, who sets `ring` and `context`.
struct alarm {
    callback ring;
    void *context;
    int64_t tick;
    struct alarm *prev, *next;
};

wheel *wheel_new(loop *loop);
void wheel_free(wheel *wheel);
// Rings once, never early and at most a fifth of a second late. Replaces an earlier setting.
void wheel_set(wheel *wheel, struct alarm *alarm, int64_t delay_ms);
void wheel_cancel(wheel *wheel, struct alarm *alarm);
