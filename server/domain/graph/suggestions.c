// `suggestions`: whom the people that you followed last have followed last. The work is the same
// for every user, so `followed_by` counts within that sample.
#include <stdlib.h>

#include "fanwire/batch.h"
#include "fanwire/id.h"
#include "fanwire/list.h"
#include "fanwire/map.h"
#include "fanwire/profiles.h"
#include "fanwire/relation.h"
#include "parts.h"

#define FRIENDS 50
#define FOLLOWS_OF_EACH 100
#define CANDIDATES_MAX 500
#define DEFAULT_LIMIT 10
// Makes up for those who turn out to be deleted or suspended.
#define SPARE 10
#define UNSUITABLE                                                                                 \
    (RELATION_FOLLOWING | RELATION_REQUESTED | RELATION_BLOCKED | RELATION_MUTED |                 \
     RELATION_BLOCKED_BY)

struct candidate {
    const char *id;
    int64_t followed_by;
};

struct search {
    struct candidate *candidates;
    size_t count;
    const char **ids;
    size_t limit;
};

static void on_profiles(void *context, const struct profile *const *profiles) {
    request *request = context;
    const struct search *search = request->state;
    if (!profiles) {
        request_fail_store(request, REPLY_UNAVAILABLE);
        return;
    }
    list_begin(request);
    for (size_t i = 0, shown = 0; i < search->count && shown < search->limit; i++) {
        if (profiles[i]->exists && !profiles[i]->is_suspended && list_next_item(request)) {
            buffer_add_text(&request->result, "{\"user\":");
            buffer_add(&request->result, profiles[i]->json, profiles[i]->length);
            buffer_add_text(&request->result, ",\"followed_by\":");
            buffer_add_int(&request->result, search->candidates[i].followed_by);
            buffer_add_text(&request->result, "}");
            shown++;
        }
    }
    request_finish_text(request, "]}");
}

static void on_relations(void *context, const reply *reply) {
    request *request = context;
    struct search *search = request->state;
    if (reading_failed(request, reply, request->actor)) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < search->count && kept < search->limit + SPARE; i++) {
        if (!(reply_int(reply_at(reply, i)) & UNSUITABLE)) {
            search->ids[kept] = search->ids[i];
            search->candidates[kept++] = search->candidates[i];
        }
    }
    search->count = kept;
    profiles_fetch(request->app->profiles, search->ids, kept, on_profiles, request);
}

static int most_followed_first(const void *left, const void *right) {
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->followed_by != b->followed_by ? (int)(b->followed_by - a->followed_by)
                                            : strcmp(a->id, b->id);
}

static void tally(request *request, const batch *follows) {
    struct search *search = request->state;
    search->candidates = arena_alloc(&request->arena, batch_count(follows) * FOLLOWS_OF_EACH *
                                                          sizeof *search->candidates);
    map seen = {0};
    for (size_t i = 0; i < batch_count(follows); i++) {
        char *rest = arena_text(&request->arena, reply_text(batch_result(follows, i)));
        for (const char *id = strsep(&rest, " "); id && *id; id = strsep(&rest, " ")) {
            struct candidate *candidate = map_get(&seen, id);
            if (candidate) {
                candidate->followed_by++;
            } else if (id_kind_of(id) == ID_USER && strcmp(id, request->actor) != 0) {
                search->candidates[search->count] = (struct candidate){id, 1};
                map_put(&seen, id, &search->candidates[search->count++]);
            }
        }
    }
    map_clear(&seen, NULL);
    qsort(search->candidates, search->count, sizeof *search->candidates, most_followed_first);
}

static void on_their_follows(void *context, const batch *follows, const reply *failure) {
    request *request = context;
    struct search *search = request->state;
    if (request_store_failed(request, failure)) {
        return;
    }
    tally(request, follows);
    search->count = MIN_OF(search->count, CANDIDATES_MAX);
    search->ids = arena_alloc(&request->arena, search->count * sizeof *search->ids);
    for (size_t i = 0; i < search->count; i++) {
        search->ids[i] = search->candidates[i].id;
    }
    struct relation_query query = {request->actor, request->actor, {search->ids, search->count}};
    relations_read_bits(request->app, &query, on_relations, request);
}

// `ids` is a line of them.
static void read_latest_follows(request *request, const char *ids, int64_t count,
                                batch_callback done) {
    batch *batch = batch_new(request->app->store, "graph/latest_follows");
    batch_arg(batch, request->actor);
    batch_arg_int(batch, count);
    char *rest = arena_text(&request->arena, ids);
    for (const char *id = strsep(&rest, " "); id && *id; id = strsep(&rest, " ")) {
        batch_item(batch, id);
    }
    batch_run(batch, request->app->loop, done, request);
}

static void on_friends(void *request, const batch *batch, const reply *failure) {
    if (!request_store_failed(request, failure)) {
        const char *friends = reply_text(batch_result(batch, 0));
        read_latest_follows(request, friends, FOLLOWS_OF_EACH, on_their_follows);
    }
}

void handle_suggestions(request *request) {
    struct search *search = arena_alloc(&request->arena, sizeof *search);
    search->limit = (size_t)request_int(request, "limit", DEFAULT_LIMIT);
    request->state = search;
    read_latest_follows(request, request->actor, FRIENDS, on_friends);
}
