#include "fanwire/loop.h"

#include <stdlib.h>
#include <utlist.h>
#include <uv.h>

#include "fanwire/log.h"
#include "fanwire/memory.h"

struct loop {
    uv_loop_t uv;
    uv_prepare_t before_waiting;
    task *tasks;
    const bool *done;
    bool is_settling;
};

struct timer {
    uv_timer_t uv;
    loop *loop;
    callback fire;
    void *context;
};

struct one_off {
    task task;
    callback run;
    void *context;
};

static void run_tasks(loop *loop) {
    while (loop->tasks) {
        task *first = loop->tasks;
        loop_cancel(loop, first);
        first->run(first->context);
    }
}

static void before_waiting(uv_prepare_t *handle) {
    loop *loop = handle->data;
    run_tasks(loop);
    if (loop->done && *loop->done) {
        uv_stop(&loop->uv);
    }
}

loop *loop_new(void) {
    loop *loop = memory_new(sizeof *loop);
    int error = uv_loop_init(&loop->uv);
    if (error) {
        log_fatal("cannot make an event loop: %s", uv_strerror(error));
        exit(EXIT_FAILURE);
    }
    uv_prepare_init(&loop->uv, &loop->before_waiting);
    loop->before_waiting.data = loop;
    uv_prepare_start(&loop->before_waiting, before_waiting);
    return loop;
}

struct uv_loop_s *loop_uv(loop *loop) {
    return &loop->uv;
}

void loop_run_until(loop *loop, const bool *done) {
    loop->done = done;
    while (!*done) {
        uv_run(&loop->uv, UV_RUN_DEFAULT);
    }
    loop->done = NULL;
}

void loop_settle(loop *loop) {
    loop->is_settling = true;
    run_tasks(loop);
}

void loop_free(loop *loop) {
    loop_settle(loop);
    uv_close((uv_handle_t *)&loop->before_waiting, NULL);
    // Bounded, so that a handle left open cannot keep the process from ending.
    for (int turn = 0; turn < 100 && uv_run(&loop->uv, UV_RUN_NOWAIT); turn++) {
        uv_sleep(1);
    }
    if (uv_loop_close(&loop->uv) == 0) {
        free(loop);
    }
}

void loop_defer(loop *loop, task *task) {
    if (!task->prev) {
        DL_APPEND(loop->tasks, task);
    }
}

void loop_cancel(loop *loop, task *task) {
    if (task->prev) {
        DL_DELETE(loop->tasks, task);
        task->prev = NULL;
    }
}

static void run_one_off(void *context) {
    struct one_off call = *(struct one_off *)context;
    free(context);
    call.run(call.context);
}

void loop_later(loop *loop, callback run, void *context) {
    struct one_off *call = memory_new(sizeof *call);
    *call = (struct one_off){{run_one_off, call}, run, context};
    DL_APPEND(loop->tasks, &call->task);
}

static void on_timer(uv_timer_t *handle) {
    timer *timer = handle->data;
    if (!timer->loop->is_settling) {
        timer->fire(timer->context);
    }
}

timer *timer_new(loop *loop, callback fire, void *context) {
    timer *timer = memory_new(sizeof *timer);
    *timer = (struct timer){.loop = loop, .fire = fire, .context = context};
    uv_timer_init(&loop->uv, &timer->uv);
    timer->uv.data = timer;
    return timer;
}

void timer_start(timer *timer, int64_t delay_ms, int64_t repeat_ms) {
    uv_timer_start(&timer->uv, on_timer, (uint64_t)MAX_OF(delay_ms, 0), (uint64_t)repeat_ms);
}

void timer_stop(timer *timer) {
    uv_timer_stop(&timer->uv);
}

bool timer_is_running(const timer *timer) {
    return uv_is_active((const uv_handle_t *)&timer->uv);
}

static void free_handle_owner(uv_handle_t *handle) {
    free(handle->data);
}

void timer_free(timer *timer) {
    if (timer) {
        uv_close((uv_handle_t *)&timer->uv, free_handle_owner);
    }
}
