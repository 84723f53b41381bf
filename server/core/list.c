#include "fanwire/list.h"

const char *const list_orders[] = {"newest", "oldest", NULL};

static const char *scope_of(request *request, const char *subject) {
    const char *method = request->method->name;
    char *scope = arena_alloc(&request->arena, strlen(method) + strlen(subject) + 2);
    stpcpy(stpcpy(stpcpy(scope, method), " "), subject);
    return scope;
}

list_query *list_query_read(request *request, const char *subject) {
    const char *order = request_text(request, "order");
    const char *cursor = request_text(request, "cursor");
    bool is_oldest_first = order && strcmp(order, "oldest") == 0;
    list_query *query = arena_alloc(&request->arena, sizeof *query);
    *query = (list_query){
        .scope = scope_of(request, subject ? subject : ""),
        .is_oldest_first = is_oldest_first,
        .limit = request_int(request, "limit", LIST_LIMIT),
        .offset = request_int(request, "offset", 0),
    };
    if (!cursor) {
        return query;
    }
    if (request_has(request, "offset")) {
        request_fail(request, ERROR_INVALID_PARAMS, "give a cursor or an offset, not both");
    } else if (!cursor_read(cursor, query, &request->arena)) {
        request_fail(request, ERROR_INVALID_CURSOR, "the cursor is damaged, or of another list");
    } else if (order && query->is_oldest_first != is_oldest_first) {
        request_fail(request, ERROR_INVALID_CURSOR, "the cursor is of the other order");
    } else {
        return query;
    }
    return NULL;
}

void list_query_add(const list_query *query, redis_call *call) {
    redis_arg_int(call, query->is_oldest_first);
    redis_arg_int(call, query->limit);
    redis_arg_int(call, query->offset);
    redis_arg_int(call, query->after_score);
    redis_arg(call, query->after_member ? query->after_member : "");
}

void list_begin(request *request) {
    buffer_add_text(&request->result, "{\"items\":[");
}

bool list_next_item(request *request) {
    buffer *out = &request->result;
    if (out->data[out->length - 1] == '[') {
        return true;
    }
    if (out->length >= request->room) {
        return false;
    }
    buffer_add_text(out, ",");
    return true;
}

void list_end(request *request, const list_query *query, int64_t total, const char *last_member,
              int64_t last_score) {
    buffer *out = &request->result;
    buffer_add_text(out, "],\"total\":");
    if (total < 0) {
        buffer_add_text(out, "null");
    } else {
        buffer_add_int(out, total);
    }
    if (!last_member) {
        buffer_add_text(out, ",\"next\":null");
        return;
    }
    list_query place = *query;
    place.after_member = last_member;
    place.after_score = last_score;
    buffer_add_text(out, ",\"next\":\"");
    cursor_write(out, &place);
    buffer_add_text(out, "\"");
}
