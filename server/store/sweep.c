#include "sweep.h"

#include <stdlib.h>
#include <string.h>

#include "fanwire/arena.h"
#include "fanwire/buffer.h"

// Slots that are read at once.
#define LANES 256
// Calls wait behind the script that handles a page, so it should take well under a millisecond.
#define PAGE_SIZE 32

struct sweep {
    struct sweep_plan plan;
    unsigned next_slot;
    size_t lanes_running;
    bool has_failed;
    int64_t entries_seen;
};

// Works through one slot after another.
struct lane {
    struct sweep *sweep;
    unsigned slot;
    unsigned primary;   // that the current page was asked of
    int64_t until_us;   // entries stamped after the slot's first page are the next sweep's
    size_t left_behind; // entries that were passed over, and so still come first
    bool has_more;
    size_t works_running;
    arena arena; // of the current page
};

struct journal_work {
    struct lane *lane;
    const struct journal_kind *kind;
    struct journal_entry *entries;
    size_t count;
};

static void take_slot(struct lane *lane);
static void read_page(struct lane *lane);

redis_call *sweep_removal(store *store, unsigned slot, const struct journal_kind *kind,
                          const struct journal_entry *entries, size_t count) {
    redis_call *call = store_slot_script(store, "journal/finish", slot);
    redis_arg_int(call, kind->is_replayed);
    buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        text.length = 0;
        buffer_printf(&text, "%s %s %s", kind->name, entries[i].id, entries[i].detail);
        redis_arg_bytes(call, text.data, text.length);
        redis_arg_int(call, entries[i].stamp);
    }
    buffer_free(&text);
    return call;
}

static bool gave_up(struct lane *lane, const reply *reply) {
    if (!reply_failed(reply)) {
        return false;
    }
    lane->sweep->has_failed = true;
    take_slot(lane);
    return true;
}

static void end_work(struct lane *lane) {
    if (--lane->works_running > 0) {
        return;
    }
    arena_free(&lane->arena);
    if (lane->has_more && !*lane->sweep->plan.is_stopped) {
        read_page(lane);
    } else {
        take_slot(lane);
    }
}

void journal_work_end(journal_work *work, bool succeeded) {
    struct lane *lane = work->lane;
    const struct sweep_plan *plan = &lane->sweep->plan;
    if (succeeded) {
        redis_call *call =
            sweep_removal(plan->store, lane->slot, work->kind, work->entries, work->count);
        // After a failover the entries may be there still, and the work that was done for them not.
        redis_pin(call, lane->primary);
        redis_send(call, NULL, NULL);
        plan->stats->counters.journal_entries_finished += (int64_t)work->count;
        lane->left_behind -= work->count;
    }
    end_work(lane);
}

static void hand_over(struct lane *lane, const struct journal_handler *handler, const reply *page,
                      int64_t now_us) {
    const struct journal_kind *kind = handler->kind;
    int64_t grace_us = lane->sweep->plan.skips_grace ? 0 : kind->grace_ms * 1000;
    size_t skipped = strlen(kind->name);
    journal_work *work = NULL;
    for (size_t i = 0; i + 1 < reply_count(page); i += 2) {
        const char *text = reply_text(reply_at(page, i));
        int64_t stamp = reply_int(reply_at(page, i + 1));
        if (strncmp(text, kind->name, skipped) != 0 || text[skipped] != ' ' ||
            now_us - stamp < grace_us) {
            continue;
        }
        if (!work) {
            work = arena_alloc(&lane->arena, sizeof *work);
            size_t size = reply_count(page) / 2 * sizeof *work->entries;
            *work = (journal_work){lane, kind, arena_alloc(&lane->arena, size)};
        }
        char *rest = arena_text(&lane->arena, text + skipped + 1);
        const char *id = strsep(&rest, " ");
        work->entries[work->count++] = (struct journal_entry){id, rest ? rest : "", stamp};
    }
    if (work) {
        lane->works_running++;
        kind->handle(handler->context, work->entries, work->count, work);
    }
}

static void on_page(void *context, const reply *reply) {
    struct lane *lane = context;
    if (gave_up(lane, reply)) {
        return;
    }
    int64_t now_us = reply_int(reply_at(reply, 0));
    const struct reply *page = reply_at(reply, 1);
    size_t count = reply_count(page) / 2;
    lane->until_us = lane->until_us ? lane->until_us : now_us;
    lane->has_more = count == PAGE_SIZE || reply_int(reply_at(reply, 2));
    lane->left_behind += count;
    lane->sweep->entries_seen += (int64_t)count;
    lane->works_running = 1;
    const struct sweep_plan *plan = &lane->sweep->plan;
    for (const struct journal_handler *handler = plan->handlers;
         handler->kind && !*plan->is_stopped; handler++) {
        hand_over(lane, handler, page, now_us);
    }
    end_work(lane);
}

static void read_page(struct lane *lane) {
    const struct sweep_plan *plan = &lane->sweep->plan;
    lane->primary = redis_primary_of(plan->redis, lane->slot);
    redis_call *call = store_slot_script(plan->store, "journal/read", lane->slot);
    redis_arg_int(call, lane->until_us);
    redis_arg_int(call, (int64_t)lane->left_behind);
    redis_arg_int(call, PAGE_SIZE);
    redis_arg_int(call, plan->trims);
    redis_send(call, on_page, lane);
}

static void replay_from(struct lane *lane, int64_t stamp);

static void on_replayed(void *context, const reply *reply) {
    struct lane *lane = context;
    if (gave_up(lane, reply)) {
        return;
    }
    if (reply_is_nil(reply)) {
        read_page(lane);
    } else {
        replay_from(lane, reply_int(reply));
    }
}

static void replay_from(struct lane *lane, int64_t stamp) {
    redis_call *call = store_slot_script(lane->sweep->plan.store, "journal/replay", lane->slot);
    redis_arg_int(call, stamp);
    redis_send(call, on_replayed, lane);
}

static void on_exists(void *context, const reply *reply) {
    struct lane *lane = context;
    if (gave_up(lane, reply)) {
        return;
    }
    if (reply_int(reply) == 0) {
        take_slot(lane);
    } else if (lane->sweep->plan.replays) {
        replay_from(lane, 0);
    } else {
        read_page(lane);
    }
}

// Most slots have no journal, and a plain command finds that out ten times faster than a script.
static void take_slot(struct lane *lane) {
    struct sweep *sweep = lane->sweep;
    const struct sweep_plan *plan = &sweep->plan;
    if (sweep->next_slot < store_slot_count(plan->store) && !*plan->is_stopped) {
        *lane = (struct lane){.sweep = sweep, .slot = sweep->next_slot++};
        redis_call *call = redis_command(plan->redis, "EXISTS");
        redis_key(call, store_slot_key(plan->store, lane->slot, "pending").text);
        if (plan->replays || plan->trims) {
            redis_arg(call, store_slot_key(plan->store, lane->slot, "recent").text);
        }
        redis_send(call, on_exists, lane);
        return;
    }
    free(lane);
    if (--sweep->lanes_running == 0) {
        plan->done(plan->context, !sweep->has_failed && !*plan->is_stopped, sweep->entries_seen);
        free(sweep);
    }
}

void sweep_start(const struct sweep_plan *plan) {
    struct sweep *sweep = memory_new(sizeof *sweep);
    size_t lanes = MIN_OF(store_slot_count(plan->store), LANES);
    *sweep = (struct sweep){.plan = *plan, .lanes_running = lanes};
    for (size_t i = 0; i < lanes; i++) {
        struct lane *lane = memory_new(sizeof *lane);
        lane->sweep = sweep;
        take_slot(lane);
    }
}
