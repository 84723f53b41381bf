// Carries changed counts into history and the ranking. A follow only journals "count", once for any
// number of changes, so this work stays off its path.
//
// On one Redis one script does it all. On Cluster the ranking lies in another slot than the
// accounts: they are sampled, the ranking is written, and what was written is confirmed.
#include "dashboards.h"
#include "fanwire/batch.h"

struct sampling {
    app *app;
    journal_work *work;
    size_t count;
    struct {
        const char *id; // the journal's
        int64_t score;
    } accounts[];
};

static void sampling_end(struct sampling *sampling, bool succeeded) {
    journal_work_end(sampling->work, succeeded);
    free(sampling);
}

static void on_confirmed(void *context, const batch *batch, const reply *failure) {
    (void)batch;
    sampling_end(context, !failure);
}

static void on_ranked(void *context, const reply *answer) {
    struct sampling *sampling = context;
    if (reply_failed(answer)) {
        sampling_end(sampling, false);
        return;
    }
    batch *batch = batch_new(sampling->app->store, "dashboards/confirm_rank");
    for (size_t index = 0; index < sampling->count; index++) {
        batch_item(batch, sampling->accounts[index].id);
        batch_arg_int(batch, sampling->accounts[index].score);
    }
    batch_run(batch, sampling->app->loop, on_confirmed, sampling);
}

static void on_sampled(void *context, const batch *batch, const reply *failure) {
    struct sampling *sampling = context;
    if (failure || !store_is_cluster(sampling->app->store)) {
        sampling_end(sampling, !failure);
        return;
    }
    redis_call *call = store_area_script(sampling->app->store, "dashboards/rank", "site");
    for (size_t index = 0; index < sampling->count; index++) {
        sampling->accounts[index].score = reply_int(batch_result(batch, index));
        redis_arg(call, sampling->accounts[index].id);
        redis_arg_int(call, sampling->accounts[index].score);
    }
    redis_send(call, on_ranked, sampling);
}

static void sample(void *context, const struct journal_entry *entries, size_t count,
                   journal_work *work) {
    app *app = context;
    struct sampling *sampling = memory_new(sizeof *sampling + count * sizeof sampling->accounts[0]);
    *sampling = (struct sampling){app, work, count};
    batch *batch = batch_new(app->store, "dashboards/sample");
    for (size_t index = 0; index < count; index++) {
        sampling->accounts[index].id = entries[index].id;
        batch_item(batch, entries[index].id);
    }
    batch_run(batch, app->loop, on_sampled, sampling);
}

const struct journal_kind sampler_kind = {.name = "count", .is_replayed = true, .handle = sample};
