// The right to deliver webhooks, which one worker of all holds at a time. It lapses a few seconds
// after its holder last renewed it.
#pragma once

#include "fanwire/app.h"

typedef struct lease lease;

// Keeps trying to take the lease. `on_change` gets true and false in turn, never inside this call.
lease *lease_new(app *app, void (*on_change)(void *context, bool is_held), void *context);
// Exact even when the process has been held up and `on_change` has yet to run.
bool lease_is_held(const lease *lease);
// Gives the lease up for good. Runs the loop for a moment, so that Redis hears of it.
void lease_stop(lease *lease);
// Once no call to Redis is left.
void lease_free(lease *lease);
