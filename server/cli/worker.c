#include "worker.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>
#include <uv.h>

#include "fanwire/log.h"

struct worker {
    transport *transport;
    int signal_fd;
    uv_poll_t signals;
    bool is_draining;
    bool is_done;
};

static void on_drained(void *context) {
    struct worker *worker = context;
    worker->is_done = true;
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
    uv_poll_init(loop_uv(loop), &worker->signals, worker->signal_fd);
    worker->signals.data = worker;
    uv_poll_start(&worker->signals, UV_READABLE, on_signals);
    kill(getppid(), SIGNAL_WORKER_READY);
    loop_run_until(loop, &worker->is_done);
    uv_close((uv_handle_t *)&worker->signals, NULL);
}

int worker_run(const options *options, listeners *listeners, stats *stats, size_t index) {
    // OpenSSL frees a large buffer after each record, and each time glibc would merge its fast
    // bins.
    mallopt(M_MXFAST, 0);
    struct worker worker = {.signal_fd = open_signal_fd()};
    if (worker.signal_fd < 0) {
        log_fatal("cannot listen for signals: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    loop *loop = loop_new();
    app *app = app_new(options, loop, stats, true);
    worker.transport = app ? transport_new(app, listeners, index) : NULL;
    if (worker.transport) {
        serve_until_drained(&worker, loop);
        transport_free(worker.transport);
    }
    if (app) {
        app_free(app);
    }
    loop_free(loop);
    close(worker.signal_fd);
    return worker.is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
