#include "fanwire/listing.h"

#define ROW_FIELDS 3

bool listing_has_more(const reply *listing) {
    return reply_int(reply_at(listing, 1)) != 0;
}

size_t listing_count(const reply *listing) {
    return reply_count(reply_at(listing, 2)) / ROW_FIELDS;
}

struct listing_row listing_row(const reply *listing, size_t index) {
    const reply *rows = reply_at(listing, 2);
    size_t first = index * ROW_FIELDS;
    return (struct listing_row){reply_text(reply_at(rows, first)),
                                reply_int(reply_at(rows, first + 1)),
                                reply_text(reply_at(rows, first + 2))};
}

void listing_answer(request *request, const list_query *query, const reply *listing) {
    struct listing_row last = {0};
    size_t written = 0;
    list_begin(request);
    while (written < listing_count(listing) && list_next_item(request)) {
        last = listing_row(listing, written++);
        buffer_add_text(&request->result, last.item);
    }
    bool has_more = listing_has_more(listing) || written < listing_count(listing);
    list_end(request, query, reply_int(reply_at(listing, 0)), has_more ? last.member : NULL,
             last.score);
    buffer_add_text(&request->result, "}");
    request_finish(request);
}

static void on_listing(void *context, const reply *listing) {
    request *request = context;
    if (!request_store_failed(request, listing)) {
        listing_answer(request, request->state, listing);
    }
}

void listing_send(request *request, list_query *query, redis_call *call) {
    request->state = query;
    list_query_add(query, call);
    redis_send(call, on_listing, request);
}
