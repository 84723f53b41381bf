#include "await.h"

#include <stdlib.h>
#include <string.h>

#include "fanwire/log.h"

// Writing one takes some 30 µs of Redis's time.
#define USERS_PER_SCRIPT 64

struct countdown {
    size_t left;
    bool is_done;
};

// Where one of many answers goes.
struct place {
    struct countdown *countdown;
    void *result;
};

struct batch_wait {
    void (*take)(void *context, size_t index, const reply *result);
    void *context;
    bool is_done;
    bool succeeded;
};

// One call's share of the users.
struct user_group {
    struct countdown *countdown;
    struct user_result *results;
    size_t count;
    enum reply_status *status;
};

bool status_is_ok(enum reply_status status) {
    return status == REPLY_OK ||
           log_fatal("Redis %s", status == REPLY_FULL    ? "is out of memory"
                                 : status == REPLY_ERROR ? "refused a call"
                                                         : "stopped answering");
}

static void count_down(struct countdown *countdown) {
    countdown->is_done = --countdown->left == 0;
}

static bool explain_failure(const reply *failure) {
    return log_fatal("Redis failed: %s", reply_text(failure) ? reply_text(failure) : "no answer");
}

static void keep_reply(void *context, const reply *answer) {
    struct place *place = context;
    *(reply **)place->result = reply_keep(answer);
    count_down(place->countdown);
}

bool await_calls(app *app, redis_call *const *calls, size_t count, reply **replies) {
    struct countdown countdown = {count, count == 0};
    struct place *places = memory_new((count + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++) {
        places[i] = (struct place){&countdown, &replies[i]};
        redis_send(calls[i], keep_reply, &places[i]);
    }
    loop_run_until(app->loop, &countdown.is_done);
    free(places);

    bool succeeded = true;
    for (size_t i = 0; i < count && succeeded; i++) {
        succeeded = !reply_failed(replies[i]) || explain_failure(replies[i]);
    }
    for (size_t i = 0; i < count && !succeeded; i++) {
        reply_free(replies[i]);
    }
    return succeeded;
}

reply *await_call(app *app, redis_call *call) {
    reply *answer = NULL;
    return await_calls(app, &call, 1, &answer) ? answer : NULL;
}

bool await_success(app *app, redis_call *call) {
    reply *answer = await_call(app, call);
    bool succeeded = answer != NULL;
    reply_free(answer);
    return succeeded;
}

static void take_batch(void *context, const batch *batch, const reply *failure) {
    struct batch_wait *wait = context;
    wait->is_done = true;
    wait->succeeded = !failure || explain_failure(failure);
    for (size_t i = 0; wait->succeeded && i < batch_count(batch); i++) {
        wait->take(wait->context, i, batch_result(batch, i));
    }
}

bool await_batch(app *app, batch *batch,
                 void (*take)(void *context, size_t index, const reply *result), void *context) {
    struct batch_wait wait = {.take = take, .context = context};
    batch_run(batch, app->loop, take_batch, &wait);
    loop_run_until(app->loop, &wait.is_done);
    return wait.succeeded;
}

static void keep_result(void *context, const struct change_result *result) {
    struct place *place = context;
    *(struct change_result *)place->result = *result;
    count_down(place->countdown);
}

bool await_changes(app *app, const struct change *changes, size_t count,
                   struct change_result *results) {
    struct countdown countdown = {count, count == 0};
    struct place *places = memory_new((count + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++) {
        places[i] = (struct place){&countdown, &results[i]};
        graph_change(app->graph, &changes[i], keep_result, &places[i]);
    }
    loop_run_until(app->loop, &countdown.is_done);
    free(places);

    for (size_t i = 0; i < count; i++) {
        if (results[i].outcome == OUTCOME_STORE_FAILED) {
            return status_is_ok(results[i].failure);
        }
    }
    return true;
}

static void keep_users(void *context, const struct user_result *results, enum reply_status status) {
    struct user_group *group = context;
    if (results) {
        memcpy(group->results, results, group->count * sizeof *results);
    } else {
        *group->status = status;
    }
    count_down(group->countdown);
}

bool await_users(app *app, const struct user_change *changes, size_t count, struct user_rules rules,
                 struct user_result *results) {
    // Cluster splits them by slot anyway, and keeps their order only within one call.
    size_t size = store_is_cluster(app->store) ? count + 1 : USERS_PER_SCRIPT;
    size_t group_count = (count + size - 1) / size;
    struct countdown countdown = {group_count, count == 0};
    struct user_group *groups = memory_new((group_count + 1) * sizeof *groups);
    enum reply_status status = REPLY_OK;
    for (size_t i = 0, first = 0; i < group_count; i++, first += size) {
        groups[i] =
            (struct user_group){&countdown, results + first, MIN_OF(size, count - first), &status};
        users_write(app, changes + first, groups[i].count, rules, keep_users, &groups[i]);
    }
    loop_run_until(app->loop, &countdown.is_done);
    free(groups);
    return status_is_ok(status);
}

static void set_flag(void *flag) {
    *(bool *)flag = true;
}

void await_journal(app *app) {
    bool is_done = false;
    journal_sweep(app->journal, true, set_flag, &is_done);
    loop_run_until(app->loop, &is_done);
}

void await_pause(app *app, int64_t ms) {
    bool is_over = false;
    timer *timer = timer_new(app->loop, set_flag, &is_over);
    timer_start(timer, ms, 0);
    loop_run_until(app->loop, &is_over);
    timer_free(timer);
}

redis_call *key_command(redis *redis, const char *name, const char *key) {
    redis_call *call = redis_command(redis, name);
    redis_key(call, key);
    return call;
}
