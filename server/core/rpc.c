#include "rpc.h"

#include <utlist.h>

#include "params.h"
#include "scratch_json.h"

#define ID_TEXT_MAX 256

#define PARSE_FLAGS (JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL)

// One integer beyond 64 bits fails a whole document. It is then read again with reals, only so that
// each call can be refused under its own id.
static json_t *parse(call *call, const char *text, size_t length, bool *has_huge_integer) {
    json_error_t problem;
    json_t *value = json_loadb(text, length, PARSE_FLAGS, &problem);
    *has_huge_integer = !value && json_error_code(&problem) == json_error_numeric_overflow;
    if (*has_huge_integer) {
        value = json_loadb(text, length, PARSE_FLAGS | JSON_DECODE_INT_AS_REAL, &problem);
    }
    if (!value) {
        // jansson goes on to quote the input, which may be a password.
        const char *quote = strstr(problem.text, " near ");
        int shown = quote ? (int)(quote - problem.text) : (int)sizeof problem.text;
        call_refuse(call, ERROR_PARSE, "not valid JSON: %.*s at byte %d", shown, problem.text,
                    problem.position);
    }
    return value;
}

static void read_params(call *call, json_t *params, bool has_huge_integer) {
    if (has_huge_integer) {
        call_refuse(call, ERROR_INVALID_PARAMS,
                    "an integer in the message needs more than 64 bits; send it as a string");
    }
    params_read(call, params);
}

static bool find_method(call *call, const char *name) {
    call->request.method = method_find(name);
    return call->request.method ||
           call_refuse(call, ERROR_UNKNOWN_METHOD, "there is no method \"%.64s\"", name);
}

static void read_id(call *call, const json_t *id) {
    buffer *text = &call->request.result;
    if (json_is_integer(id)) {
        buffer_add_int(text, json_integer_value(id));
    } else if (json_is_real(id) || json_is_null(id) ||
               (json_is_string(id) && json_string_length(id) <= ID_TEXT_MAX)) {
        buffer_add_json(text, id);
    } else {
        call_refuse(call, ERROR_INVALID_REQUEST,
                    "id must be a number, or a string of up to %d bytes", ID_TEXT_MAX);
        return;
    }
    call->id = arena_copy(&call->request.arena, text->data, text->length);
    text->length = 0;
}

static void read_call(call *call, const json_t *value, bool has_huge_integer) {
    const json_t *id = json_object_get(value, "id");
    const char *version = params_text_of(json_object_get(value, "jsonrpc"));
    const char *method = params_text_of(json_object_get(value, "method"));
    if (id) {
        read_id(call, id);
    }
    if (!json_is_object(value)) {
        call_refuse(call, ERROR_INVALID_REQUEST, "a call must be a JSON object");
    } else if (!version || strcmp(version, "2.0") != 0) {
        call_refuse(call, ERROR_INVALID_REQUEST, "a call must have \"jsonrpc\":\"2.0\"");
    } else if (!method) {
        call_refuse(call, ERROR_INVALID_REQUEST, "a call must name its method in a string");
    }
    if (call->error) {
        call->id = call->id ? call->id : "null";
    } else if (find_method(call, method)) {
        read_params(call, json_object_get(value, "params"), has_huge_integer);
    }
}

static call *read_batch(call *first, const json_t *batch, bool has_huge_integer) {
    call *calls = NULL;
    for (size_t i = 0; i < json_array_size(batch); i++) {
        call *call = i == 0 ? first : call_new(first->request.app);
        read_call(call, json_array_get(batch, i), has_huge_integer);
        call->is_in_batch = true;
        call->ends_batch = i + 1 == json_array_size(batch);
        DL_APPEND(calls, call);
    }
    return calls;
}

call *rpc_read_message(app *app, const char *text, size_t length) {
    call *first = call_new(app);
    first->prev = first;
    bool has_huge_integer = false;
    scratch_json_begin();
    json_t *value = parse(first, text, length, &has_huge_integer);
    size_t count = json_array_size(value);
    if (json_is_array(value) && (count == 0 || count > BATCH_MAX)) {
        call_refuse(first, ERROR_INVALID_REQUEST, "a batch must have 1 to %d calls", BATCH_MAX);
    }
    if (first->error) {
        first->id = "null";
    } else if (json_is_array(value)) {
        first = read_batch(first, value, has_huge_integer);
    } else {
        read_call(first, value, has_huge_integer);
    }
    json_decref(value);
    scratch_json_end();
    return first;
}

call *rpc_read_body(app *app, const char *method, const char *body, size_t length) {
    call *call = call_new(app);
    if (!find_method(call, method)) {
        return call;
    }
    if (call->request.method->flags & METHOD_SOCKET_ONLY) {
        call_refuse(call, ERROR_UNKNOWN_METHOD, "%s works only over the WebSocket", method);
        return call;
    }
    bool has_huge_integer = false;
    scratch_json_begin();
    json_t *params = length > 0 ? parse(call, body, length, &has_huge_integer) : NULL;
    read_params(call, params, has_huge_integer);
    json_decref(params);
    scratch_json_end();
    return call;
}

void rpc_write_answer(const call *call, buffer *out) {
    buffer_add_text(out, "{\"jsonrpc\":\"2.0\",\"id\":");
    buffer_add_text(out, call->id);
    if (call->error) {
        buffer_add_text(out, ",\"error\":");
        call_write_error(call, out);
    } else {
        buffer_add_text(out, ",\"result\":");
        buffer_add(out, call->request.result.data, call->request.result.length);
    }
    buffer_add_text(out, "}");
}
