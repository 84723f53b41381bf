// Knows how many webhooks wait in each slot, and keeps their sum under the cap. Scripts publish a
// hint for each write to an outbox; a sweep of all slots makes up for hints that were lost.
#pragma once

#include "fanwire/app.h"

typedef struct backlog backlog;

// `on_entries` says that a slot's outbox has entries that may be new.
backlog *backlog_new(app *app, void (*on_entries)(void *context, unsigned slot), void *context);
void backlog_start(backlog *backlog);
void backlog_stop(backlog *backlog);
// For whoever has just read a slot's outbox.
void backlog_record(backlog *backlog, unsigned slot, int64_t waiting);
// When stopped, and once no call to Redis is left.
void backlog_free(backlog *backlog);
