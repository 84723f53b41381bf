// The supervisor. It holds the listening sockets and the shared statistics, forks the workers and
// replaces those that die. It has no event loop and no threads, so a fork inherits neither.
//
// The first worker is the preflight: the others start only once it accepts, so a start-up error is
// printed once. Until all accept, any death ends the server.
#include "serve.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fanwire/clock.h"
#include "fanwire/log.h"
#include "worker.h"

#define TICK_MS 100
#define BACKOFF_FIRST_MS 100
#define BACKOFF_MAX_MS 5000
// A worker that served this long is replaced at once.
#define STEADY_MS 10000
// After --drain-seconds and this, workers are killed.
#define DRAIN_GRACE_MS 15000
// Wrappers pass on a Ctrl-C that the terminal has already delivered; that is not a second one.
#define REPEAT_INTERRUPT_MS 500

enum phase { PHASE_STARTING, PHASE_SERVING, PHASE_DRAINING };

struct seat {
    pid_t pid; // 0 while empty
    bool is_ready;
    int64_t ready_at_ms;
    int64_t start_at_ms;
    int64_t backoff_ms;
};

struct supervisor {
    const options *options;
    private_redis *redis;
    listeners *listeners;
    stats *all_stats;
    struct seat *seats;
    size_t seat_count;
    size_t running;
    enum phase phase;
    int64_t drain_began_ms;
    int exit_code;
};

static void signal_workers(const struct supervisor *supervisor, int number) {
    for (size_t i = 0; i < supervisor->seat_count; i++) {
        if (supervisor->seats[i].pid) {
            kill(supervisor->seats[i].pid, number);
        }
    }
}

static void begin_drain(struct supervisor *supervisor) {
    supervisor->phase = PHASE_DRAINING;
    supervisor->drain_began_ms = clock_steady_ms();
    listeners_close_sockets(supervisor->listeners);
    for (size_t i = 0; i < supervisor->seat_count; i++) {
        const struct seat *seat = &supervisor->seats[i];
        // One that still waits for Redis has no clients, and would not hear SIGTERM yet.
        if (seat->pid) {
            kill(seat->pid, seat->is_ready ? SIGTERM : SIGKILL);
        }
    }
}

static void fail_to_start(struct supervisor *supervisor) {
    supervisor->exit_code = EXIT_FAILURE;
    begin_drain(supervisor);
}

static void schedule_replacement(struct seat *seat) {
    int64_t now = clock_steady_ms();
    if (seat->is_ready && now - seat->ready_at_ms >= STEADY_MS) {
        seat->backoff_ms = 0;
    }
    seat->start_at_ms = now + seat->backoff_ms;
    seat->backoff_ms = MIN_OF(MAX_OF(seat->backoff_ms * 2, BACKOFF_FIRST_MS), BACKOFF_MAX_MS);
}

static _Noreturn void become_worker(struct supervisor *supervisor, size_t index, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) {
        _exit(EXIT_FAILURE);
    }
    if (supervisor->redis) {
        private_redis_abandon(supervisor->redis);
    }
    exit(worker_run(supervisor->options, supervisor->listeners, &supervisor->all_stats[index],
                    index));
}

static void start_worker(struct supervisor *supervisor, size_t index) {
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0) {
        become_worker(supervisor, index, parent);
    } else if (pid > 0) {
        supervisor->seats[index].pid = pid;
        supervisor->running++;
    } else if (supervisor->phase == PHASE_STARTING) {
        log_fatal("cannot start a worker: %s", strerror(errno));
        fail_to_start(supervisor);
    } else {
        log_error("cannot replace worker %zu: %s", index, strerror(errno));
        schedule_replacement(&supervisor->seats[index]);
    }
}

static void start_due_workers(struct supervisor *supervisor) {
    bool is_preflight = supervisor->phase == PHASE_STARTING && !supervisor->seats[0].is_ready;
    size_t count = is_preflight ? 1 : supervisor->seat_count;
    for (size_t i = 0; i < count && supervisor->phase != PHASE_DRAINING; i++) {
        if (!supervisor->seats[i].pid && supervisor->seats[i].start_at_ms <= clock_steady_ms()) {
            start_worker(supervisor, i);
        }
    }
}

static void on_worker_ended(struct supervisor *supervisor, size_t index, int status) {
    struct seat *seat = &supervisor->seats[index];
    const char *how = WIFEXITED(status) ? "exited with status" : "was killed by signal";
    int number = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    pid_t pid = seat->pid;
    seat->pid = 0;
    supervisor->running--;
    listeners_forget_worker(supervisor->listeners, index);
    supervisor->all_stats[index].gauges = (struct gauges){0};
    if (supervisor->phase == PHASE_SERVING) {
        log_error("worker %zu (pid %d) %s %d; replacing it", index, pid, how, number);
        schedule_replacement(seat);
    } else if (supervisor->phase == PHASE_STARTING) {
        // One that exited has said why.
        if (!WIFEXITED(status)) {
            log_fatal("worker %zu %s %d while starting", index, how, number);
        }
        fail_to_start(supervisor);
    } else if (status != 0 && seat->is_ready) {
        log_error("worker %zu (pid %d) %s %d while draining", index, pid, how, number);
        supervisor->exit_code = EXIT_FAILURE;
    }
    seat->is_ready = false;
}

// By pid, because the private Redis may be a child too.
static void reap_workers(struct supervisor *supervisor) {
    for (size_t i = 0; i < supervisor->seat_count; i++) {
        int status = 0;
        pid_t pid = supervisor->seats[i].pid;
        if (pid && waitpid(pid, &status, WNOHANG) == pid) {
            on_worker_ended(supervisor, i, status);
        }
    }
}

static void announce_ready(const struct supervisor *supervisor) {
    if (supervisor->options->no_rate_limits) {
        log_warn("rate limits are off, which is for load tests only");
    }
    const char *metrics_url = listeners_metrics_url(supervisor->listeners);
    if (metrics_url) {
        printf("metrics are at %s\n", metrics_url);
    }
    printf("fanwire is ready at %s\n", listeners_url(supervisor->listeners));
    fflush(stdout);
}

static void on_worker_ready(struct supervisor *supervisor, pid_t pid) {
    bool are_all_ready = true;
    for (size_t i = 0; i < supervisor->seat_count; i++) {
        struct seat *seat = &supervisor->seats[i];
        if (seat->pid == pid && supervisor->phase != PHASE_DRAINING) {
            seat->is_ready = true;
            seat->ready_at_ms = clock_steady_ms();
            log_line(supervisor->phase == PHASE_SERVING ? LOG_LEVEL_INFO : LOG_LEVEL_DEBUG,
                     "worker %zu (pid %d) is ready", i, pid);
        }
        are_all_ready = are_all_ready && seat->is_ready;
    }
    if (are_all_ready && supervisor->phase == PHASE_STARTING) {
        supervisor->phase = PHASE_SERVING;
        announce_ready(supervisor);
    }
}

static void on_stop_signal(struct supervisor *supervisor, int number) {
    if (supervisor->phase != PHASE_DRAINING) {
        log_info("draining");
        begin_drain(supervisor);
    } else if (number == SIGINT &&
               clock_steady_ms() - supervisor->drain_began_ms > REPEAT_INTERRUPT_MS) {
        signal_workers(supervisor, SIGKILL);
    }
}

static void wait_for_signal(struct supervisor *supervisor, const sigset_t *signals) {
    siginfo_t info;
    int number = sigtimedwait(signals, &info, &(struct timespec){.tv_nsec = TICK_MS * 1000000L});
    if (number == SIGNAL_WORKER_READY) {
        on_worker_ready(supervisor, info.si_pid);
    } else if (number == SIGHUP) {
        signal_workers(supervisor, SIGHUP);
    } else if (number == SIGTERM || number == SIGINT) {
        on_stop_signal(supervisor, number);
    }
}

static void supervise(struct supervisor *supervisor) {
    sigset_t signals;
    sigemptyset(&signals);
    const int numbers[] = {SIGTERM, SIGINT, SIGHUP, SIGCHLD, SIGNAL_WORKER_READY};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        sigaddset(&signals, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &signals, NULL);
    int64_t drain_limit_ms = supervisor->options->drain_seconds * 1000 + DRAIN_GRACE_MS;
    while (supervisor->phase != PHASE_DRAINING || supervisor->running > 0) {
        start_due_workers(supervisor);
        wait_for_signal(supervisor, &signals);
        reap_workers(supervisor);
        if (supervisor->redis) {
            private_redis_tend(supervisor->redis);
        }
        if (supervisor->phase == PHASE_DRAINING &&
            clock_steady_ms() - supervisor->drain_began_ms > drain_limit_ms) {
            signal_workers(supervisor, SIGKILL);
        }
    }
}

int command_serve(const options *options, private_redis *redis) {
    size_t count = (size_t)options->workers;
    stats *all_stats = mmap(NULL, count * sizeof *all_stats, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (all_stats == MAP_FAILED) {
        log_fatal("cannot share memory with the workers: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    struct supervisor supervisor = {
        .options = options,
        .redis = redis,
        .listeners = listeners_new(options, all_stats),
        .all_stats = all_stats,
        .seats = memory_new(count * sizeof(struct seat)),
        .seat_count = count,
    };
    if (supervisor.listeners) {
        supervise(&supervisor);
        listeners_free(supervisor.listeners);
    } else {
        supervisor.exit_code = EXIT_FAILURE;
    }
    free(supervisor.seats);
    munmap(all_stats, count * sizeof *all_stats);
    return supervisor.exit_code;
}
