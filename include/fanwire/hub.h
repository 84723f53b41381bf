// Who in this worker listens to which account, and the feed from Redis that keeps them up to date.
#pragma once

#include <stdbool.h>

typedef struct hub hub;

bool hub_is_live(const hub *hub);
// One Redis only. Calls `done` once the hub has heard of every change made before this call, or
// with false if it cannot tell.
void hub_catch_up(hub *hub, void (*done)(void *context, bool is_caught_up), void *context);
