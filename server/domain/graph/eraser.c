// A job settles the deleted account with a few others at a time, until its sets are empty. Each
// round makes its journal entry young again, so other workers take over only if this one stops.
#include <stdlib.h>
#include <utlist.h>

#include "fanwire/map.h"
#include "parts.h"

#define PAIRS_PER_ROUND 40
// Then the caller is answered, and the job goes on by itself.
#define ROUNDS_TO_WAIT 50
#define GRACE_MS 3000
// More jobs wait in the journal, so that calls keep their share of Redis.
#define RESUMED_JOBS_MAX 8

struct eraser {
    app *app;
    map jobs;
    bool is_stopped;
};

struct waiter {
    callback done;
    void *context;
    struct waiter *next;
};

struct job {
    eraser *eraser;
    const char *id;
    int64_t cursor;
    unsigned rounds;
    struct waiter *waiters;
};

static void start_round(struct job *job);

static void release_waiters(struct job *job) {
    while (job->waiters) {
        struct waiter *waiter = job->waiters;
        job->waiters = waiter->next;
        loop_later(job->eraser->app->loop, waiter->done, waiter->context);
        free(waiter);
    }
}

static void end_job(struct job *job) {
    release_waiters(job);
    map_remove(&job->eraser->jobs, job->id);
    free(job);
}

static void on_round_settled(void *context, bool succeeded) {
    struct job *job = context;
    if (!succeeded || job->eraser->is_stopped) {
        end_job(job);
        return;
    }
    if (++job->rounds >= ROUNDS_TO_WAIT) {
        release_waiters(job);
    }
    start_round(job);
}

static void on_others(void *context, const reply *reply) {
    struct job *job = context;
    app *app = job->eraser->app;
    if (reply_failed(reply)) {
        end_job(job);
        return;
    }
    if (reply_count(reply) == 1) {
        struct journal_entry entry = {job->id, "", reply_int(reply_at(reply, 0))};
        journal_finish(app->journal, "erase", &entry);
        end_job(job);
        return;
    }
    job->cursor = reply_int(reply_at(reply, 1));
    const struct reply *others = reply_at(reply, 2);
    size_t count = reply_count(others);
    if (count == 0) {
        start_round(job);
        return;
    }
    struct journal_entry *pairs = memory_new(count * sizeof *pairs);
    for (size_t i = 0; i < count; i++) {
        pairs[i] = (struct journal_entry){job->id, reply_text(reply_at(others, i))};
    }
    graph_settle(app->graph, pairs, count, false, on_round_settled, job);
    free(pairs);
}

static void start_round(struct job *job) {
    redis_call *call = store_account_script(job->eraser->app->store, "graph/erase", job->id);
    redis_arg(call, job->id);
    redis_arg_int(call, PAIRS_PER_ROUND);
    redis_arg_int(call, job->cursor);
    redis_send(call, on_others, job);
}

static struct job *job_for(eraser *eraser, const char *id) {
    struct job *job = map_get(&eraser->jobs, id);
    if (!job) {
        job = memory_new(sizeof *job);
        job->eraser = eraser;
        job->id = map_put(&eraser->jobs, id, job);
        start_round(job);
    }
    return job;
}

void eraser_start(eraser *eraser, const char *id, callback done, void *context) {
    struct waiter *waiter = memory_new(sizeof *waiter);
    *waiter = (struct waiter){done, context};
    struct job *job = job_for(eraser, id);
    LL_PREPEND(job->waiters, waiter);
}

static void resume(void *context, const struct journal_entry *entries, size_t count,
                   journal_work *work) {
    eraser *eraser = context;
    for (size_t i = 0; i < count && map_count(&eraser->jobs) < RESUMED_JOBS_MAX; i++) {
        job_for(eraser, entries[i].id);
    }
    // A job removes its own entry when it is done.
    journal_work_end(work, false);
}

static const struct journal_kind erase_kind = {"erase", GRACE_MS, true, resume};

eraser *eraser_new(app *app) {
    eraser *eraser = memory_new(sizeof *eraser);
    eraser->app = app;
    journal_register(app->journal, &erase_kind, eraser);
    return eraser;
}

void eraser_stop(eraser *eraser) {
    if (eraser) {
        eraser->is_stopped = true;
    }
}

void eraser_free(eraser *eraser) {
    free(eraser);
}
