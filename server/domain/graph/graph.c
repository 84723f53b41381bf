// Runs changes: in waves on one Redis, and step by step on Cluster.
#include "fanwire/graph.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "fanwire/buffer.h"
#include "fanwire/wave.h"
#include "parts.h"
#include "steps.h"

// These read through an inbox on each side.
#define HEAVY_WEIGHT 30
// Longer than a change takes while nothing is broken.
#define SETTLE_GRACE_MS 3000

// The integers of lib/outcome.lua.
enum {
    OUTCOME_BITS = 15,
    OUTCOME_STORE_FULL = 9,
    BIT_FOLLOWING = 16,
    BIT_MUTUAL = 32,
    BIT_REQUESTED = 64,
    RETRY_MS_UNIT = 128,
};

struct graph {
    app *app;
    char limits[48];
    wave *wave;
    buffer line;
};

struct waiter {
    change_callback done;
    void *context;
};

static const char *const kind_names[] = {
    [CHANGE_FOLLOW] = "follow",         [CHANGE_UNFOLLOW] = "unfollow",
    [CHANGE_REMOVE_FAN] = "remove_fan", [CHANGE_ACCEPT] = "accept",
    [CHANGE_REJECT] = "reject",         [CHANGE_BLOCK] = "block",
    [CHANGE_UNBLOCK] = "unblock",       [CHANGE_MUTE] = "mute",
    [CHANGE_UNMUTE] = "unmute",         [CHANGE_SETTLE] = "settle",
};

enum change_kind change_kind_named(const char *name) {
    enum change_kind kind = CHANGE_FOLLOW;
    while (kind < CHANGE_SETTLE && strcmp(kind_names[kind], name) != 0) {
        kind++;
    }
    return kind;
}

static void on_outcome(void *context, enum reply_status status, int64_t outcome) {
    struct waiter waiter = *(struct waiter *)context;
    free(context);
    struct change_result result = {
        .outcome = (enum change_outcome)(outcome & OUTCOME_BITS),
        .retry_ms = outcome / RETRY_MS_UNIT,
        .is_following = outcome & BIT_FOLLOWING,
        .is_mutual = outcome & BIT_MUTUAL,
        .is_requested = outcome & BIT_REQUESTED,
    };
    if (status != REPLY_OK || result.outcome >= OUTCOME_STORE_FAILED) {
        enum reply_status in_script = outcome == OUTCOME_STORE_FULL ? REPLY_FULL : REPLY_ERROR;
        result = (struct change_result){OUTCOME_STORE_FAILED, status ? status : in_script};
    }
    waiter.done(waiter.context, &result);
}

static void add_word(buffer *line, const char *word) {
    buffer_add(line, word, strlen(word) + 1);
}

// For pair.read() of lib/pair.lua.
static void write_line(buffer *line, const struct change *change) {
    line->length = 0;
    add_word(line, change->is_request ? "request" : kind_names[change->kind]);
    add_word(line, change->actor);
    add_word(line, change->target);
    add_word(line, change->is_import ? "i" : change->is_by_backend ? "b" : "");
    if (change->is_import) {
        buffer_add_int(line, MAX_OF(change->at, 0));
        add_word(line, "");
        return;
    }
    // "ACTOR r ORIGIN TARGET", which is cheaper to put together here than in Lua.
    buffer_add_text(line, change->actor);
    buffer_add_text(line, " r ");
    buffer_add_int(line, (int64_t)change->origin);
    buffer_add_text(line, " ");
    add_word(line, change->target);
}

void graph_change(graph *graph, const struct change *change, change_callback done, void *context) {
    struct waiter *waiter = memory_resize(NULL, sizeof *waiter);
    *waiter = (struct waiter){done, context};
    write_line(&graph->line, change);
    if (store_is_cluster(graph->app->store)) {
        steps_run(graph->app, graph->limits, change, &graph->line, on_outcome, waiter);
        return;
    }
    bool is_heavy = change->kind == CHANGE_BLOCK || change->kind == CHANGE_SETTLE;
    wave_add(graph->wave, &(struct wave_write){
                              .line = graph->line.data,
                              .length = graph->line.length,
                              .weight = is_heavy ? HEAVY_WEIGHT : 1,
                              .is_overlapping = change->is_overlapping,
                              .done = on_outcome,
                              .context = waiter,
                          });
}

struct settling {
    size_t running;
    bool has_failed;
    void (*done)(void *context, bool succeeded);
    void *context;
};

static void on_settled(void *context, const struct change_result *result) {
    struct settling *settling = context;
    settling->has_failed |= result->outcome == OUTCOME_STORE_FAILED;
    if (--settling->running == 0) {
        settling->done(settling->context, !settling->has_failed);
        free(settling);
    }
}

void graph_settle(graph *graph, const struct journal_entry *pairs, size_t count, bool is_import,
                  void (*done)(void *context, bool succeeded), void *context) {
    struct settling *settling = memory_new(sizeof *settling);
    *settling = (struct settling){count, false, done, context};
    for (size_t i = 0; i < count; i++) {
        struct change change = {CHANGE_SETTLE, pairs[i].id, pairs[i].detail, is_import};
        graph_change(graph, &change, on_settled, settling);
    }
}

static void end_work(void *work, bool succeeded) {
    journal_work_end(work, succeeded);
}

static void settle_pairs(void *graph, const struct journal_entry *entries, size_t count,
                         journal_work *work) {
    graph_settle(graph, entries, count, false, end_work, work);
}

static void settle_imports(void *graph, const struct journal_entry *entries, size_t count,
                           journal_work *work) {
    graph_settle(graph, entries, count, true, end_work, work);
}

static const struct journal_kind pair_kind = {"pair", SETTLE_GRACE_MS, true, settle_pairs};
static const struct journal_kind import_kind = {"import", SETTLE_GRACE_MS, true, settle_imports};

graph *graph_new(app *app) {
    graph *graph = memory_new(sizeof *graph);
    graph->app = app;
    snprintf(graph->limits, sizeof graph->limits, "%" PRId64 " %" PRId64,
             app->options->follows_per_day, app->options->max_following);
    graph->wave = wave_new(app->loop, app->store, "graph/change", graph->limits);
    journal_register(app->journal, &pair_kind, graph);
    journal_register(app->journal, &import_kind, graph);
    return graph;
}

void graph_free(graph *graph) {
    if (graph) {
        wave_free(graph->wave);
        buffer_free(&graph->line);
        free(graph);
    }
}
