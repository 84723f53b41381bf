#include "fanwire/relation.h"

#include <stdlib.h>

#include "fanwire/batch.h"
#include "parts.h"

struct reading {
    app *app;
    struct relation_query query;
    relations_callback done;
    void *context;
    unsigned bits[];
};

static void add_flag(buffer *out, const char *name, bool value) {
    buffer_add_text(out, name);
    buffer_add_text(out, value ? "true" : "false");
}

static void add_item(buffer *out, const char *id, unsigned bits, int64_t rank, bool is_own) {
    buffer_add_text(out, out->length ? ",{\"id\":\"" : "{\"id\":\"");
    buffer_add_text(out, id);
    add_flag(out, "\",\"is_following\":", bits & RELATION_FOLLOWING);
    add_flag(out, ",\"is_fan\":", bits & RELATION_FAN);
    add_flag(out, ",\"is_mutual\":", (bits & RELATION_FOLLOWING) && (bits & RELATION_FAN));
    buffer_add_text(out, ",\"fan_rank\":");
    if (rank > 0 && (bits & RELATION_FOLLOWING)) {
        buffer_add_int(out, rank);
    } else {
        buffer_add_text(out, "null");
    }
    if (is_own) {
        add_flag(out, ",\"is_requested\":", bits & RELATION_REQUESTED);
        add_flag(out, ",\"is_blocked\":", bits & RELATION_BLOCKED);
        add_flag(out, ",\"is_muted\":", bits & RELATION_MUTED);
    }
    buffer_add_text(out, "}");
}

static void on_ranks(void *context, const batch *ranks, const reply *failure) {
    struct reading *reading = context;
    const struct relation_query *query = &reading->query;
    bool is_own = strcmp(query->subject, query->viewer) == 0;
    buffer items = {0};
    size_t ranked = 0;
    for (size_t i = 0; i < query->others.count; i++) {
        int64_t rank = reading->bits[i] ? reply_int(batch_result(ranks, ranked++)) : 0;
        // A deleted account is hidden before its edges are gone.
        add_item(&items, query->others.items[i], rank < 0 ? 0 : reading->bits[i], rank, is_own);
    }
    reading->done(reading->context, failure ? NULL : &items, failure);
    buffer_free(&items);
    free(reading);
}

static void on_bits(void *context, const reply *reply) {
    struct reading *reading = context;
    const struct relation_query *query = &reading->query;
    if (reply_failed(reply) || reply_text(reply)) {
        reading->done(reading->context, NULL, reply);
        free(reading);
        return;
    }
    batch *ranks = batch_new(reading->app->store, "graph/rank");
    batch_arg(ranks, query->subject);
    batch_arg(ranks, query->viewer);
    for (size_t i = 0; i < query->others.count; i++) {
        reading->bits[i] = (unsigned)reply_int(reply_at(reply, i));
        if (reading->bits[i]) {
            batch_item(ranks, query->others.items[i]);
        }
    }
    batch_run(ranks, reading->app->loop, on_ranks, reading);
}

void relations_read_bits(app *app, const struct relation_query *query, reply_callback done,
                         void *context) {
    redis_call *call = store_account_script(app->store, "graph/relation", query->subject);
    redis_arg(call, query->subject);
    redis_arg(call, query->viewer);
    for (size_t i = 0; i < query->others.count; i++) {
        redis_arg(call, query->others.items[i]);
    }
    redis_send(call, done, context);
}

void relations_read(app *app, const struct relation_query *query, relations_callback done,
                    void *context) {
    struct reading *reading = memory_new(sizeof *reading + query->others.count * sizeof(unsigned));
    *reading = (struct reading){app, *query, done, context};
    relations_read_bits(app, query, on_bits, reading);
}

static void on_items(void *context, const buffer *items, const reply *failure) {
    request *request = context;
    if (!items) {
        reading_failed(request, failure, request->state);
        return;
    }
    buffer_add_text(&request->result, "{\"items\":[");
    buffer_add(&request->result, items->data, items->length);
    request_finish_text(request, "]}");
}

void handle_relation(request *request) {
    const char *subject = request_user(request, "user");
    if (subject) {
        struct relation_query query = {subject, viewer_of(request), request_list(request, "users")};
        request->state = (void *)subject;
        relations_read(request->app, &query, on_items, request);
    }
}
