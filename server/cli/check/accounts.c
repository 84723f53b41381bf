// An account against the site's indexes, from both ends, and what a deleted one leaves behind.
#include <stdlib.h>

#include "sweeps.h"

// The answers of check/listing and check/standing.
enum { LISTED_AT = 1, LISTED_IN_COUNTER, LISTED_WITH_HANDLE, LISTED_AS_OWNER };
enum { STANDING_SCORE = 1, STANDING_FANS, STANDING_RECORDED, STANDING_STALE };

struct repair_wait {
    enum reply_status status;
    bool is_done;
};

static redis_call *site_call(app *app, const char *script, const char *id) {
    redis_call *call = store_area_script(app->store, script, "site");
    redis_arg(call, id);
    return call;
}

// The detail is a handle that the person has or that the index gives them.
static size_t ask_listing(app *app, struct subject person, redis_call **calls) {
    calls[0] = account_call(app, "check/user", person.id);
    calls[1] = site_call(app, "check/listing", person.id);
    redis_arg(calls[1], person.detail);
    return 2;
}

// NULL unless the account is a live person's.
static const reply *live_person(const char *id, const reply *answer) {
    const reply *user = reply_at(answer, 1);
    bool is_live = state_is_live(reply_text(reply_at(user, STORED_STATE)));
    return is_live && id_kind_of(id) == ID_USER ? user : NULL;
}

static bool has_handle(struct subject person, const reply *user) {
    const char *handle = reply_text(reply_at(user, STORED_HANDLE));
    return handle && strcmp(handle, person.detail) == 0;
}

static void judge_claim(struct subject person, reply *const *answers, buffer *fault) {
    bool is_indexed = reply_int(reply_at(answers[1], LISTED_WITH_HANDLE));
    if (is_indexed && !has_handle(person, live_person(person.id, answers[0]))) {
        buffer_printf(fault, "`usernames` gives %s to %s, who does not have it", person.detail,
                      person.id);
    }
}

static void judge_listing(struct subject person, reply *const *answers, buffer *fault) {
    const reply *user = live_person(person.id, answers[0]);
    const reply *listed_at = reply_at(answers[1], LISTED_AT);
    if (!user) {
        if (reply_text(listed_at)) {
            buffer_printf(fault, "%s is in `directory`, but is no live person", person.id);
        }
    } else if (!reply_text(listed_at)) {
        buffer_printf(fault, "%s is missing from `directory`", person.id);
    } else if (reply_int(listed_at) != reply_int(reply_at(user, STORED_CREATED))) {
        buffer_printf(fault, "%s has another time in `directory` than in its account", person.id);
    } else if (!reply_int(reply_at(answers[1], LISTED_IN_COUNTER))) {
        buffer_printf(fault, "the id counter is behind %s", person.id);
    } else if (has_handle(person, user) && !reply_int(reply_at(answers[1], LISTED_AS_OWNER))) {
        buffer_printf(fault, "%s has the username %s, but `usernames` does not say so", person.id,
                      person.detail);
    }
}

static void on_repaired(void *context, enum reply_status status) {
    *(struct repair_wait *)context = (struct repair_wait){status, true};
}

static bool mend_listing(app *app, struct subject person) {
    struct repair_wait wait = {0};
    users_repair(app, person.id, *person.detail ? person.detail : NULL, on_repaired, &wait);
    loop_run_until(app->loop, &wait.is_done);
    return status_is_ok(wait.status);
}

static const struct inspection claim_inspection = {"claim", ask_listing, judge_claim, mend_listing};
static const struct inspection listing_inspection = {"listing", ask_listing, judge_listing,
                                                     mend_listing};

static size_t ask_ranking(app *app, struct subject account, redis_call **calls) {
    calls[0] = account_call(app, "check/standing", account.id);
    calls[1] = site_call(app, "check/rank", account.id);
    return 2;
}

// These two lag by design: while the journal has the account, nothing is wrong, server or not.
static void judge_ranking(struct subject account, reply *const *answers, buffer *fault) {
    long long score = reply_int(reply_at(answers[0], STANDING_SCORE));
    long long ranked = reply_int(reply_at(answers[1], 1));
    long long fans = reply_int(reply_at(answers[0], STANDING_FANS));
    long long recorded = reply_int(reply_at(answers[0], STANDING_RECORDED));
    if (trail_is_pending(answers[0])) {
        return;
    }
    if (score != ranked) {
        buffer_printf(fault, "%s has %lld in `top`, and should have %lld", account.id, ranked,
                      score);
    } else if (!reply_is_nil(reply_at(answers[0], STANDING_FANS)) && fans != recorded) {
        buffer_printf(fault, "%s has %lld fans, but its history ends at %lld", account.id, fans,
                      recorded);
    } else if (reply_text(reply_at(answers[0], STANDING_STALE))) {
        buffer_printf(fault, "%s is marked `stale`, but no recount waits", account.id);
    }
}

static bool mend_ranking(app *app, struct subject account) {
    redis_call *call = store_account_script(app->store, "check/journal", account.id);
    redis_arg(call, "count");
    redis_arg(call, account.id);
    redis_arg(call, "");
    return await_success(app, call);
}

static const struct inspection ranking_inspection = {"ranking", ask_ranking, judge_ranking,
                                                     mend_ranking};

static size_t ask_remains(app *app, struct subject account, redis_call **calls) {
    calls[0] = account_call(app, "check/remains", account.id);
    return 1;
}

static void judge_remains(struct subject account, reply *const *answers, buffer *fault) {
    const char *leftover = reply_text(reply_at(answers[0], 2));
    if (leftover) {
        buffer_printf(fault, "%s %s, but still has data in `%s`", account.id,
                      reply_text(reply_at(answers[0], 1)) ? "is deleted" : "does not exist",
                      leftover);
    }
}

static bool mend_remains(app *app, struct subject account) {
    return await_success(app, account_call(app, "check/erase_again", account.id));
}

static const struct inspection remains_inspection = {"remains", ask_remains, judge_remains,
                                                     mend_remains};

static bool sweep_listings(checker *checker, struct subject *people, size_t count) {
    app *app = checker_app(checker);
    redis_call *calls[WALK_KEYS_MAX] = {0};
    reply *handles[WALK_KEYS_MAX];
    for (size_t i = 0; i < count; i++) {
        store_key key = store_account_key(app->store, people[i].id, "user");
        calls[i] = key_command(app->redis, "HGET", key.text);
        redis_arg(calls[i], "handle");
    }
    if (!await_calls(app, calls, count, handles)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        people[i].detail = reply_text(handles[i]) ? reply_text(handles[i]) : "";
    }
    bool succeeded = checker_inspect(checker, &listing_inspection, people, count);
    for (size_t i = 0; i < count; i++) {
        reply_free(handles[i]);
    }
    return succeeded;
}

bool sweep_accounts(checker *checker, const struct account_key *keys, size_t count) {
    struct {
        struct subject items[WALK_KEYS_MAX];
        size_t count;
    } owners = {0}, accounts = {0}, people = {0}, headings = {0};
    for (const struct account_key *key = keys; key < keys + count; key++) {
        struct subject subject = {key->id, ""};
        if (!key_is_of_pairs(key->name)) {
            owners.items[owners.count++] = subject;
        }
        if (strcmp(key->name, "user") != 0) {
            continue;
        }
        accounts.items[accounts.count++] = subject;
        if (id_kind_of(key->id) == ID_USER) {
            people.items[people.count++] = subject;
        } else {
            headings.items[headings.count++] = subject;
        }
    }
    return checker_inspect(checker, &remains_inspection, owners.items, owners.count) &&
           checker_inspect(checker, &ranking_inspection, accounts.items, accounts.count) &&
           checker_inspect(checker, &heading_account_inspection, headings.items, headings.count) &&
           sweep_listings(checker, people.items, people.count);
}

static struct subject account_of(const char *key, const char *member, arena *arena) {
    (void)key, (void)arena;
    return (struct subject){id_is_valid(member) ? member : NULL, ""};
}

static struct subject holder_of(const char *key, const char *member, arena *arena) {
    (void)key;
    const char *tab = strchr(member, '\t');
    if (!tab || tab == member || !id_is_valid(tab + 1)) {
        return (struct subject){0};
    }
    return (struct subject){tab + 1, arena_copy(arena, member, (size_t)(tab - member))};
}

bool sweep_site(checker *checker) {
    const store *store = checker_app(checker)->store;
    store_key directory = store_area_key(store, "site", "directory");
    store_key usernames = store_area_key(store, "site", "usernames");
    store_key top = store_area_key(store, "site", "top");
    return sweep_collection(checker, (struct collection){usernames.text}, &claim_inspection,
                            holder_of) &&
           sweep_collection(checker, (struct collection){directory.text}, &listing_inspection,
                            account_of) &&
           sweep_collection(checker, (struct collection){top.text}, &ranking_inspection,
                            account_of);
}
