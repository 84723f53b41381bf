// On Cluster a write has three steps: claim the usernames, write the users, settle the indexes.
// On one Redis the second does it all.
#include "fanwire/users.h"

#include <stdlib.h>
#include <string.h>

#include "fanwire/arena.h"
#include "fanwire/batch.h"
#include "fanwire/memory.h"
#include "fanwire/profiles.h"
#include "settlement.h"

#define CLAIMS_PER_SCRIPT 100

struct item {
    const char *id;
    int64_t stamp;
    const char *handle;
    // As accounts/write takes them.
    const char *pins;
    const char *fields[USER_FIELD_COUNT];
    bool is_claimed;
    bool claim_failed;
};

struct writing {
    app *app;
    arena arena;
    struct user_rules rules;
    struct item *items;
    struct user_result *results;
    size_t count;
    size_t claimed_until; // items before this have had their turn
    size_t claiming_until;
    settlement *settlement;
    users_callback done;
    void *context;
};

static void finish(void *context, enum reply_status status) {
    struct writing *writing = context;
    if (writing->settlement) {
        settlement_free(writing->settlement);
    }
    writing->done(writing->context, status == REPLY_OK ? writing->results : NULL, status);
    arena_free(&writing->arena);
    free(writing);
}

static void on_settled(void *context, enum reply_status status) {
    // The users are written, so the caller must not be told that nothing happened.
    finish(context, status == REPLY_OK ? REPLY_OK : REPLY_UNKNOWN);
}

static void take_result(struct writing *writing, size_t index, const reply *result) {
    const struct item *item = &writing->items[index];
    enum user_outcome outcome = (enum user_outcome)reply_int(reply_at(result, 0));
    writing->results[index] = (struct user_result){outcome, reply_int(reply_at(result, 1)) != 0};
    // The feed says so too, but may be slower than the caller's next call.
    if (outcome <= USER_CHANGED || writing->rules.source == SOURCE_FETCH) {
        profiles_forget(writing->app->profiles, item->id);
    }
    int64_t stamp = reply_int(reply_at(result, 2));
    const reply *listing = reply_at(result, 4);
    if (stamp) {
        settlement_add_written(writing->settlement, item->id, reply_text(reply_at(result, 3)),
                               stamp, listing);
    }
    const char *handle = reply_text(reply_at(listing, 1));
    if (item->is_claimed && (!handle || strcmp(handle, item->handle) != 0)) {
        settlement_add(writing->settlement, item->id, item->handle);
    }
}

static void on_written(void *context, const batch *batch, const reply *failure) {
    struct writing *writing = context;
    if (failure) {
        finish(writing, reply_status(failure));
        return;
    }
    for (size_t index = 0; index < writing->count; index++) {
        take_result(writing, index, batch_result(batch, index));
    }
    settlement *settlement = writing->settlement;
    writing->settlement = NULL;
    settlement_run(settlement, on_settled, writing);
}

static void write_users(struct writing *writing) {
    static const char *const sources[] = {"claims", "fetch", "put"};
    static const char *const clashes[] = {"keep", "null", "refuse"};
    static const char *const choices[] = {"any", "new", "existing"};
    batch *batch = batch_new(writing->app->store, "accounts/write");
    batch_arg(batch, sources[writing->rules.source]);
    batch_arg(batch, clashes[writing->rules.clash]);
    batch_arg(batch, choices[writing->rules.which]);
    batch_arg_int(batch, writing->rules.spares_passwords);
    batch_arg_int(batch, writing->rules.is_dry_run);
    for (size_t index = 0; index < writing->count; index++) {
        const struct item *item = &writing->items[index];
        batch_item(batch, item->id);
        batch_arg_int(batch, item->stamp);
        batch_arg(batch, item->handle);
        batch_arg_int(batch, item->claim_failed);
        batch_arg(batch, item->pins);
        for (int field = 0; field < USER_FIELD_COUNT; field++) {
            batch_arg(batch, item->fields[field]);
        }
    }
    batch_run(batch, writing->app->loop, on_written, writing);
}

static void claim_usernames(struct writing *writing);

static void on_claimed(void *context, const reply *results) {
    struct writing *writing = context;
    if (reply_failed(results)) {
        finish(writing, reply_status(results));
        return;
    }
    for (size_t taken = 0; writing->claimed_until < writing->claiming_until;) {
        struct item *item = &writing->items[writing->claimed_until++];
        if (*item->handle) {
            const reply *result = reply_at(results, taken++);
            int64_t stamp = reply_int(reply_at(result, 1));
            item->claim_failed = reply_int(reply_at(result, 0)) != 0;
            item->is_claimed = stamp != 0;
            if (item->is_claimed) {
                settlement_note_claim(writing->settlement, item->id, item->handle, stamp);
            }
        }
    }
    claim_usernames(writing);
}

static void claim_usernames(struct writing *writing) {
    redis_call *call = NULL;
    for (size_t sent = 0; writing->claiming_until < writing->count && sent < CLAIMS_PER_SCRIPT;) {
        const struct item *item = &writing->items[writing->claiming_until++];
        if (!*item->handle) {
            continue;
        }
        if (sent++ == 0) {
            call = store_area_script(writing->app->store, "accounts/claim", "site");
            redis_arg_int(call, writing->rules.is_dry_run);
        }
        redis_arg(call, item->id);
        redis_arg(call, item->handle);
    }
    if (call) {
        redis_send(call, on_claimed, writing);
    } else {
        write_users(writing);
    }
}

static const char *mark_given(arena *arena, const char *value) {
    if (!value) {
        return "";
    }
    size_t length = strlen(value);
    char *marked = arena_alloc(arena, length + 2);
    marked[0] = '=';
    memcpy(marked + 1, value, length + 1);
    return marked;
}

static struct item copy_change(arena *arena, const struct user_change *change) {
    struct item item = {arena_text(arena, change->id), change->stamp, "",
                        mark_given(arena, change->pins)};
    for (int field = 0; field < USER_FIELD_COUNT; field++) {
        item.fields[field] = mark_given(arena, change->fields[field]);
    }
    const char *username = change->fields[USER_USERNAME];
    char *handle = username ? username_handle(username) : NULL;
    if (handle) {
        item.handle = arena_text(arena, handle);
        free(handle);
    }
    return item;
}

void users_write(app *app, const struct user_change *changes, size_t count, struct user_rules rules,
                 users_callback done, void *context) {
    struct writing *writing = memory_new(sizeof *writing);
    *writing = (struct writing){.app = app, .rules = rules, .count = count, .done = done};
    writing->context = context;
    writing->settlement = settlement_new(app);
    writing->items = arena_alloc(&writing->arena, (count + 1) * sizeof *writing->items);
    writing->results = arena_alloc(&writing->arena, (count + 1) * sizeof *writing->results);
    for (size_t index = 0; index < count; index++) {
        writing->items[index] = copy_change(&writing->arena, &changes[index]);
    }
    if (store_is_cluster(app->store)) {
        claim_usernames(writing);
    } else {
        write_users(writing);
    }
}
