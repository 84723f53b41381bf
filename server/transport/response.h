// Builds the answer to an HTTP request.
#pragma once

#include "exchange.h"
#include "fanwire/errors.h"

#define TYPE_JSON "application/json"
#define TYPE_TEXT "text/plain; charset=utf-8"

struct response {
    int status;
    const char *type; // NULL with no body
    const char *body;
    size_t length;
    const char *headers; // more lines, each ending in CRLF; may be NULL
    const char *etag;    // with one the client may keep the body, and asks before each use
    const char *policy;  // Content-Security-Policy; by default nothing is allowed
    int64_t retry_ms;
};

void response_send(exchange *exchange, const struct response *response);
// An error in the API's shape. `response` gives the status, and any headers.
void response_fail(exchange *exchange, struct response response, enum error error,
                   const char *message);
