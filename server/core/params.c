#include "params.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "fanwire/id.h"

const char *params_text_of(const json_t *value) {
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}

static const char *read_id(call *call, const char *name, const json_t *value) {
    char digits[24];
    const char *text = params_text_of(value);
    if (json_is_integer(value)) {
        snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        text = digits;
    }
    if (!text || !id_is_valid(text)) {
        call_refuse(call, ERROR_INVALID_PARAMS, "%s must be an id: " ID_RULE, name);
        return NULL;
    }
    return arena_text(&call->request.arena, text);
}

static const char *read_text(call *call, const char *name, const json_t *value, int64_t min,
                             int64_t max) {
    int64_t length = (int64_t)json_string_length(value);
    if (!params_text_of(value)) {
        call_refuse(call, ERROR_INVALID_PARAMS, "%s must be a string, with no NUL", name);
    } else if (length < min || length > max) {
        call_refuse(call, ERROR_INVALID_PARAMS, "%s must be %" PRId64 " to %" PRId64 " bytes long",
                    name, min, max);
    } else {
        return arena_copy(&call->request.arena, json_string_value(value), (size_t)length);
    }
    return NULL;
}

static struct text_list read_list(call *call, const struct param *param, const json_t *value) {
    struct text_list list = {.count = json_array_size(value)};
    if (!json_is_array(value) || (int64_t)list.count > param->max) {
        call_refuse(call, ERROR_INVALID_PARAMS, "%s must be an array of at most %" PRId64 " %s",
                    param->name, param->max, param->type == PARAM_IDS ? "ids" : "strings");
        return (struct text_list){0};
    }
    char name[64];
    snprintf(name, sizeof name, "each of %s", param->name);
    list.items = arena_alloc(&call->request.arena, list.count * sizeof *list.items);
    for (size_t i = 0; i < list.count; i++) {
        const json_t *item = json_array_get(value, i);
        list.items[i] = param->type == PARAM_IDS ? read_id(call, name, item)
                                                 : read_text(call, name, item, 0, INT32_MAX);
    }
    return list;
}

static const char *read_choice(call *call, const struct param *param, const json_t *value) {
    const char *text = params_text_of(value);
    for (const char *const *choice = param->choices; text && *choice; choice++) {
        if (strcmp(*choice, text) == 0) {
            return *choice;
        }
    }
    buffer choices = {0};
    for (const char *const *choice = param->choices; *choice; choice++) {
        buffer_printf(&choices, "%s\"%s\"", choices.length ? ", " : "", *choice);
    }
    call_refuse(call, ERROR_INVALID_PARAMS, "%s must be one of %s", param->name,
                buffer_text(&choices));
    buffer_free(&choices);
    return NULL;
}

static int64_t read_int(call *call, const struct param *param, const json_t *value) {
    int64_t number = json_integer_value(value);
    if (!json_is_integer(value) || number < param->min || number > param->max) {
        call_refuse(call, ERROR_INVALID_PARAMS,
                    "%s must be an integer from %" PRId64 " to %" PRId64, param->name, param->min,
                    param->max);
    }
    return number;
}

// With its 17 digits jansson turns 19.99 into 19.989999999999998, so 15 are used if they lose
// nothing.
static void write_json(buffer *out, const json_t *value) {
    buffer_add_json_with(out, value, JSON_REAL_PRECISION(15));
    json_t *read_back = json_loadb(out->data, out->length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    if (!json_equal(value, read_back)) {
        out->length = 0;
        buffer_add_json(out, value);
    }
    json_decref(read_back);
}

static const char *read_json(call *call, const struct param *param, const json_t *value) {
    buffer text = {0};
    write_json(&text, value);
    if ((int64_t)text.length > param->max) {
        call_refuse(call, ERROR_INVALID_PARAMS, "%s is %zu bytes of JSON; the limit is %" PRId64,
                    param->name, text.length, param->max);
    }
    const char *copy = arena_copy(&call->request.arena, text.data, text.length);
    buffer_free(&text);
    return copy;
}

static void read_value(call *call, const struct param *param, const json_t *value,
                       struct param_value *out) {
    out->is_null = json_is_null(value);
    out->is_present = !out->is_null;
    if (out->is_null) {
        return;
    }
    switch (param->type) {
    case PARAM_ID:
        out->text = read_id(call, param->name, value);
        break;
    case PARAM_IDS:
    case PARAM_TEXTS:
        out->list = read_list(call, param, value);
        break;
    case PARAM_TEXT:
        out->text = read_text(call, param->name, value, param->min, param->max);
        break;
    case PARAM_CHOICE:
        out->text = read_choice(call, param, value);
        break;
    case PARAM_INT:
        out->number = read_int(call, param, value);
        break;
    case PARAM_BOOL:
        out->number = json_is_true(value);
        if (!json_is_boolean(value)) {
            call_refuse(call, ERROR_INVALID_PARAMS, "%s must be true or false", param->name);
        }
        break;
    case PARAM_JSON:
        out->text = read_json(call, param, value);
        break;
    }
}

// The place of the param in the method's row, or the row's length if it has none of that name.
static size_t place_of(const struct method *method, const char *name) {
    size_t place = 0;
    while (method->params && method->params[place].name &&
           strcmp(method->params[place].name, name) != 0) {
        place++;
    }
    return place;
}

void params_read(call *call, json_t *params) {
    const struct method *method = call->request.method;
    size_t count = place_of(method, "");
    call->values = arena_alloc(&call->request.arena, count * sizeof *call->values);
    bool is_empty =
        !params || json_is_null(params) || (json_is_array(params) && json_array_size(params) == 0);
    if (!is_empty && !json_is_object(params)) {
        call_refuse(call, ERROR_INVALID_PARAMS, "params must be an object of named values");
        return;
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(params, name, value) {
        size_t place = place_of(method, name);
        if (place < count) {
            read_value(call, &method->params[place], value, &call->values[place]);
        } else if (strcmp(name, "as") != 0 || !(method->roles & ROLE_USER)) {
            call_refuse(call, ERROR_INVALID_PARAMS, "%s has no param \"%.64s\"", method->name,
                        name);
        } else if (!json_is_null(value)) {
            call->as = read_id(call, name, value);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (method->params[i].is_required && !call->values[i].is_present) {
            call_refuse(call, ERROR_INVALID_PARAMS, "%s needs the param %s", method->name,
                        method->params[i].name);
        }
    }
}

static const struct param_value *value_of(const request *request, const char *name) {
    size_t place = place_of(request->method, name);
    assert(request->method->params && request->method->params[place].name);
    return &call_of(request)->values[place];
}

bool request_has(const request *request, const char *name) {
    return value_of(request, name)->is_present;
}

bool request_is_null(const request *request, const char *name) {
    return value_of(request, name)->is_null;
}

const char *request_text(const request *request, const char *name) {
    return value_of(request, name)->text;
}

int64_t request_int(const request *request, const char *name, int64_t fallback) {
    const struct param_value *value = value_of(request, name);
    return value->is_present ? value->number : fallback;
}

bool request_flag(const request *request, const char *name) {
    return value_of(request, name)->number != 0;
}

struct text_list request_list(const request *request, const char *name) {
    return value_of(request, name)->list;
}

const char *request_user(request *request, const char *name) {
    const char *id = request_text(request, name);
    if (!id && !request->actor) {
        request_fail(request, ERROR_INVALID_PARAMS,
                     "%s needs the param %s, as the caller is no user", request->method->name,
                     name);
        return NULL;
    }
    return id ? id : request->actor;
}
