// One serving process: an app and a transport on one loop.
#pragma once

#include <signal.h>

#include "fanwire/transport.h"

// A worker sends this to its parent once it accepts. Real-time signals queue, so none is lost.
#define SIGNAL_WORKER_READY SIGRTMIN

// Serves until SIGTERM, and reloads on SIGHUP; the caller has blocked both. Returns the exit code.
int worker_run(const options *options, listeners *listeners, stats *stats, size_t index);
