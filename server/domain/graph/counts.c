#include "fanwire/counts.h"

#include "fanwire/list.h"
#include "fanwire/shares.h"
#include "parts.h"

batch *counts_batch_new(store *store) {
    return batch_new(store, "graph/counts");
}

struct counts counts_at(const batch *batch, size_t index) {
    const reply *row = batch_result(batch, index);
    return (struct counts){reply_int(reply_at(row, 0)), reply_int(reply_at(row, 1)),
                           reply_int(reply_at(row, 2))};
}

bool counts_are_public_at(const batch *batch, size_t index) {
    return reply_int(reply_at(batch_result(batch, index), 3));
}

void counts_write(buffer *out, const char *id, struct counts counts) {
    buffer_add_text(out, "{\"id\":\"");
    buffer_add_text(out, id);
    buffer_add_text(out, "\",\"fans\":");
    buffer_add_int(out, counts.fans);
    buffer_add_text(out, ",\"following\":");
    buffer_add_int(out, counts.following);
    buffer_add_text(out, ",\"mutuals\":");
    buffer_add_int(out, counts.mutuals);
    buffer_add_text(out, "}");
}

void counts_read_users(request *request, batch_callback done) {
    struct text_list users = request_list(request, "users");
    batch *batch = counts_batch_new(request->app->store);
    for (size_t i = 0; i < users.count; i++) {
        batch_item(batch, users.items[i]);
    }
    batch_run(batch, request->app->loop, done, request);
}

void counts_answer(request *request, const batch *batch) {
    list_begin(request);
    for (size_t i = 0; i < batch_count(batch); i++) {
        buffer_add_text(&request->result, i > 0 ? "," : "");
        counts_write(&request->result, batch_id(batch, i), counts_at(batch, i));
    }
    request_finish_text(request, "]}");
}

static void on_counts(void *request, const batch *batch, const reply *failure) {
    if (!request_store_failed(request, failure)) {
        counts_answer(request, batch);
    }
}

static void read_counts(request *request) {
    counts_read_users(request, on_counts);
}

void handle_counts(request *request) {
    struct text_list users = request_list(request, "users");
    shares_guard(request, users.items, users.count, read_counts);
}
