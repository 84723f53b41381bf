// Decides when this worker sweeps the journal, and whether the sweep must replay after a failover.
#include "fanwire/journal.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "fanwire/log.h"
#include "sweep.h"

// On one Redis the journal is mostly counts to record, and each sweep costs as much as a follow for
// every account that changed.
#define INTERVAL_MS 3000
#define CLUSTER_INTERVAL_MS 2000
#define PATIENCE_MS 100
// Finished entries are needed for a minute after a failover, but need not go on time.
#define SWEEPS_PER_TRIM 10

struct waiter {
    bool skips_grace;
    bool is_served; // by the sweep that is running
    callback done;
    void *context;
    struct waiter *prev, *next;
};

struct journal {
    loop *loop;
    redis *redis;
    store *store;
    stats *stats;
    struct journal_handler handlers[JOURNAL_KINDS_MAX + 1];
    timer *ticker;
    timer *patience;
    struct waiter *waiters;
    bool is_sweeping;
    bool is_stopped;
    unsigned good_sweeps; // in a row
    char *replayed_for;   // the incarnation for which the running sweep replays
};

static void begin(journal *journal);

static store_key incarnation_key(const journal *journal) {
    return store_area_key(journal->store, "site", "replayed");
}

static void release_waiters(journal *journal, bool (*is_due)(const struct waiter *waiter)) {
    struct waiter *due = NULL;
    struct waiter *waiter = NULL;
    struct waiter *next = NULL;
    DL_FOREACH_SAFE(journal->waiters, waiter, next) {
        if (journal->is_stopped || is_due(waiter)) {
            DL_DELETE(journal->waiters, waiter);
            DL_APPEND(due, waiter);
        }
    }
    DL_FOREACH_SAFE(due, waiter, next) {
        loop_later(journal->loop, waiter->done, waiter->context);
        free(waiter);
    }
}

static bool is_served(const struct waiter *waiter) {
    return waiter->is_served;
}

static bool is_impatient(const struct waiter *waiter) {
    return !waiter->skips_grace;
}

static void on_patience_over(void *journal) {
    release_waiters(journal, is_impatient);
}

static void on_swept(void *context, bool reached_all, int64_t entries_seen) {
    journal *journal = context;
    journal->is_sweeping = false;
    journal->good_sweeps = reached_all ? journal->good_sweeps + 1 : 0;
    journal->stats->gauges.journal_backlog = entries_seen;
    if (reached_all && journal->replayed_for) {
        redis_call *call = redis_command(journal->redis, "SET");
        redis_key(call, incarnation_key(journal).text);
        redis_arg(call, journal->replayed_for);
        redis_send(call, NULL, NULL);
    }
    free(journal->replayed_for);
    journal->replayed_for = NULL;
    release_waiters(journal, is_served);
    if (journal->waiters) {
        begin(journal);
    }
}

static void sweep(journal *journal, bool may_trim) {
    struct sweep_plan plan = {
        journal->redis,
        journal->store,
        journal->stats,
        journal->handlers,
        .replays = journal->replayed_for != NULL,
        // While a primary is away, nobody knows yet what its failover will lose.
        .trims = may_trim && journal->good_sweeps % SWEEPS_PER_TRIM == SWEEPS_PER_TRIM - 1,
        .is_stopped = &journal->is_stopped,
        .done = on_swept,
        .context = journal,
    };
    struct waiter *waiter = NULL;
    DL_FOREACH(journal->waiters, waiter) {
        waiter->is_served = true;
        plan.skips_grace |= waiter->skips_grace;
    }
    sweep_start(&plan);
}

static void on_incarnation(void *context, const reply *reply) {
    journal *journal = context;
    const char *current = redis_incarnation(journal->redis);
    const char *replayed = reply_text(reply);
    bool is_same = replayed && strcmp(replayed, current) == 0;
    if (!reply_failed(reply) && !is_same) {
        log_debug("the Cluster's primaries are new to this store; replaying recent changes");
        // Twice, as a stranded primary may still answer a worker for a moment after the first time.
        bool is_second = replayed && replayed[0] == '~' && strcmp(replayed + 1, current) == 0;
        journal->replayed_for = text_format("%s%s", replayed && !is_second ? "~" : "", current);
    }
    sweep(journal, is_same && redis_is_up(journal->redis));
}

static void begin(journal *journal) {
    journal->is_sweeping = true;
    if (!store_is_cluster(journal->store)) {
        sweep(journal, false);
        return;
    }
    redis_call *call = redis_command(journal->redis, "GET");
    redis_key(call, incarnation_key(journal).text);
    redis_send(call, on_incarnation, journal);
}

static void on_turn(void *context, const reply *reply) {
    journal *journal = context;
    // A full Redis grants nobody the turn, yet erasing is what makes room.
    bool is_ours = reply_failed(reply) ? reply_status(reply) == REPLY_FULL : !reply_is_nil(reply);
    if (journal->is_sweeping) {
        return;
    }
    if (is_ours) {
        begin(journal);
    } else {
        journal->stats->gauges.journal_backlog = 0;
    }
}

static int64_t interval_ms(const journal *journal) {
    return store_is_cluster(journal->store) ? CLUSTER_INTERVAL_MS : INTERVAL_MS;
}

static void on_tick(void *context) {
    journal *journal = context;
    redis_call *call = redis_command(journal->redis, "SET");
    redis_key(call, store_area_key(journal->store, "site", "sweeping").text);
    redis_arg(call, "1");
    redis_arg(call, "PX");
    if (journal->is_sweeping) {
        // A long sweep keeps the turn, so that no other worker repeats its work.
        redis_arg_int(call, interval_ms(journal) * 3 / 2);
    } else {
        redis_arg_int(call, interval_ms(journal) * 9 / 10);
        redis_arg(call, "NX");
    }
    redis_send(call, on_turn, journal);
}

journal *journal_new(loop *loop, redis *redis, store *store, stats *stats) {
    journal *journal = memory_new(sizeof *journal);
    *journal = (struct journal){loop, redis, store, stats};
    journal->ticker = timer_new(loop, on_tick, journal);
    journal->patience = timer_new(loop, on_patience_over, journal);
    return journal;
}

void journal_stop(journal *journal) {
    journal->is_stopped = true;
    timer_stop(journal->ticker);
    release_waiters(journal, is_served);
}

void journal_free(journal *journal) {
    timer_free(journal->ticker);
    timer_free(journal->patience);
    free(journal);
}

void journal_register(journal *journal, const struct journal_kind *kind, void *context) {
    size_t count = 0;
    while (journal->handlers[count].kind) {
        count++;
    }
    assert(count < JOURNAL_KINDS_MAX);
    journal->handlers[count] = (struct journal_handler){kind, context};
}

void journal_start(journal *journal) {
    timer_start(journal->ticker, interval_ms(journal) / 2, interval_ms(journal));
}

void journal_sweep(journal *journal, bool skip_grace, callback done, void *context) {
    struct waiter *waiter = memory_new(sizeof *waiter);
    *waiter = (struct waiter){.skips_grace = skip_grace, .done = done, .context = context};
    DL_APPEND(journal->waiters, waiter);
    if (!skip_grace && !timer_is_running(journal->patience)) {
        timer_start(journal->patience, PATIENCE_MS, 0);
    }
    if (!journal->is_sweeping) {
        begin(journal);
    }
}

void journal_finish(journal *journal, const char *kind, const struct journal_entry *entry) {
    const struct journal_handler *handler = journal->handlers;
    while (handler->kind && strcmp(handler->kind->name, kind) != 0) {
        handler++;
    }
    assert(handler->kind);
    unsigned slot = store_slot_of(journal->store, entry->id);
    redis_send(sweep_removal(journal->store, slot, handler->kind, entry, 1), NULL, NULL);
}
