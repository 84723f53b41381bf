// JSON-RPC 2.0 as text. Whatever cannot be read becomes a call that is already refused.
#pragma once

#include "call.h"

#define BATCH_MAX 100

// One WebSocket message: a list (utlist's DL) of at least one call.
call *rpc_read_message(app *app, const char *text, size_t length);
// The name and the body of a call over HTTP.
call *rpc_read_body(app *app, const char *method, const char *body, size_t length);
void rpc_write_answer(const call *call, buffer *out);
