// A change on Cluster, as calls of graph/step.lua that take turns between its two accounts.
#pragma once

#include "fanwire/buffer.h"
#include "fanwire/graph.h"

// `limits` must outlive the change; the rest is copied. The outcome is that of lib/outcome.lua.
void steps_run(app *app, const char *limits, const struct change *change, const buffer *line,
               void (*done)(void *context, enum reply_status status, int64_t outcome),
               void *context);
