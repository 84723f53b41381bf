// The methods that read and write stored events.
#include <inttypes.h>

#include "fanwire/batch.h"
#include "fanwire/event.h"
#include "fanwire/list.h"
#include "methods.h"

struct listing {
    const list_query *query;
    struct event_page page;
    int64_t total;
    bool has_more;
    int64_t read_seq;
    int64_t unread;
};

static void on_profiles(void *context, const struct profile *const *profiles) {
    request *request = context;
    struct listing *listing = request->state;
    buffer *out = &request->result;
    if (!profiles) {
        request_fail_store(request, REPLY_UNAVAILABLE);
        return;
    }
    list_begin(request);
    size_t shown = 0;
    for (; shown < listing->page.count; shown++) {
        const struct event *event = &listing->page.events[shown];
        const struct profile *user = event->user ? *profiles++ : NULL;
        if (user && user->is_deleted) {
            listing->total--;
            listing->unread -= event->seq > listing->read_seq;
            continue;
        }
        if (!list_next_item(request)) {
            break;
        }
        buffer_printf(out, "{\"type\":\"%s\",", event->name);
        event_write_fields(out, event, user);
        buffer_add_text(out, "}");
    }
    // A seq is unique, so the cursor needs no member of its own.
    bool has_next = shown > 0 && (listing->has_more || shown < listing->page.count);
    list_end(request, listing->query, listing->total, has_next ? "-" : NULL,
             has_next ? listing->page.events[shown - 1].seq : 0);
    buffer_printf(out, ",\"unread\":%" PRId64 ",\"read_seq\":%" PRId64, listing->unread,
                  listing->read_seq);
    request_finish_text(request, "}");
}

static void on_page(void *context, const reply *reply) {
    request *request = context;
    struct listing *listing = request->state;
    if (request_store_failed(request, reply)) {
        return;
    }
    listing->total = reply_int(reply_at(reply, 0));
    listing->has_more = reply_int(reply_at(reply, 1));
    listing->page = event_page_read(&request->arena, reply_at(reply, 2));
    listing->read_seq = reply_int(reply_at(reply, 3));
    listing->unread = reply_int(reply_at(reply, 4));
    profiles_fetch(request->app->profiles, listing->page.ids, listing->page.id_count, on_profiles,
                   request);
}

void handle_inbox(request *request) {
    const list_query *query = list_query_read(request, request->actor);
    if (!query) {
        return;
    }
    struct listing *listing = arena_alloc(&request->arena, sizeof *listing);
    listing->query = query;
    request->state = listing;
    redis_call *call = store_account_script(request->app->store, "inbox/list", request->actor);
    redis_arg(call, request->actor);
    list_query_add(query, call);
    redis_send(call, on_page, request);
}

static void on_marked(void *context, const reply *reply) {
    request *request = context;
    if (!request_store_failed(request, reply)) {
        buffer_printf(&request->result, "{\"unread\":%" PRId64 "}", reply_int(reply));
        request_finish(request);
    }
}

void handle_mark_read(request *request) {
    redis_call *call = store_account_script(request->app->store, "inbox/mark_read", request->actor);
    redis_arg(call, request->actor);
    redis_arg_int(call, request_int(request, "seq", 0));
    redis_send(call, on_marked, request);
}

static void on_notified(void *context, const batch *batch, const reply *failure) {
    request *request = context;
    int64_t sent = 0;
    for (size_t i = 0; i < batch_count(batch); i++) {
        sent += reply_int(batch_result(batch, i));
    }
    if (sent > 0) {
        request_mark_written(request);
    }
    if (!request_store_failed(request, failure)) {
        buffer_printf(&request->result, "{\"sent\":%" PRId64 "}", sent);
        request_finish(request);
    }
}

static bool is_repeat(struct text_list list, size_t index) {
    for (size_t i = 0; i < index; i++) {
        if (strcmp(list.items[i], list.items[index]) == 0) {
            return true;
        }
    }
    return false;
}

void handle_notify(request *request) {
    struct text_list users = request_list(request, "users");
    batch *batch = batch_new(request->app->store, "inbox/notify");
    batch_arg(batch, request_text(request, "data"));
    batch_arg(batch, request_has(request, "key") ? request_text(request, "key") : "");
    for (size_t i = 0; i < users.count; i++) {
        if (!is_repeat(users, i)) {
            batch_item(batch, users.items[i]);
        }
    }
    batch_run(batch, request->app->loop, on_notified, request);
}
