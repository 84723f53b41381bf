// user and users.
#include <stdlib.h>

#include "accounts.h"
#include "fanwire/people.h"
#include "fanwire/profiles.h"
#include "fanwire/shares.h"
#include "fields.h"
#include "profile_row.h"

struct wanted_user {
    const char *id;
    const char *handle; // if asked for by username
};

struct search {
    const list_query *query;
    const struct people_page *page; // whose ids are entries of the username index
    const char **ids;
};

static struct wanted_user *want_user(request *request, const char *id) {
    struct wanted_user *wanted = arena_alloc(&request->arena, sizeof *wanted);
    wanted->id = id;
    request->state = wanted;
    return wanted;
}

static void fail_unknown(request *request) {
    const struct wanted_user *wanted = request->state;
    if (wanted->handle && request->role == ROLE_SHARE) {
        // A token on a public page must not tell which usernames exist.
        shares_refuse(request);
    } else if (wanted->handle) {
        request_fail(request, ERROR_UNKNOWN_USER, "no user has that username");
    } else {
        request_fail_unknown(request, wanted->id);
    }
}

static void on_user(void *context, const reply *result) {
    request *request = context;
    const struct wanted_user *wanted = request->state;
    if (request_store_failed(request, result)) {
        return;
    }
    const reply *row = reply_at(result, 0);
    if (!profile_row_has(row, ROW_STATE, "live") ||
        (wanted->handle && !profile_row_has(row, ROW_HANDLE, wanted->handle))) {
        fail_unknown(request);
        return;
    }
    buffer *out = &request->result;
    profile_row_write(out, wanted->id, row);
    buffer_add_text(out, ",\"surname\":");
    buffer_add_json_text(out, reply_text(reply_at(row, ROW_SURNAME)));
    buffer_printf(
        out, ",\"private\":%s,\"created\":%lld,\"fans\":%lld,\"following\":%lld,\"mutuals\":%lld",
        profile_row_has(row, ROW_PRIVATE, "1") ? "true" : "false",
        (long long)reply_int(reply_at(row, ROW_CREATED)), (long long)reply_int(reply_at(result, 1)),
        (long long)reply_int(reply_at(result, 2)), (long long)reply_int(reply_at(result, 3)));
    if (request->role == ROLE_BACKEND && profile_row_has(row, ROW_SUSPENDED, "1")) {
        buffer_add_text(out, ",\"suspended\":true");
    }
    buffer_add_text(out, "}");
    request_finish(request);
}

static void read_user(request *request) {
    const struct wanted_user *wanted = request->state;
    redis_call *call = store_account_script(request->app->store, "accounts/user", wanted->id);
    redis_arg(call, wanted->id);
    redis_arg_int(call, request->app->options->profile_url != NULL);
    redis_send(call, on_user, request);
}

void answer_with_user(request *request, const char *id) {
    want_user(request, id);
    read_user(request);
}

static void on_discovered(void *request, bool was_answered) {
    if (was_answered) {
        read_user(request);
    } else {
        request_fail(request, ERROR_BACKEND_UNAVAILABLE,
                     "the app's backend did not say whether that user exists");
    }
}

static void on_fetched(void *context, const struct profile *const *profiles) {
    request *request = context;
    const struct wanted_user *wanted = request->state;
    if (profiles && !profiles[0]->exists && request->role != ROLE_SHARE) {
        profiles_discover(request->app->profiles, &wanted->id, 1, on_discovered, request);
    } else {
        read_user(request);
    }
}

static void fetch_user(request *request) {
    const struct wanted_user *wanted = request->state;
    if (request->app->options->profile_url) {
        profiles_fetch(request->app->profiles, &wanted->id, 1, on_fetched, request);
    } else {
        read_user(request);
    }
}

static void on_owner(void *context, const reply *owner) {
    request *request = context;
    struct wanted_user *wanted = request->state;
    if (request_store_failed(request, owner)) {
        return;
    }
    if (!reply_text(owner)) {
        fail_unknown(request);
        return;
    }
    wanted->id = arena_text(&request->arena, reply_text(owner));
    shares_guard(request, &wanted->id, 1, fetch_user);
}

static const char *fold(request *request, const char *text) {
    char *folded = text_folded(text);
    const char *copy = arena_text(&request->arena, folded);
    free(folded);
    return copy;
}

void handle_user(request *request) {
    const char *username = request_text(request, "username");
    if (username && request_has(request, "user")) {
        request_fail(request, ERROR_INVALID_PARAMS, "give user or username, not both");
    } else if (username) {
        struct wanted_user *wanted = want_user(request, NULL);
        wanted->handle = fold(request, username);
        redis_call *call = store_area_script(request->app->store, "accounts/owner", "site");
        redis_arg(call, wanted->handle);
        redis_send(call, on_owner, request);
    } else {
        const char *id = request_user(request, "user");
        if (id) {
            shares_guard(request, &want_user(request, id)->id, 1, fetch_user);
        }
    }
}

static void on_directory_page(void *context, const reply *page) {
    request *request = context;
    if (!request_store_failed(request, page)) {
        people_answer(request, request->state, people_page_read(request, page));
    }
}

// Unlike other lists of people, this one's cursor is a place among handles, not ids.
static void answer_search(void *context, const struct profile *const *profiles) {
    request *request = context;
    const struct search *search = request->state;
    const struct people_page *page = search->page;
    if (!profiles) {
        request_fail_store(request, REPLY_UNAVAILABLE);
        return;
    }
    list_begin(request);
    size_t index = 0;
    for (; index < page->count && (!profiles[index]->exists || list_next_item(request)); index++) {
        if (profiles[index]->exists) {
            buffer_printf(&request->result, "{\"user\":%s,\"at\":%lld}", profiles[index]->json,
                          (long long)page->scores[index]);
        }
    }
    bool has_more = index > 0 && (index < page->count || page->has_more);
    list_end(request, search->query, page->total, has_more ? page->ids[index - 1] : NULL, 0);
    buffer_add_text(&request->result, "}");
    request_finish(request);
}

static void on_search_page(void *context, const reply *page) {
    request *request = context;
    if (request_store_failed(request, page)) {
        return;
    }
    struct search *search = arena_alloc(&request->arena, sizeof *search);
    *search = (struct search){request->state, people_page_read(request, page)};
    size_t count = search->page->count;
    search->ids = (const char **)arena_alloc(&request->arena, (count + 1) * sizeof *search->ids);
    for (size_t index = 0; index < count; index++) {
        const char *entry = search->page->ids[index];
        const char *tab = strchr(entry, '\t');
        search->ids[index] = tab ? tab + 1 : entry;
    }
    request->state = search;
    profiles_fetch(request->app->profiles, search->ids, count, answer_search, request);
}

bool users_may_browse(request *request) {
    if (request->role == ROLE_BACKEND || !accounts_has_app_login(request->app->options)) {
        return true;
    }
    request_fail(request, ERROR_FORBIDDEN,
                 "where the app has its own login, only its backend may call %s",
                 request->method->name);
    return false;
}

void handle_users(request *request) {
    if (!users_may_browse(request)) {
        return;
    }
    const char *prefix = fold(request, request_has(request, "q") ? request_text(request, "q") : "");
    list_query *query = list_query_read(request, prefix);
    if (!query) {
        return;
    }
    request->state = query;
    redis_call *call = store_area_script(
        request->app->store, *prefix ? "accounts/search" : "accounts/directory", "site");
    if (*prefix) {
        redis_arg(call, prefix);
    }
    list_query_add(query, call);
    redis_send(call, *prefix ? on_search_page : on_directory_page, request);
}
