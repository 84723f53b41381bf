// A request as the core holds it, from parsing to the answer.
#pragma once

#include "fanwire/request.h"

struct param_value {
    bool is_present;
    bool is_null;
    union {
        const char *text;
        int64_t number;
        struct text_list list;
    };
};

typedef struct call {
    request request;            // first, so that a request leads back to its call
    struct param_value *values; // in the order of the method's row
    const char *as;
    const char *id; // as JSON; NULL for a notification, which gets no answer

    // Set when the call fails, or before it starts if it could not be read.
    enum error error;
    const char *message;
    int64_t retry_ms;

    bool is_done;
    bool has_written;
    bool is_in_batch;
    bool ends_batch;
    int64_t started_us;
    callback release;
    void *release_context;
    void (*on_done)(struct call *call);
    void *owner;
    struct call *prev, *next;
} call;

call *call_new(app *app);
void call_free(call *call);
// Records why the call cannot run, unless it already has a reason. Returns false.
bool call_refuse(call *call, enum error error, const char *format, ...) PRINTF_LIKE(3);
// Ends a call that has its result or its error.
void call_end(call *call);
// Adds {"code":...,"message":...,"data":{...}}.
void call_write_error(const call *call, buffer *out);

static inline call *call_of(const request *request) {
    return (call *)request;
}
