// One call over HTTP: POST /api/METHOD.
#pragma once

#include "fanwire/app.h"

typedef struct api_call api_call;

struct api_input {
    const char *method;
    const char *token; // what followed "Bearer ", or NULL
    const char *address;
    const char *body; // empty means no params
    size_t length;
};

struct api_output {
    int status;
    int64_t retry_ms; // for Retry-After; 0 if none
    const char *json;
    size_t length;
};

// Copies what it needs. `respond` runs once, never inside this function; the call is then gone.
api_call *api_call_start(app *app, const struct api_input *input,
                         void (*respond)(void *context, const struct api_output *output),
                         void *context);
// The client has gone: the call finishes, and its answer is dropped.
void api_call_detach(api_call *call);
