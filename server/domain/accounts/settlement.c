#include "settlement.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "fanwire/arena.h"
#include "fanwire/batch.h"
#include "fanwire/id.h"
#include "fanwire/memory.h"
#include "fanwire/profiles.h"
#include "fanwire/users.h"

#define USERS_PER_SCRIPT 100
#define ROUNDS_MAX 8
#define GRACE_MS 3000
// The journal keeps the site's entries under this id, which shares the site's slot.
#define SITE "site"

struct person {
    const char *id;
    const char *old_handle;
    const char *last_handle; // from the round before
    const char *created;     // "" if not live
    const char *handle;
    const char *rival; // has the handle in the index
    bool has_lost;     // the rival still had it after being settled itself
    enum { MUST_READ, MUST_APPLY, MUST_VERIFY, SETTLED } step;
    struct person *prev, *next;
};

struct finished_entry {
    const char *kind;
    struct journal_entry entry;
    struct finished_entry *next;
};

struct settlement {
    app *app;
    arena arena;
    struct person *people;
    struct finished_entry *entries;
    int rounds;
    size_t calls;
    enum reply_status status;
    settlement_callback done;
    void *context;
};

struct chunk {
    settlement *settlement;
    size_t count;
    struct person *people[USERS_PER_SCRIPT];
};

static const char *keep(settlement *settlement, const char *text) {
    return arena_text(&settlement->arena, text ? text : "");
}

static struct person *person_new(settlement *settlement, const char *id, const char *old_handle) {
    struct person *person = arena_alloc(&settlement->arena, sizeof *person);
    *person = (struct person){keep(settlement, id), keep(settlement, old_handle), "", "", ""};
    return person;
}

static void learn(settlement *settlement, struct person *person, const reply *listing) {
    const char *created = keep(settlement, reply_text(reply_at(listing, 0)));
    const char *handle = keep(settlement, reply_text(reply_at(listing, 1)));
    bool is_same = strcmp(created, person->created) == 0 && strcmp(handle, person->handle) == 0;
    person->step = person->step == MUST_VERIFY && is_same ? SETTLED : MUST_APPLY;
    if (person->has_lost) {
        profiles_forget(settlement->app->profiles, person->id);
    }
    if (!is_same) {
        person->last_handle = person->handle;
        person->created = created;
        person->handle = handle;
        person->rival = NULL;
        person->has_lost = false;
    }
}

static void note(settlement *settlement, const char *kind, struct journal_entry entry) {
    struct finished_entry *finished = arena_alloc(&settlement->arena, sizeof *finished);
    *finished = (struct finished_entry){kind, entry};
    LL_PREPEND(settlement->entries, finished);
}

void settlement_note_claim(settlement *settlement, const char *id, const char *handle,
                           int64_t stamp) {
    char *detail = text_format("%s %s", id, handle);
    note(settlement, "claim", (struct journal_entry){SITE, keep(settlement, detail), stamp});
    free(detail);
}

static void finish(settlement *settlement) {
    struct finished_entry *finished;
    if (settlement->status == REPLY_OK) {
        LL_FOREACH(settlement->entries, finished) {
            journal_finish(settlement->app->journal, finished->kind, &finished->entry);
        }
    }
    settlement->done(settlement->context, settlement->status);
    settlement_free(settlement);
}

// The rival may hold the handle only in the index, so it is settled first, and gets one chance.
static void meet_rival(settlement *settlement, struct person *person, const char *rival) {
    person->step = MUST_READ;
    if (person->rival && strcmp(person->rival, rival) == 0) {
        person->has_lost = true;
        return;
    }
    person->rival = keep(settlement, rival);
    struct person *other = person_new(settlement, rival, person->handle);
    DL_PREPEND(settlement->people, other);
}

static void read_users(settlement *settlement);

static void on_applied(void *context, const reply *results) {
    struct chunk *chunk = context;
    settlement *settlement = chunk->settlement;
    if (reply_failed(results)) {
        settlement->status = reply_status(results);
        chunk->count = 0;
    }
    for (size_t index = 0; index < chunk->count; index++) {
        struct person *person = chunk->people[index];
        const reply *result = reply_at(results, index);
        const char *rival = reply_text(reply_at(result, 1));
        int64_t stamp = reply_int(reply_at(result, 2));
        person->step = reply_int(reply_at(result, 0)) ? MUST_VERIFY : SETTLED;
        if (stamp) {
            settlement_note_claim(settlement, person->id, person->handle, stamp);
        }
        if (rival) {
            meet_rival(settlement, person, rival);
        }
    }
    if (--settlement->calls == 0) {
        read_users(settlement);
    }
}

// Sends up to one script's worth, starting at `person`. Returns where the next starts.
static struct person *apply_some(settlement *settlement, struct person *person) {
    struct chunk *chunk = arena_alloc(&settlement->arena, sizeof *chunk);
    chunk->settlement = settlement;
    redis_call *call = store_area_script(settlement->app->store, "accounts/settle", SITE);
    for (; person && chunk->count < USERS_PER_SCRIPT; person = person->next) {
        if (person->step == MUST_APPLY) {
            chunk->people[chunk->count++] = person;
            redis_arg(call, person->id);
            redis_arg(call, person->created);
            redis_arg(call, person->handle);
            redis_arg(call, person->old_handle);
            redis_arg(call, person->last_handle);
        }
    }
    settlement->calls++;
    redis_send(call, on_applied, chunk);
    return person;
}

static bool is_to_be_read(const struct person *person) {
    return person->step == MUST_READ || person->step == MUST_VERIFY;
}

static void on_read(void *context, const batch *batch, const reply *failure) {
    settlement *settlement = context;
    if (failure) {
        settlement->status = reply_status(failure);
        finish(settlement);
        return;
    }
    size_t index = 0;
    struct person *person;
    DL_FOREACH(settlement->people, person) {
        if (is_to_be_read(person)) {
            learn(settlement, person, batch_result(batch, index++));
        }
    }
    for (person = settlement->people; person;) {
        person = person->step == MUST_APPLY ? apply_some(settlement, person) : person->next;
    }
    if (settlement->calls == 0) {
        finish(settlement);
    }
}

static void read_users(settlement *settlement) {
    if (settlement->status == REPLY_OK && ++settlement->rounds > ROUNDS_MAX) {
        settlement->status = REPLY_UNKNOWN;
    }
    if (settlement->status != REPLY_OK) {
        finish(settlement);
        return;
    }
    batch *batch = batch_new(settlement->app->store, "accounts/listing");
    struct person *person;
    DL_FOREACH(settlement->people, person) {
        if (is_to_be_read(person)) {
            batch_item(batch, person->id);
            batch_arg(batch, person->has_lost ? person->handle : "");
        }
    }
    batch_run(batch, settlement->app->loop, on_read, settlement);
}

settlement *settlement_new(app *app) {
    settlement *settlement = memory_new(sizeof *settlement);
    settlement->app = app;
    return settlement;
}

void settlement_free(settlement *settlement) {
    arena_free(&settlement->arena);
    free(settlement);
}

void settlement_add(settlement *settlement, const char *id, const char *old_handle) {
    struct person *person = person_new(settlement, id, old_handle);
    DL_APPEND(settlement->people, person);
}

void settlement_add_written(settlement *settlement, const char *id, const char *old_handle,
                            int64_t stamp, const reply *listing) {
    settlement_add(settlement, id, old_handle);
    struct person *person = settlement->people->prev;
    note(settlement, "listing", (struct journal_entry){person->id, person->old_handle, stamp});
    if (listing) {
        learn(settlement, person, listing);
    }
}

void settlement_run(settlement *settlement, settlement_callback done, void *context) {
    settlement->done = done;
    settlement->context = context;
    read_users(settlement);
}

void users_repair(app *app, const char *id, const char *handle, settlement_callback done,
                  void *context) {
    settlement *settlement = settlement_new(app);
    settlement_add(settlement, id, handle);
    settlement_run(settlement, done, context);
}

static void end_work(void *work, enum reply_status status) {
    journal_work_end(work, status == REPLY_OK);
}

// The detail is the handle that the user had before.
static void resume_listings(void *app, const struct journal_entry *entries, size_t count,
                            journal_work *work) {
    settlement *settlement = settlement_new(app);
    for (size_t index = 0; index < count; index++) {
        settlement_add(settlement, entries[index].id, entries[index].detail);
    }
    settlement_run(settlement, end_work, work);
}

// The detail is "ID HANDLE".
static void resume_claims(void *app, const struct journal_entry *entries, size_t count,
                          journal_work *work) {
    settlement *settlement = settlement_new(app);
    for (size_t index = 0; index < count; index++) {
        const char *detail = entries[index].detail;
        size_t length = strcspn(detail, " ");
        const char *id = arena_copy(&settlement->arena, detail, length);
        if (id_is_valid(id)) {
            settlement_add(settlement, id, detail[length] ? detail + length + 1 : NULL);
        }
    }
    settlement_run(settlement, end_work, work);
}

void settlement_register(app *app) {
    static const struct journal_kind listing = {"listing", GRACE_MS, true, resume_listings};
    static const struct journal_kind claim = {"claim", GRACE_MS, true, resume_claims};
    journal_register(app->journal, &listing, app);
    journal_register(app->journal, &claim, app);
}
