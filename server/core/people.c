#include "fanwire/people.h"

#include "fanwire/profiles.h"

#define TYPICAL_ITEM_SIZE 130

struct answer {
    request *request;
    const list_query *query;
    struct people_page page;
};

struct people_page *people_page_read(request *request, const reply *page) {
    arena *arena = &request->arena;
    const reply *entries = reply_at(page, 2);
    struct people_page *people = arena_alloc(arena, sizeof *people);
    people->total = reply_int(reply_at(page, 0));
    people->has_more = reply_int(reply_at(page, 1));
    people->count = reply_count(entries) / 2;
    people->ids = arena_alloc(arena, people->count * sizeof *people->ids);
    people->scores = arena_alloc(arena, people->count * sizeof *people->scores);
    for (size_t i = 0; i < people->count; i++) {
        const reply *id = reply_at(entries, 2 * i);
        people->ids[i] = arena_copy(arena, reply_text(id), reply_length(id));
        people->scores[i] = reply_int(reply_at(entries, 2 * i + 1));
    }
    return people;
}

static void on_profiles(void *context, const struct profile *const *profiles) {
    const struct answer *answer = context;
    const struct people_page *page = &answer->page;
    request *request = answer->request;
    buffer *out = &request->result;
    if (!profiles) {
        request_fail_store(request, REPLY_UNAVAILABLE);
        return;
    }
    buffer_reserve(out, page->count * TYPICAL_ITEM_SIZE);
    list_begin(request);
    bool is_whole = true;
    size_t shown = 0;
    for (; shown < page->count; shown++) {
        const struct profile *profile = profiles[shown];
        is_whole &= profile->exists && !profile->is_provisional;
        if (profile->is_deleted) {
            continue;
        }
        if (!list_next_item(request)) {
            break;
        }
        buffer_add_text(out, "{\"user\":");
        buffer_add(out, profile->json, profile->length);
        buffer_add_text(out, ",\"at\":");
        buffer_add_int(out, page->scores[shown]);
        buffer_add_text(out, "}");
    }
    if (shown == page->count && page->resume_id) {
        list_end(request, answer->query, page->total, page->resume_id, page->resume_score);
    } else if (shown > 0 && (shown < page->count || page->has_more)) {
        list_end(request, answer->query, page->total, page->ids[shown - 1],
                 page->scores[shown - 1]);
    } else {
        list_end(request, answer->query, page->total, NULL, 0);
    }
    buffer_add_text(out, "}");
    if (page->on_result && is_whole && shown == page->count) {
        page->on_result(request);
    }
    request_finish(request);
}

void people_answer(request *request, const list_query *query, const struct people_page *page) {
    struct answer *answer = arena_alloc(&request->arena, sizeof *answer);
    *answer = (struct answer){request, query, *page};
    profiles_fetch(request->app->profiles, page->ids, page->count, on_profiles, answer);
}
