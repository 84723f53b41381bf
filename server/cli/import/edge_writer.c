#include "edge_writer.h"

#include <stdlib.h>

#include "../bulk/await.h"
#include "../bulk/scratch.h"
#include "fanwire/arena.h"
#include "fanwire/id.h"
#include "roster.h"

#define EDGES_IN_FLIGHT 4000

struct edge_writer {
    app *app;
    const struct relation *relation;
    struct report *report;
    roster *roster;
    scratch_set *imagined; // the edges that a dry run would have made

    arena arena;
    struct edge edges[EDGES_IN_FLIGHT];
    size_t count;
    // Of the edges that have no problem.
    const char *ids[2 * EDGES_IN_FLIGHT];
    struct change changes[EDGES_IN_FLIGHT];
    struct change_result results[EDGES_IN_FLIGHT];
    size_t change_count;
};

edge_writer *edge_writer_new(app *app, const struct relation *relation, struct report *report) {
    edge_writer *writer = memory_new(sizeof *writer);
    writer->app = app;
    writer->relation = relation;
    writer->report = report;
    writer->roster = roster_new(app, report);
    writer->imagined = writer->roster && app->options->dry_run ? scratch_set_new() : NULL;
    if (!writer->roster || (app->options->dry_run && !writer->imagined)) {
        edge_writer_free(writer);
        return NULL;
    }
    return writer;
}

void edge_writer_free(edge_writer *writer) {
    if (writer) {
        roster_free(writer->roster);
        scratch_set_free(writer->imagined);
        arena_free(&writer->arena);
        free(writer);
    }
}

static void object(edge_writer *writer, struct edge *edge, const char *id, const char *objection) {
    if (objection && !edge->problem) {
        char *problem = text_format("%s %s", id, objection);
        edge->problem = arena_text(&writer->arena, problem);
        free(problem);
    }
}

static void gather_changes(edge_writer *writer) {
    writer->change_count = 0;
    for (const struct edge *edge = writer->edges; edge < writer->edges + writer->count; edge++) {
        if (!edge->problem) {
            writer->ids[2 * writer->change_count] = edge->actor;
            writer->ids[2 * writer->change_count + 1] = edge->target;
            writer->changes[writer->change_count++] = (struct change){
                writer->relation->change, edge->actor,    edge->target,
                .is_import = true,        .at = edge->at, .is_request = edge->is_request};
        }
    }
}

// A row that is rejected for one of its users must not create the other.
static bool admit_users(edge_writer *writer) {
    gather_changes(writer);
    if (!roster_look_up(writer->roster, writer->ids, 2 * writer->change_count)) {
        return false;
    }
    for (struct edge *edge = writer->edges; edge < writer->edges + writer->count; edge++) {
        if (!edge->problem) {
            object(writer, edge, edge->actor, roster_objection(writer->roster, edge->actor));
            object(writer, edge, edge->target, roster_objection(writer->roster, edge->target));
        }
    }
    gather_changes(writer);
    return roster_admit(writer->roster, writer->ids, 2 * writer->change_count);
}

// What graph_change would answer, going by the state of the side that decides.
static void take_state(void *context, size_t index, const reply *answer) {
    edge_writer *writer = context;
    const struct change *change = &writer->changes[index];
    const char *state = reply_text(answer) ? reply_text(answer) : "";
    enum change_outcome *outcome = &writer->results[index].outcome;
    if (change->kind == CHANGE_FOLLOW && strchr(state, 'b')) {
        *outcome = OUTCOME_BLOCKED;
    } else if (strchr(state, 'h') || (change->is_request && strchr(state, 'r'))) {
        *outcome = OUTCOME_UNCHANGED;
    } else {
        bool is_new = scratch_set_add(writer->imagined, change->actor, change->target);
        *outcome = is_new ? OUTCOME_CHANGED : OUTCOME_UNCHANGED;
    }
}

static bool imagine_changes(edge_writer *writer) {
    batch *batch = batch_new(writer->app->store, "import/edge_state");
    bool is_kept_by_target = writer->relation->is_kept_by_target;
    for (size_t i = 0; i < writer->change_count; i++) {
        const struct change *change = &writer->changes[i];
        batch_item(batch, is_kept_by_target ? change->target : change->actor);
        batch_arg(batch, is_kept_by_target ? change->actor : change->target);
        batch_arg(batch, writer->relation->key_name);
    }
    return await_batch(writer->app, batch, take_state, writer);
}

static void report_edge(struct report *report, const struct edge *edge,
                        enum change_outcome outcome) {
    if (outcome == OUTCOME_CHANGED || outcome == OUTCOME_UNCHANGED) {
        report_row(report, outcome == OUTCOME_CHANGED ? FATE_IMPORTED : FATE_PRESENT);
    } else if (outcome == OUTCOME_BLOCKED) {
        report_reject(report, edge->origin, "there is a block between %s and %s", edge->actor,
                      edge->target);
    } else {
        report_reject(report, edge->origin, "%s is deleted",
                      outcome == OUTCOME_UNKNOWN_ACTOR ? edge->actor : edge->target);
    }
}

bool edge_writer_flush(edge_writer *writer) {
    bool succeeded = admit_users(writer) &&
                     (writer->imagined ? imagine_changes(writer)
                                       : await_changes(writer->app, writer->changes,
                                                       writer->change_count, writer->results));
    const struct change_result *result = writer->results;
    for (size_t i = 0; succeeded && i < writer->count; i++) {
        const struct edge *edge = &writer->edges[i];
        if (edge->problem) {
            report_reject(writer->report, edge->origin, "%s", edge->problem);
        } else {
            report_edge(writer->report, edge, result++->outcome);
        }
    }
    writer->count = 0;
    arena_free(&writer->arena);
    return succeeded;
}

bool edge_writer_add(edge_writer *writer, const struct edge *edge) {
    arena *arena = &writer->arena;
    struct edge *copy = &writer->edges[writer->count++];
    *copy = *edge;
    copy->origin.key = edge->origin.key ? arena_text(arena, edge->origin.key) : NULL;
    if (edge->problem) {
        copy->problem = arena_text(arena, edge->problem);
    } else {
        copy->actor = arena_text(arena, edge->actor);
        copy->target = arena_text(arena, edge->target);
        object(writer, copy, edge->actor,
               id_kind_of(edge->actor) != ID_USER       ? "is not a person"
               : strcmp(edge->actor, edge->target) == 0 ? "is on both sides"
                                                        : NULL);
    }
    return writer->count < EDGES_IN_FLIGHT || edge_writer_flush(writer);
}
