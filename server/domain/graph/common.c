// `common`: walks one account's follows in chunks, and asks which of them the other follows. The
// two may be in different slots, and no step holds Redis for long.
#include <stdio.h>

#include "fanwire/id.h"
#include "fanwire/people.h"
#include "parts.h"

#define CHUNK 500
// Covers the default follow limit twice over. Past it the page is short, with a cursor to go on.
#define CHUNKS_MAX 32

struct walk {
    const char *user;
    const char *with;
    const list_query *query;
    list_query position;
    const struct people_page *chunk;
    int64_t to_skip;
    unsigned chunks_read;
    struct people_page found;
};

static void read_chunk(request *request);

static void on_matches(void *context, const reply *reply) {
    request *request = context;
    struct walk *walk = request->state;
    const struct people_page *chunk = walk->chunk;
    struct people_page *found = &walk->found;
    if (reading_failed(request, reply, walk->with)) {
        return;
    }
    for (size_t i = 0; i < reply_count(reply) && !found->has_more; i++) {
        size_t place = (size_t)reply_int(reply_at(reply, i));
        if (walk->to_skip > 0) {
            walk->to_skip--;
        } else if ((int64_t)found->count == walk->query->limit) {
            found->has_more = true;
        } else {
            found->ids[found->count] = chunk->ids[place];
            found->scores[found->count++] = chunk->scores[place];
        }
    }
    if (!found->has_more && chunk->has_more) {
        walk->position.after_member = chunk->ids[chunk->count - 1];
        walk->position.after_score = chunk->scores[chunk->count - 1];
        if (++walk->chunks_read < CHUNKS_MAX) {
            read_chunk(request);
            return;
        }
        if (walk->to_skip > 0) {
            request_fail(request, ERROR_INVALID_PARAMS, "the offset is too deep; use cursors");
            return;
        }
        found->resume_id = walk->position.after_member;
        found->resume_score = walk->position.after_score;
    }
    people_answer(request, walk->query, found);
}

static void on_chunk(void *context, const reply *reply) {
    request *request = context;
    struct walk *walk = request->state;
    if (reading_failed(request, reply, walk->user)) {
        return;
    }
    walk->chunk = people_page_read(request, reply);
    redis_call *call =
        store_account_script(request->app->store, "graph/followed_among", walk->with);
    redis_arg(call, walk->with);
    redis_arg(call, viewer_of(request));
    for (size_t i = 0; i < walk->chunk->count; i++) {
        redis_arg(call, walk->chunk->ids[i]);
    }
    redis_send(call, on_matches, request);
}

static void read_chunk(request *request) {
    const struct walk *walk = request->state;
    redis_send(list_script(request, walk->user, "follow", &walk->position), on_chunk, request);
}

void handle_common(request *request) {
    const char *user = request_text(request, "user");
    const char *with = request_user(request, "with");
    if (!with) {
        return;
    }
    char scope[2 * ID_MAX + 2];
    snprintf(scope, sizeof scope, "%s %s", user, with);
    const list_query *query = list_query_read(request, scope);
    if (!query) {
        return;
    }
    arena *arena = &request->arena;
    struct walk *walk = arena_alloc(arena, sizeof *walk);
    *walk = (struct walk){user, with, query, *query, .to_skip = query->offset};
    walk->position.limit = CHUNK;
    walk->position.offset = 0;
    walk->found.total = -1;
    walk->found.ids = arena_alloc(arena, (size_t)query->limit * sizeof *walk->found.ids);
    walk->found.scores = arena_alloc(arena, (size_t)query->limit * sizeof *walk->found.scores);
    request->state = walk;
    read_chunk(request);
}
