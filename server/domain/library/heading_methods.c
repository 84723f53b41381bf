// The methods on authors and topics. The param that holds one's id is named after its kind.
#include "fanwire/eraser.h"
#include "fanwire/listing.h"
#include "heading_name.h"
#include "library.h"
#include "settle.h"

static bool is_verdict(const reply *answer, const char *verdict) {
    return strcmp(reply_text(reply_at(answer, 0)), verdict) == 0;
}

static void finish(void *context) {
    request_finish(context);
}

static void on_heading_put(void *context, const reply *answer) {
    request *request = context;
    if (request_store_failed(request, answer)) {
        return;
    }
    const char *id = reply_text(reply_at(answer, 1));
    if (is_verdict(answer, "unknown")) {
        request_fail(request, ERROR_NOT_FOUND, "there is no %s", id);
    } else if (is_verdict(answer, "taken")) {
        request_fail(request, ERROR_CONFLICT, "%s already has that name", id);
    } else {
        buffer_printf(&request->result, "{\"id\":\"%s\"}", id);
        settle_headings(request->app, answer, finish, request);
    }
}

static void put_heading(request *request, enum id_kind kind) {
    const char *id = request_text(request, library_kind_name(kind));
    struct heading_name name;
    if (!library_check_heading(request, id, kind)) {
        return;
    }
    if (!heading_name_read(request_text(request, "name"), &name) || !*name.folded) {
        request_fail(request, ERROR_INVALID_PARAMS,
                     "name must be " HEADING_NAME_RULE ", and not blank");
        return;
    }
    redis_call *call = library_script(request, "library/put_heading");
    redis_arg(call, library_kind_name(kind));
    redis_arg(call, id ? id : "");
    redis_arg(call, name.shown);
    redis_arg(call, name.folded);
    redis_send(call, on_heading_put, request);
}

static void erase_account(void *context) {
    request *request = context;
    eraser_start(request->app->eraser, request->state, finish, request);
}

static void on_heading_deleted(void *context, const reply *answer) {
    request *request = context;
    if (request_store_failed(request, answer)) {
        return;
    }
    if (is_verdict(answer, "unknown")) {
        request_finish_text(request, "{\"changed\":false}");
        return;
    }
    request->state = arena_text(&request->arena, reply_text(reply_at(answer, 1)));
    buffer_add_text(&request->result, "{\"changed\":true}");
    settle_headings(request->app, answer, erase_account, request);
}

static void delete_heading(request *request, enum id_kind kind) {
    const char *id = request_text(request, library_kind_name(kind));
    if (library_check_heading(request, id, kind)) {
        redis_call *call = library_script(request, "library/delete_heading");
        redis_arg(call, id);
        redis_send(call, on_heading_deleted, request);
    }
}

static void list_headings(request *request, enum id_kind kind) {
    const char *typed = request_text(request, "q");
    struct heading_name prefix;
    if (!heading_name_read(typed ? typed : "", &prefix)) {
        request_fail(request, ERROR_INVALID_PARAMS, "q must be " HEADING_NAME_RULE);
        return;
    }
    list_query *query = list_query_read(request, arena_text(&request->arena, prefix.folded));
    if (query) {
        redis_call *call = library_script(request, "library/headings");
        redis_arg(call, library_kind_name(kind));
        redis_arg(call, prefix.folded);
        listing_send(request, query, call);
    }
}

void handle_put_author(request *request) {
    put_heading(request, ID_AUTHOR);
}

void handle_put_topic(request *request) {
    put_heading(request, ID_TOPIC);
}

void handle_delete_author(request *request) {
    delete_heading(request, ID_AUTHOR);
}

void handle_delete_topic(request *request) {
    delete_heading(request, ID_TOPIC);
}

void handle_authors(request *request) {
    list_headings(request, ID_AUTHOR);
}

void handle_topics(request *request) {
    list_headings(request, ID_TOPIC);
}
