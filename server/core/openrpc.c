#include "fanwire/openrpc.h"

#include "fanwire/errors.h"
#include "fanwire/id.h"
#include "fanwire/method.h"

static json_t *id_schema(void) {
    return json_pack("{ss}", "$ref", "#/components/schemas/Id");
}

static json_t *choice_schema(const char *const *choices) {
    json_t *names = json_array();
    for (; *choices; choices++) {
        json_array_append_new(names, json_string(*choices));
    }
    return json_pack("{ss so}", "type", "string", "enum", names);
}

static json_t *list_schema(const struct param *param, json_t *item) {
    return json_pack("{ss so sI sI}", "type", "array", "items", item, "minItems",
                     (json_int_t)param->min, "maxItems", (json_int_t)param->max);
}

static json_t *param_schema(const struct param *param) {
    json_int_t min = param->min;
    json_int_t max = param->max;
    switch (param->type) {
    case PARAM_ID:
        return id_schema();
    case PARAM_IDS:
        return list_schema(param, id_schema());
    case PARAM_TEXT:
        // JSON Schema counts characters, of up to four bytes each, and the gate counts bytes.
        return json_pack("{ss sI sI so}", "type", "string", "minLength", (min + 3) / 4, "maxLength",
                         max, "description", json_sprintf("%lld to %lld bytes of UTF-8", min, max));
    case PARAM_TEXTS:
        return list_schema(param, json_pack("{ss}", "type", "string"));
    case PARAM_CHOICE:
        return choice_schema(param->choices);
    case PARAM_INT:
        return json_pack("{ss sI sI}", "type", "integer", "minimum", min, "maximum", max);
    case PARAM_BOOL:
        return json_pack("{ss}", "type", "boolean");
    case PARAM_JSON:
        return json_pack("{so}", "description", json_sprintf("Any JSON of up to %lld bytes", max));
    }
    return NULL;
}

static void add_params(json_t *list, const struct param *params, bool are_required) {
    for (const struct param *param = params; param && param->name; param++) {
        if (param->is_required == are_required) {
            json_array_append_new(list, json_pack("{ss sb so}", "name", param->name, "required",
                                                  are_required, "schema", param_schema(param)));
        }
    }
}

static json_t *describe_params(const struct method *method) {
    json_t *list = json_array();
    // OpenRPC wants the required ones first.
    add_params(list, method->params, true);
    add_params(list, method->params, false);
    if (method->roles & ROLE_USER) {
        json_array_append_new(list, json_pack("{ss ss sb so}", "name", "as", "description",
                                              "Backend only: the user to act for", "required",
                                              false, "schema", id_schema()));
    }
    return list;
}

static json_t *describe_callers(unsigned roles) {
    static const struct {
        enum role role;
        const char *name;
    } names[] = {
        {ROLE_NOBODY, "anyone"},
        {ROLE_USER, "user"},
        {ROLE_BACKEND, "backend"},
        {ROLE_SHARE, "share"},
    };
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (roles & names[i].role) {
            json_array_append_new(list, json_string(names[i].name));
        }
    }
    return list;
}

static json_t *describe_method(const struct method *method) {
    json_t *result = json_pack("{ss ss* s{ss}}", "name", "result", "description", method->result,
                               "schema", "type", "object");
    return json_pack("{ss ss* ss so so so sb sb}", "name", method->name, "summary", method->summary,
                     "paramStructure", "by-name", "params", describe_params(method), "result",
                     result, "x-callers", describe_callers(method->roles), "x-writes",
                     (method->flags & METHOD_WRITES) != 0, "x-http",
                     (method->flags & METHOD_SOCKET_ONLY) == 0);
}

static json_t *describe_components(void) {
    json_t *errors = json_object();
    for (enum error error = ERROR_NONE + 1; error < ERROR_COUNT; error++) {
        const char *reason = error_reason(error);
        json_object_set_new(errors, reason,
                            json_pack("{si ss s{ss}}", "code", error_code(error), "message", reason,
                                      "data", "reason", reason));
    }
    json_t *id = json_pack("{s[ss] ss si si}", "type", "string", "integer", "description", ID_RULE,
                           "minLength", 1, "maxLength", ID_MAX);
    return json_pack("{s{so} so}", "schemas", "Id", id, "errors", errors);
}

void openrpc_write(buffer *out) {
    json_t *methods = json_array();
    for (size_t i = 0; i < method_count(); i++) {
        json_array_append_new(methods, describe_method(method_at(i)));
    }
    json_t *info =
        json_pack("{ss ss ss s{ss}}", "title", "fanwire", "version", FANWIRE_VERSION, "description",
                  FANWIRE_DESCRIPTION ". Call over the WebSocket at /ws, or where x-http "
                                      "is true, with POST /api/METHOD.",
                  "license", "name", "MIT");
    json_t *document = json_pack("{ss so so so}", "openrpc", "1.2.6", "info", info, "methods",
                                 methods, "components", describe_components());
    buffer_add_json(out, document);
    json_decref(document);
}
