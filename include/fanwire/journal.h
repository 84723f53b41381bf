// Work that a script leaves for later, written with the change itself (lib/journal.lua), so that
// any worker can finish what a dead one began. An entry is "KIND ID DETAIL" with a stamp, and lives
// in the slot of the account ID. Handlers must be safe to repeat, and to run twice at once.
#pragma once

#include "fanwire/store.h"

typedef struct journal journal;
typedef struct journal_work journal_work;

struct journal_entry {
    const char *id;
    const char *detail; // may be empty
    int64_t stamp;
};

struct journal_kind {
    const char *name;
    // How long the entry is left to the worker that wrote it.
    int64_t grace_ms;
    // On Cluster, keep finished entries for a while, and hand them over again after a failover.
    bool is_replayed;
    // Gets at most 200 entries, which are valid until it calls journal_work_end, at once or later.
    void (*handle)(void *context, const struct journal_entry *entries, size_t count,
                   journal_work *work);
};

journal *journal_new(loop *loop, redis *redis, store *store, stats *stats);
// No sweep starts from now on.
void journal_stop(journal *journal);
void journal_free(journal *journal);
// `kind` must outlive the journal.
void journal_register(journal *journal, const struct journal_kind *kind, void *context);
// Sweeps every 3 seconds on one Redis and every 2 on Cluster; one worker takes each turn.
void journal_start(journal *journal);
// Sweeps now. With `skip_grace`, entries of every age are handed over, and `done` runs when all
// have been. Without, `done` runs after a moment even if a backlog is left.
void journal_sweep(journal *journal, bool skip_grace, callback done, void *context);

// With success the entries are removed, unless written again since. Otherwise they come back.
void journal_work_end(journal_work *work, bool succeeded);
// For the worker that wrote an entry and has finished the work itself.
void journal_finish(journal *journal, const char *kind, const struct journal_entry *entry);
