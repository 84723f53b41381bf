// The table of methods. One row serves WebSocket and HTTP, and feeds the OpenRPC document. One gate
// checks the caller and the params against the row, so a handler starts with good input.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define USERS_PER_CALL 200
#define DATA_MAX 4096

typedef struct request request;

enum role {
    ROLE_NOBODY = 1,
    ROLE_USER = 2,
    ROLE_BACKEND = 4,
    ROLE_SHARE = 8,
};
#define ROLES_MEMBERS (ROLE_USER | ROLE_BACKEND)
#define ROLES_ALL (ROLE_NOBODY | ROLE_USER | ROLE_BACKEND | ROLE_SHARE)

enum param_type {
    PARAM_ID,     // read as text; a JSON integer is accepted
    PARAM_IDS,    // a list of up to `max` ids
    PARAM_TEXT,   // `min` to `max` bytes
    PARAM_TEXTS,  // a list of up to `max` strings
    PARAM_CHOICE, // one of `choices`
    PARAM_INT,    // from `min` to `max`
    PARAM_BOOL,
    PARAM_JSON, // any value, read as compact JSON text of up to `max` bytes
};

struct param {
    const char *name;
    enum param_type type;
    bool is_required;
    int64_t min;
    int64_t max;
    const char *const *choices; // ends with NULL
};

// For a row's `params`. A param that the row does not name is refused, and null counts as absent.
#define PARAMS(...) ((const struct param[]){__VA_ARGS__, {0}})

enum method_flag {
    METHOD_WRITES = 1,        // a lost reply from Redis is `outcome_unknown`
    METHOD_SOCKET_ONLY = 2,   // not over HTTP
    METHOD_FOR_SUSPENDED = 4, // the backend may call it `as` a suspended user
    // May start while earlier calls with the same handler run, as the handler keeps their order.
    // It must then check for itself that the user of `as` exists and is not suspended.
    METHOD_OVERLAPS = 8,
};

struct method {
    const char *name;
    const char *summary;
    const char *result; // the result's shape, for people
    // The backend with `as` counts as ROLE_USER, and `as` is accepted wherever that role is.
    unsigned roles;
    unsigned flags;
    const struct param *params; // may be NULL
    // Must lead to exactly one request_finish or request_fail, at once or later.
    void (*handle)(request *request);
};

const struct method *method_find(const char *name);
size_t method_count(void);
const struct method *method_at(size_t index);
size_t method_index(const struct method *method);
