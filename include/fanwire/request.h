// One call. A request owns its memory and outlives its connection: closing detaches it, the work
// finishes, and the answer is dropped. It is gone once finished or failed.
#pragma once

#include "fanwire/app.h"
#include "fanwire/arena.h"
#include "fanwire/buffer.h"
#include "fanwire/errors.h"
#include "fanwire/identity.h"

struct request {
    app *app;
    const struct method *method;
    enum role role;    // ROLE_USER also for the backend with `as`
    const char *actor; // the user for whom the call acts; NULL unless the role is ROLE_USER
    // The token's owner: the backend when `as` is used, and NULL before sign-in.
    const identity *identity;
    const char *address;     // the client's IP address
    struct session *session; // NULL over HTTP
    arena arena;
    void *state;   // the handler's own, usually from the arena
    buffer result; // the JSON that request_finish sends
    size_t room;   // a list is cut short once the result is this long
    // Started while earlier calls of its connection still ran.
    bool is_overlapping;
};

// Params by name. Asking for one that the method's row lacks is a bug, and aborts.
bool request_has(const request *request, const char *name);
// Whether the param was given as null, which otherwise counts as absent.
bool request_is_null(const request *request, const char *name);
// An id, text, choice or JSON value. NULL if absent.
const char *request_text(const request *request, const char *name);
int64_t request_int(const request *request, const char *name, int64_t fallback);
bool request_flag(const request *request, const char *name);
struct text_list request_list(const request *request, const char *name);
// The id in the param, or else the actor. Fails the request and returns NULL if there is neither.
const char *request_user(request *request, const char *name);

void request_finish(request *request);
void request_finish_text(request *request, const char *json);
// Consumes the value.
void request_finish_json(request *request, json_t *value);
void request_fail(request *request, enum error error, const char *format, ...) PRINTF_LIKE(3);
// As request_fail, with `retry_ms`.
void request_fail_for_now(request *request, enum error error, int64_t retry_ms, const char *format,
                          ...) PRINTF_LIKE(4);
void request_fail_unknown(request *request, const char *id);
// The actor is suspended.
void request_fail_suspended(request *request);
// If the reply is a failure, fails the request with the right 503 and returns true. Takes NULL.
bool request_store_failed(request *request, const reply *reply);
void request_fail_store(request *request, enum reply_status status);
// A first write has happened, so a later failure of the store is `outcome_unknown`.
void request_mark_written(request *request);
// Runs when the request ends, however it ends. One for each request.
void request_on_end(request *request, callback release, void *context);
