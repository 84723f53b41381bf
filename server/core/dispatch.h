// The gate that every call passes: rate, load, caller and params, and then the handler.
#pragma once

#include "call.h"
#include "fanwire/connection.h"
#include "fanwire/map.h"

// With a last item, and what a connection may already have waiting, this stays within BACKLOG_MAX.
#define RESULT_ROOM (BACKLOG_MAX / 2)

typedef struct dispatcher {
    buffer scratch; // for an answer on its way to a connection
    uint64_t last_tag;
    map http_allowances; // of callers that have no connection to keep theirs
} dispatcher;

dispatcher *dispatcher_new(void);
void dispatcher_free(dispatcher *dispatcher);

// Runs the call, whose identity is set. `allowance` is the caller's use of --calls-per-second.
void dispatch(call *call, int64_t *allowance);
// Charges the call to the allowance and returns 0, or else returns how many ms it is too early.
int64_t dispatch_spend(const call *call, int64_t *allowance);
// The allowance of a user or an address that calls over HTTP; valid until the next call.
int64_t *dispatch_http_allowance(dispatcher *dispatcher, const char *caller);
// Counts the call as running, and refuses it if too many are. Safe to repeat.
void dispatch_count_start(call *call);
void dispatch_count_end(const call *call);
