// The event loop of one process: libuv, timers, and tasks that wait for the end of the turn.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct loop loop;
typedef struct timer timer;
typedef void (*callback)(void *context);

// Embedded in its owner, who sets `run` and `context`.
typedef struct task {
    callback run;
    void *context;
    struct task *prev, *next;
} task;

loop *loop_new(void);
struct uv_loop_s *loop_uv(loop *loop);
void loop_run_until(loop *loop, const bool *done);
// For shutting down: no timer fires from now on, and waiting tasks run until none is left.
void loop_settle(loop *loop);
// Lets handles that are closing finish.
void loop_free(loop *loop);

// Runs the task once, before the loop next waits for I/O. A task that already waits keeps its
// place.
void loop_defer(loop *loop, task *task);
void loop_cancel(loop *loop, task *task);
// As loop_defer, for a one-off call that cannot be cancelled.
void loop_later(loop *loop, callback run, void *context);

timer *timer_new(loop *loop, callback fire, void *context);
// Restarts a running timer. A `repeat_ms` of 0 fires once.
void timer_start(timer *timer, int64_t delay_ms, int64_t repeat_ms);
void timer_stop(timer *timer);
bool timer_is_running(const timer *timer);
// Safe inside the timer's own callback, and for NULL.
void timer_free(timer *timer);
