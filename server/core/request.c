#include "fanwire/request.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "call.h"
#include "dispatch.h"

// Enough for the params and the state of a follow or a page.
#define FIRST_ARENA_SIZE 400
#define MESSAGE_SIZE 400

call *call_new(app *app) {
    call *call = memory_resize(NULL, sizeof *call + FIRST_ARENA_SIZE);
    *call = (struct call){.request = {.app = app, .role = ROLE_NOBODY, .room = RESULT_ROOM}};
    arena_seed(&call->request.arena, call + 1, FIRST_ARENA_SIZE);
    return call;
}

void call_free(call *call) {
    buffer_free(&call->request.result);
    arena_free(&call->request.arena);
    free(call);
}

// A message may quote input that was cut in the middle of a character.
static void replace_broken_text(char *text) {
    while (*text) {
        utf8proc_int32_t character = 0;
        utf8proc_ssize_t length = utf8proc_iterate((utf8proc_uint8_t *)text, -1, &character);
        if (length < 0) {
            *text = '?';
        }
        text += MAX_OF(length, 1);
    }
}

static void set_error(call *call, enum error error, const char *format, va_list arguments) {
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    replace_broken_text(message);
    call->error = error;
    call->message = arena_text(&call->request.arena, message);
}

bool call_refuse(call *call, enum error error, const char *format, ...) {
    if (!call->error) {
        va_list arguments;
        va_start(arguments, format);
        set_error(call, error, format, arguments);
        va_end(arguments);
    }
    return false;
}

void call_end(call *call) {
    assert(!call->is_done);
    call->is_done = true;
    if (call->release) {
        call->release(call->release_context);
    }
    dispatch_count_end(call);
    call->on_done(call);
}

void call_write_error(const call *call, buffer *out) {
    buffer_printf(out, "{\"code\":%d,\"message\":", error_code(call->error));
    buffer_add_json_text(out, call->message);
    buffer_printf(out, ",\"data\":{\"reason\":\"%s\"", error_reason(call->error));
    if (call->retry_ms > 0) {
        buffer_add_text(out, ",\"retry_ms\":");
        buffer_add_int(out, call->retry_ms);
    }
    buffer_add_text(out, "}}");
}

void request_finish(request *request) {
    call_end(call_of(request));
}

void request_finish_text(request *request, const char *json) {
    buffer_add_text(&request->result, json);
    request_finish(request);
}

void request_finish_json(request *request, json_t *value) {
    buffer_add_json(&request->result, value);
    json_decref(value);
    request_finish(request);
}

void request_fail(request *request, enum error error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(call_of(request), error, format, arguments);
    va_end(arguments);
    call_end(call_of(request));
}

void request_fail_for_now(request *request, enum error error, int64_t retry_ms, const char *format,
                          ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(call_of(request), error, format, arguments);
    va_end(arguments);
    call_of(request)->retry_ms = MAX_OF(retry_ms, 1);
    call_end(call_of(request));
}

void request_fail_store(request *request, enum reply_status status) {
    bool may_have_run = status == REPLY_UNKNOWN || status == REPLY_ERROR;
    bool writes = request->method->flags & METHOD_WRITES;
    if (call_of(request)->has_written || (writes && may_have_run)) {
        request_fail(request, ERROR_OUTCOME_UNKNOWN,
                     "Redis failed during the call, so the change may or may not have been made");
    } else if (status == REPLY_FULL) {
        request_fail(request, ERROR_STORE_FULL, "Redis is out of memory; nothing was changed");
    } else {
        request_fail(request, ERROR_STORE_UNAVAILABLE,
                     "Redis is not available; nothing was changed");
    }
}

bool request_store_failed(request *request, const reply *reply) {
    if (!reply || !reply_failed(reply)) {
        return false;
    }
    request_fail_store(request, reply_status(reply));
    return true;
}

void request_fail_unknown(request *request, const char *id) {
    request_fail(request, ERROR_UNKNOWN_USER, "there is no account with the id %s", id);
}

void request_mark_written(request *request) {
    call_of(request)->has_written = true;
}

void request_on_end(request *request, callback release, void *context) {
    assert(!call_of(request)->release);
    call_of(request)->release = release;
    call_of(request)->release_context = context;
}

void request_fail_suspended(request *request) {
    request_fail(request, ERROR_SUSPENDED, "the account %s is suspended", request->actor);
}
