#include "steps.h"

#include <stdlib.h>

#include "fanwire/arena.h"
#include "fanwire/memory.h"

enum side { SIDE_MIRROR, SIDE_OWNER };
enum step { STEP_ADMIT, STEP_DECIDE, STEP_CONCLUDE, STEP_ANSWER };

struct run {
    app *app;
    arena arena;
    const char *limits;
    const char *line;
    size_t line_length;
    const char *ids[2];
    int64_t stamps[2]; // of the journal entry that each side has written
    bool is_import;
    enum step step;
    enum side side;
    int64_t outcome;
    void (*done)(void *context, enum reply_status status, int64_t outcome);
    void *context;
};

static void take_step(struct run *run, const char *view);

static void end(struct run *run, enum reply_status status) {
    for (enum side side = SIDE_MIRROR; status == REPLY_OK && side <= SIDE_OWNER; side++) {
        if (run->stamps[side]) {
            struct journal_entry entry = {run->ids[side], run->ids[!side], run->stamps[side]};
            journal_finish(run->app->journal, run->is_import ? "import" : "pair", &entry);
        }
    }
    run->done(run->context, status, run->outcome);
    arena_free(&run->arena);
    free(run);
}

static void on_step(void *context, const reply *reply) {
    struct run *run = context;
    if (reply_failed(reply)) {
        // Once the change is decided, the journal will finish it.
        enum reply_status status = run->step > STEP_DECIDE ? REPLY_UNKNOWN : reply_status(reply);
        end(run, run->step == STEP_ADMIT && status == REPLY_UNKNOWN ? REPLY_UNAVAILABLE : status);
        return;
    }
    const char *view = reply_text(reply_at(reply, 1));
    int64_t stamp = reply_int(reply_at(reply, 2));
    run->outcome = reply_int(reply_at(reply, 0));
    run->stamps[run->side] = stamp ? stamp : run->stamps[run->side];
    if (run->step == STEP_ADMIT ? !reply_is_nil(reply_at(reply, 0)) : !view) {
        end(run, REPLY_OK);
        return;
    }
    run->step = MIN_OF(run->step + 1, STEP_ANSWER);
    run->side = !run->side;
    take_step(run, view);
}

static void take_step(struct run *run, const char *view) {
    static const char *const names[] = {"admit", "decide", "conclude", "answer"};
    redis_call *call = store_account_script(run->app->store, "graph/step", run->ids[run->side]);
    redis_arg(call, run->limits);
    redis_arg_bytes(call, run->line, run->line_length);
    redis_arg(call, names[run->step]);
    redis_arg_int(call, run->side == SIDE_OWNER);
    redis_arg(call, view ? view : "");
    redis_arg_int(call, run->outcome);
    redis_send(call, on_step, run);
}

void steps_run(app *app, const char *limits, const struct change *change, const buffer *line,
               void (*done)(void *context, enum reply_status status, int64_t outcome),
               void *context) {
    enum change_kind kind = change->kind;
    bool target_owns = kind == CHANGE_FOLLOW || kind == CHANGE_UNFOLLOW;
    bool is_admitted = target_owns || kind == CHANGE_BLOCK || kind == CHANGE_MUTE;
    struct run *run = memory_new(sizeof *run);
    *run = (struct run){
        .app = app,
        .limits = limits,
        .is_import = change->is_import,
        .step = is_admitted ? STEP_ADMIT : STEP_DECIDE,
        .side = is_admitted ? SIDE_MIRROR : SIDE_OWNER,
        .done = done,
        .context = context,
    };
    run->line = arena_copy(&run->arena, line->data, line->length);
    run->line_length = line->length;
    run->ids[SIDE_OWNER] = arena_text(&run->arena, target_owns ? change->target : change->actor);
    run->ids[SIDE_MIRROR] = arena_text(&run->arena, target_owns ? change->actor : change->target);
    take_step(run, NULL);
}
