// One pass over the journal of every slot, which hands the entries that are due to their kinds.
#pragma once

#include "fanwire/journal.h"

#define JOURNAL_KINDS_MAX 16

struct journal_handler {
    const struct journal_kind *kind;
    void *context;
};

struct sweep_plan {
    redis *redis;
    store *store;
    stats *stats;
    const struct journal_handler *handlers; // ends with a NULL kind
    bool skips_grace;
    bool replays; // finished entries become pending again
    bool trims;   // old finished entries are dropped
    const bool *is_stopped;
    // `reached_all` is false if some slot could not be read.
    void (*done)(void *context, bool reached_all, int64_t entries_seen);
    void *context;
};

void sweep_start(const struct sweep_plan *plan);
// The call that removes finished entries, for the caller to send.
redis_call *sweep_removal(store *store, unsigned slot, const struct journal_kind *kind,
                          const struct journal_entry *entries, size_t count);
