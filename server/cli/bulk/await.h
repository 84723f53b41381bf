// Commands have nothing to do but their own work, so they send many calls and wait for them all.
// Each function runs the loop, and so is not for use inside a callback. One that returns false or
// NULL has said why with log_fatal.
#pragma once

#include "fanwire/app.h"
#include "fanwire/batch.h"
#include "fanwire/graph.h"
#include "fanwire/users.h"

// The caller frees the reply.
reply *await_call(app *app, redis_call *call);
// For a call whose reply says nothing.
bool await_success(app *app, redis_call *call);
// With success, the caller frees each of `replies`.
bool await_calls(app *app, redis_call *const *calls, size_t count, reply **replies);
// Hands over each item's result, in order.
bool await_batch(app *app, batch *batch,
                 void (*take)(void *context, size_t index, const reply *result), void *context);
bool await_changes(app *app, const struct change *changes, size_t count,
                   struct change_result *results);
// The caller gives at most about 1,000.
bool await_users(app *app, const struct user_change *changes, size_t count, struct user_rules rules,
                 struct user_result *results);
// Does the work that waits in the journal.
void await_journal(app *app);
void await_pause(app *app, int64_t ms);
// Whether a call succeeded.
bool status_is_ok(enum reply_status status);

// A read with one key, such as HGETALL, to which more arguments may be added.
redis_call *key_command(redis *redis, const char *name, const char *key);
