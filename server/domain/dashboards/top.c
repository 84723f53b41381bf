// The stored ranking trails the counts by a sweep of the journal, so it only names candidates. Each
// is then asked for its fans now, and whether the caller may see it.
#include "dashboards.h"
#include "fanwire/batch.h"
#include "fanwire/list.h"
#include "fanwire/profiles.h"
#include "fanwire/users.h"

#define SPARE_CANDIDATES 25
#define CANDIDATES_MAX 1000

struct standing {
    const char *id;
    int64_t fans;
};

struct top {
    size_t limit;
    size_t candidates;
    struct standing *standings;
    size_t count;
};

static void read_candidates(void *context);

static void on_profiles(void *context, const struct profile *const *profiles) {
    request *request = context;
    const struct top *top = request->state;
    if (!profiles) {
        request_fail_store(request, REPLY_UNAVAILABLE);
        return;
    }
    list_begin(request);
    for (size_t index = 0; index < top->count && list_next_item(request); index++) {
        buffer_printf(&request->result, "{\"user\":%.*s,\"fans\":%lld}",
                      (int)profiles[index]->length, profiles[index]->json,
                      (long long)top->standings[index].fans);
    }
    buffer_add_text(&request->result, "]}");
    request_finish(request);
}

// As Redis orders the ranking, so that a shorter list is the start of a longer one.
static int most_fans_first(const void *left, const void *right) {
    const struct standing *a = left;
    const struct standing *b = right;
    if (a->fans != b->fans) {
        return a->fans > b->fans ? -1 : 1;
    }
    return strcmp(b->id, a->id);
}

static void fetch_profiles(request *request, struct top *top) {
    qsort(top->standings, top->count, sizeof *top->standings, most_fans_first);
    top->count = MIN_OF(top->count, top->limit);
    const char **ids = arena_alloc(&request->arena, (top->count + 1) * sizeof *ids);
    for (size_t index = 0; index < top->count; index++) {
        ids[index] = top->standings[index].id;
    }
    profiles_fetch(request->app->profiles, ids, top->count, on_profiles, request);
}

static void on_standings(void *context, const batch *batch, const reply *failure) {
    request *request = context;
    struct top *top = request->state;
    if (request_store_failed(request, failure)) {
        return;
    }
    size_t asked = batch_count(batch);
    top->standings = arena_alloc(&request->arena, (asked + 1) * sizeof *top->standings);
    top->count = 0;
    for (size_t index = 0; index < asked; index++) {
        int64_t fans = reply_int(batch_result(batch, index));
        if (fans > 0) {
            const char *id = arena_text(&request->arena, batch_id(batch, index));
            top->standings[top->count++] = (struct standing){id, fans};
        }
    }
    if (top->count < top->limit && asked == top->candidates && asked < CANDIDATES_MAX) {
        top->candidates = MIN_OF(asked * 4, CANDIDATES_MAX);
        read_candidates(request);
    } else {
        fetch_profiles(request, top);
    }
}

static void on_candidates(void *context, const reply *ids) {
    request *request = context;
    if (request_store_failed(request, ids)) {
        return;
    }
    batch *batch = batch_new(request->app->store, "dashboards/standing");
    batch_arg(batch, request->actor ? request->actor : "");
    for (size_t index = 0; index < reply_count(ids); index++) {
        batch_item(batch, reply_text(reply_at(ids, index)));
    }
    batch_run(batch, request->app->loop, on_standings, request);
}

static void read_candidates(void *context) {
    request *request = context;
    const struct top *top = request->state;
    redis_call *call = redis_command(request->app->redis, "ZREVRANGE");
    redis_key(call, store_area_key(request->app->store, "site", "top").text);
    redis_arg_int(call, 0);
    redis_arg_int(call, (int64_t)top->candidates - 1);
    redis_send(call, on_candidates, request);
}

void handle_top(request *request) {
    if (!users_may_browse(request)) {
        return;
    }
    struct top *top = arena_alloc(&request->arena, sizeof *top);
    top->limit = (size_t)request_int(request, "limit", LIST_LIMIT);
    top->candidates = top->limit + SPARE_CANDIDATES;
    request->state = top;
    if (store_is_cluster(request->app->store)) {
        read_candidates(request);
    } else {
        journal_sweep(request->app->journal, false, read_candidates, request);
    }
}
