// Lets a worker's clients go a few at a time, so that they do not all come back in one instant.
#pragma once

#include "worker.h"

typedef struct drain drain;

// Calls `done` once: when no client and no call is left, or when the time is well over.
drain *drain_new(transport *transport, callback done, void *context);
// Takes NULL.
void drain_free(drain *drain);
