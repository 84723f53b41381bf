#include "worker.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>
#include <uv.h>

#include "fanwire/clock.h"
#include "fanwire/log.h"

// Calls outlive their connections, so some may still run when the last one has closed.
#define LAST_CALLS_MS 3000
#define IDLE_CHECK_MS 5

struct worker {
    app *app;
    transport *transport;
    int signal_fd;
    uv_poll_t signals;
    timer *idle_check;
    int64_t give_up_at_ms;
    bool is_draining;
    bool is_done;
};

static void check_idle(void *context) {
    struct worker *worker = context;
    worker->is_done = app_is_idle(worker->app) || clock_steady_ms() >= worker->give_up_at_ms;
}

static void on_drained(void *context) {
    struct worker *worker = context;
    worker->give_up_at_ms = clock_steady_ms() + LAST_CALLS_MS;
    timer_start(worker->idle_check, 0, IDLE_CHECK_MS);
}

static void on_signals(uv_poll_t *handle, int status, int events) {
    (void)status;
    (void)events;
    struct worker *worker = handle->data;
    struct signalfd_siginfo info;
    while (read(worker->signal_fd, &info, sizeof info) > 0 && !worker->is_draining) {
        if (info.ssi_signo == SIGHUP) {
            transport_reload(worker->transport);
        } else {
            worker->is_draining = true;
            transport_drain(worker->transport, on_drained, worker);
        }
    }
}

// The signals stay blocked in every thread, so a repeated one cannot cut the shutdown short.
static int open_signal_fd(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    return signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

static void serve_until_drained(struct worker *worker, loop *loop) {
    worker->idle_check = timer_new(loop, check_idle, worker);
    uv_poll_init(loop_uv(loop), &worker->signals, worker->signal_fd);
    worker->signals.data = worker;
    uv_poll_start(&worker->signals, UV_READABLE, on_signals);
    kill(getppid(), SIGNAL_WORKER_READY);
    loop_run_until(loop, &worker->is_done);
    uv_close((uv_handle_t *)&worker->signals, NULL);
    timer_free(worker->idle_check);
}

int worker_run(const options *options, listeners *listeners, stats *stats, size_t index) {
    struct worker worker = {.signal_fd = open_signal_fd()};
    if (worker.signal_fd < 0) {
        log_fatal("cannot listen for signals: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    loop *loop = loop_new();
    worker.app = app_new(options, loop, stats, true);
    worker.transport = worker.app ? transport_new(worker.app, listeners, index) : NULL;
    if (worker.transport) {
        serve_until_drained(&worker, loop);
        transport_free(worker.transport);
    }
    if (worker.app) {
        app_free(worker.app);
    }
    loop_free(loop);
    close(worker.signal_fd);
    return worker.is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
