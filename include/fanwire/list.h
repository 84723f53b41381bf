// Paging through a sorted set (lib/page.lua). A cursor is a place in the order of score and member,
// so it survives the removal of its own entry.
#pragma once

#include "fanwire/request.h"

#define LIST_LIMIT 50
#define LIST_LIMIT_MAX 200
#define LIST_MEMBER_MAX 512

extern const char *const list_orders[];

#define LIST_PARAMS                                                                                \
    {"cursor", PARAM_TEXT, .min = 1, .max = 1024}, {"offset", PARAM_INT, .max = INT32_MAX},        \
        {"limit", PARAM_INT, .min = 1, .max = LIST_LIMIT_MAX}, {                                   \
        "order", PARAM_CHOICE, .choices = list_orders                                              \
    }

typedef struct list_query {
    const char *scope; // what is listed; a cursor of another list is refused
    bool is_oldest_first;
    int64_t limit;
    int64_t offset;
    const char *after_member; // NULL without a cursor
    int64_t after_score;
} list_query;

// Reads LIST_PARAMS into the request's arena. The scope is the method's name and `subject`. Fails
// the request and returns NULL for a bad cursor.
list_query *list_query_read(request *request, const char *subject);
// Adds the five arguments that page.query() reads.
void list_query_add(const list_query *query, redis_call *call);

// Opens {"items":[ in the result.
void list_begin(request *request);
// Starts an item, with a comma if need be. False once the result has no room for more.
bool list_next_item(request *request);
// Adds ],"total":N,"next":CURSOR and leaves the object open. A negative total is written as null.
// `last_member` and its score are those of the last item, or NULL at the end of the list.
void list_end(request *request, const list_query *query, int64_t total, const char *last_member,
              int64_t last_score);

// For the fuzzer and unit tests: the cursor's own text.
void cursor_write(buffer *out, const list_query *place);
// Sets the order and the place of a query whose scope is set. False for a damaged cursor.
bool cursor_read(const char *text, list_query *query, arena *arena);
