#include "settle.h"

#include <stdlib.h>

#include "fanwire/memory.h"

// A step takes a few milliseconds. The rest of a long deletion falls to the journal's next turn.
#define STEPS_WHILE_CALLER_WAITS 20
#define STEPS_PER_JOURNAL_TURN 200

// Headings that are settled together, for the journal or else for the worker that changed them.
struct group {
    app *app;
    size_t running;
    journal_work *work;
    bool is_unfinished;
    int64_t stamp;
    callback done;
    void *context;
};

struct job {
    struct group *group;
    char *heading;
    int steps;
    int64_t books_left;
};

static void group_release(struct group *group) {
    if (--group->running > 0) {
        return;
    }
    if (group->work) {
        journal_work_end(group->work, !group->is_unfinished);
    } else {
        group->done(group->context);
    }
    free(group);
}

static void job_end(struct job *job, bool is_finished) {
    struct group *group = job->group;
    if (!is_finished) {
        group->is_unfinished = true;
    } else if (!group->work) {
        struct journal_entry entry = {"library", job->heading, group->stamp};
        journal_finish(group->app->journal, settle_kind.name, &entry);
    }
    free(job->heading);
    free(job);
    group_release(group);
}

static void take_step(struct job *job);

static void after_step(void *context, const reply *answer) {
    struct job *job = context;
    int most_steps = job->group->work ? STEPS_PER_JOURNAL_TURN : STEPS_WHILE_CALLER_WAITS;
    if (reply_failed(answer)) {
        job_end(job, false);
    } else if (job->books_left > 0 && job->steps < most_steps) {
        take_step(job);
    } else {
        job_end(job, job->books_left == 0);
    }
}

static void on_step(void *context, const reply *answer) {
    struct job *job = context;
    store *store = job->group->app->store;
    const char *name = reply_text(reply_at(answer, 0));
    job->books_left = reply_int(reply_at(answer, 2));
    if (reply_failed(answer) || job->steps > 1 || !store_is_cluster(store)) {
        after_step(job, answer);
        return;
    }
    redis_call *call = store_account_script(store, "library/mirror", job->heading);
    redis_arg(call, job->heading);
    redis_arg(call, name ? name : "");
    redis_arg_int(call, reply_int(reply_at(answer, 1)));
    redis_send(call, after_step, job);
}

static void take_step(struct job *job) {
    job->steps++;
    redis_call *call = store_area_script(job->group->app->store, "library/settle", "library");
    redis_arg(call, job->heading);
    redis_send(call, on_step, job);
}

static void job_start(struct group *group, const char *heading) {
    struct job *job = memory_new(sizeof *job);
    *job = (struct job){group, text_copy(heading)};
    group->running++;
    take_step(job);
}

void settle_headings(app *app, const reply *answer, callback done, void *context) {
    struct group *group = memory_new(sizeof *group);
    *group = (struct group){.app = app,
                            .running = 1,
                            .stamp = reply_int(reply_at(answer, 2)),
                            .done = done,
                            .context = context};
    const reply *headings = reply_at(answer, 3);
    for (size_t index = 0; index < reply_count(headings); index++) {
        job_start(group, reply_text(reply_at(headings, index)));
    }
    group_release(group);
}

static void settle_entries(void *context, const struct journal_entry *entries, size_t count,
                           journal_work *work) {
    struct group *group = memory_new(sizeof *group);
    *group = (struct group){.app = context, .running = 1, .work = work};
    for (size_t index = 0; index < count; index++) {
        job_start(group, entries[index].detail);
    }
    group_release(group);
}

const struct journal_kind settle_kind = {
    .name = "heading", .grace_ms = 1000, .is_replayed = true, .handle = settle_entries};
