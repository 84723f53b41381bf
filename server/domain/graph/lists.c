// The methods that page through one sorted set of an account.
#include "fanwire/hub.h"
#include "fanwire/page_cache.h"
#include "fanwire/people.h"
#include "fanwire/profiles.h"
#include "parts.h"

struct listing {
    const char *set;
    const list_query *query;
    struct page_key key;
    uint64_t ticket; // 0 if the page is not to be cached
};

const char *viewer_of(const request *request) {
    return request->actor ? request->actor : "";
}

bool reading_failed(request *request, const reply *reply, const char *subject) {
    if (request_store_failed(request, reply)) {
        return true;
    }
    const char *refusal = reply_text(reply);
    if (!refusal) {
        return false;
    }
    if (strcmp(refusal, "blocked") == 0) {
        request_fail(request, ERROR_BLOCKED, "%s has blocked you", subject);
    } else if (strcmp(refusal, "private") == 0) {
        request_fail(request, ERROR_PRIVATE, "%s is private, and shows this only to its fans",
                     subject);
    } else {
        request_fail_unknown(request, subject);
    }
    return true;
}

static void keep_page(request *request) {
    const struct listing *listing = request->state;
    page_cache_put(request->app->page_cache, &listing->key, listing->ticket, &request->result);
}

static void on_page(void *context, const reply *reply) {
    request *request = context;
    const struct listing *listing = request->state;
    if (reading_failed(request, reply, listing->key.id)) {
        return;
    }
    struct people_page *page = people_page_read(request, reply);
    bool is_open_to_all = reply_int(reply_at(reply, 3));
    page->on_result = listing->ticket && is_open_to_all ? keep_page : NULL;
    people_answer(request, listing->query, page);
}

redis_call *list_script(request *request, const char *id, const char *set,
                        const list_query *query) {
    redis_call *call = store_account_script(request->app->store, "graph/list", id);
    redis_arg(call, id);
    redis_arg(call, set);
    redis_arg(call, viewer_of(request));
    list_query_add(query, call);
    return call;
}

static void read_page(request *request) {
    const struct listing *listing = request->state;
    redis_send(list_script(request, listing->key.id, listing->set, listing->query), on_page,
               request);
}

static const buffer *cached_page(request *request) {
    struct listing *listing = request->state;
    listing->key.profiles_generation = profiles_generation(request->app->profiles);
    const buffer *page = page_cache_get(request->app->page_cache, &listing->key);
    return page && page->length <= request->room ? page : NULL;
}

static void read_first_page(request *request) {
    struct listing *listing = request->state;
    listing->ticket = page_cache_ticket(request->app->page_cache, listing->key.id);
    read_page(request);
}

static void on_caught_up(void *context, bool is_caught_up) {
    request *request = context;
    const buffer *page = cached_page(request);
    if (!page || !is_caught_up) {
        read_first_page(request);
        return;
    }
    request->app->stats->counters.page_cache_hits++;
    buffer_add(&request->result, page->data, page->length);
    request_finish(request);
}

// Returns NULL if the request has failed.
static const list_query *begin(request *request, const char *id, const char *set,
                               const char *scope) {
    const list_query *query = list_query_read(request, scope);
    if (query) {
        struct listing *listing = arena_alloc(&request->arena, sizeof *listing);
        *listing = (struct listing){
            set, query, {id, request->method, query->limit, query->is_oldest_first}};
        request->state = listing;
    }
    return query;
}

void handle_list(request *request) {
    const char *method = request->method->name;
    const char *set = strcmp(method, "following") == 0 ? "follow"
                      : strcmp(method, "mutuals") == 0 ? "mutual"
                                                       : "fans";
    const char *id = request_user(request, "user");
    const list_query *query = id ? begin(request, id, set, id) : NULL;
    if (!query) {
        return;
    }
    if (query->after_member || query->offset > 0) {
        read_page(request);
    } else if (cached_page(request)) {
        hub_catch_up(request->app->hub, on_caught_up, request);
    } else {
        read_first_page(request);
    }
}

void handle_own_list(request *request) {
    const char *set = request->method->name;
    if (strcmp(set, "requests") == 0 && request_flag(request, "sent")) {
        set = "sent";
    }
    if (begin(request, request->actor, set, set)) {
        read_page(request);
    }
}
