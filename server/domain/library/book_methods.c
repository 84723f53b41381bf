// The methods on books.
#include <stdio.h>

#include "fanwire/catalog.h"
#include "fanwire/listing.h"
#include "library.h"

static void fail_unknown_book(request *request) {
    request_fail(request, ERROR_NOT_FOUND, "there is no book %s", request_text(request, "book"));
}

// Null clears a field, and leaving it out keeps it.
static const char *field_param(const request *request, const char *name) {
    return request_is_null(request, name) ? "" : request_text(request, name);
}

static struct text_list names_param(request *request, const char *name) {
    struct text_list names = request_list(request, name);
    if (names.count == 0) {
        bool is_given = request_has(request, name) || request_is_null(request, name);
        names.items = is_given ? arena_alloc(&request->arena, sizeof *names.items) : NULL;
    }
    return names;
}

static const char *pages_param(request *request) {
    if (!request_has(request, "pages")) {
        return request_is_null(request, "pages") ? "" : NULL;
    }
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", (long long)request_int(request, "pages", 0));
    return arena_text(&request->arena, digits);
}

// A double that 15 digits name exactly was written as that decimal. Any other has been rounded, and
// becomes text that book_problem refuses.
static const char *price_param(request *request) {
    const char *price = field_param(request, "price");
    json_t *value = price ? json_loads(price, JSON_DECODE_ANY, NULL) : NULL;
    if (json_is_string(value)) {
        price = arena_text(&request->arena, json_string_value(value));
    } else if (json_is_real(value)) {
        char decimal[32];
        snprintf(decimal, sizeof decimal, "%.15g", json_real_value(value));
        bool is_exact = strtod(decimal, NULL) == json_real_value(value);
        price = is_exact ? arena_text(&request->arena, decimal) : "inexact";
    }
    json_decref(value);
    return price;
}

static void on_book_put(void *context, const struct book_result *result) {
    request *request = context;
    if (result->outcome == BOOK_STORE_FAILED) {
        request_fail_store(request, result->failure);
    } else if (result->outcome == BOOK_UNKNOWN) {
        fail_unknown_book(request);
    } else {
        request_finish_json(request, json_pack("{ss}", "id", result->id));
    }
}

void handle_put_book(request *request) {
    struct book book = {.id = request_text(request, "book"),
                        .title = request_text(request, "title"),
                        .pages = pages_param(request),
                        .price = price_param(request),
                        .isbn = field_param(request, "isbn"),
                        .description = field_param(request, "description"),
                        .authors = names_param(request, "authors"),
                        .topics = names_param(request, "topics")};
    const char *problem = book_problem(&book);
    if (problem) {
        request_fail(request, ERROR_INVALID_PARAMS, "%s", problem);
    } else {
        catalog_put(request->app, &book, BOOK_PUT, on_book_put, request);
    }
}

static void on_book_deleted(void *context, const reply *removed) {
    request *request = context;
    if (!request_store_failed(request, removed)) {
        request_finish_json(request, json_pack("{sb}", "changed", reply_int(removed) != 0));
    }
}

void handle_delete_book(request *request) {
    redis_call *call = library_script(request, "library/delete_book");
    redis_arg(call, request_text(request, "book"));
    redis_send(call, on_book_deleted, request);
}

static void on_book(void *context, const reply *book) {
    request *request = context;
    if (request_store_failed(request, book)) {
        return;
    }
    if (reply_is_nil(book)) {
        fail_unknown_book(request);
    } else {
        request_finish_text(request, reply_text(book));
    }
}

void handle_book(request *request) {
    redis_call *call = library_script(request, "library/book");
    redis_arg(call, request_text(request, "book"));
    redis_send(call, on_book, request);
}

struct search {
    const char *headings; // joined by spaces
    const list_query *query;
};

static void search_from(request *request, const list_query *place, const char *found);

static void on_books(void *context, const reply *answer) {
    request *request = context;
    const struct search *search = request->state;
    if (request_store_failed(request, answer)) {
        return;
    }
    const char *verdict = reply_text(reply_at(answer, 0));
    const reply *subject = reply_at(answer, 1);
    if (!verdict) {
        listing_answer(request, search->query, answer);
    } else if (strcmp(verdict, "unknown") == 0) {
        request_fail(request, ERROR_NOT_FOUND, "there is no %s", reply_text(subject));
    } else {
        list_query place = *search->query;
        place.after_member = reply_text(subject);
        place.after_score = reply_int(subject);
        place.offset = reply_int(reply_at(answer, 2));
        search_from(request, &place, reply_text(reply_at(answer, 3)));
    }
}

static void search_from(request *request, const list_query *place, const char *found) {
    const struct search *search = request->state;
    redis_call *call = library_script(request, "library/books");
    redis_arg(call, found);
    redis_arg(call, search->headings);
    list_query_add(place, call);
    redis_send(call, on_books, request);
}

// Fails the request and returns NULL for an id of the wrong kind.
static const char *headings_param(request *request) {
    const char *author = request_text(request, "author");
    struct text_list topics = request_list(request, "topics");
    if (!library_check_heading(request, author, ID_AUTHOR)) {
        return NULL;
    }
    char *joined = arena_alloc(&request->arena, (topics.count + 1) * (ID_MAX + 1));
    char *end = stpcpy(joined, author ? author : "");
    for (size_t index = 0; index < topics.count; index++) {
        if (!library_check_heading(request, topics.items[index], ID_TOPIC)) {
            return NULL;
        }
        end = stpcpy(stpcpy(end, " "), topics.items[index]);
    }
    return joined;
}

void handle_books(request *request) {
    const char *headings = headings_param(request);
    const list_query *query = headings ? list_query_read(request, headings) : NULL;
    if (query) {
        struct search *search = arena_alloc(&request->arena, sizeof *search);
        *search = (struct search){headings, query};
        request->state = search;
        search_from(request, query, "");
    }
}
