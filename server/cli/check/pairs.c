// Every fact is met once from each side, so the sweep needs only one read on the far side: whether
// the mirror is there. A suspect then has both of its sides read whole.
#include <stdlib.h>

#include "pair_rules.h"
#include "sweeps.h"

// Each costs ten look-ups.
#define OTHERS_PER_CALL 200

struct pair_sweep {
    checker *checker;
    struct collection collections[WALK_KEYS_MAX];
    const char *ids[WALK_KEYS_MAX];
    enum fact facts[WALK_KEYS_MAX];
    size_t count;

    // The page at hand.
    struct member *members;
    bool *is_suspect;
};

static size_t ask_pair(app *app, struct subject pair, redis_call **calls) {
    calls[0] = account_call(app, "check/side", pair.id);
    redis_arg(calls[0], pair.detail);
    calls[1] = account_call(app, "check/side", pair.detail);
    redis_arg(calls[1], pair.id);
    return 2;
}

static void judge_pair(struct subject pair, reply *const *answers, buffer *fault) {
    struct side first = side_read(pair.id, pair.detail, reply_at(answers[0], 1), 0);
    struct side second = side_read(pair.detail, pair.id, reply_at(answers[1], 1), 0);
    first.is_in_inbox = reply_int(reply_at(answers[0], 2));
    second.is_in_inbox = reply_int(reply_at(answers[1], 2));
    pair_is_sound(&first, &second, fault);
}

static bool settle_pair(app *app, struct subject pair) {
    struct change change = {CHANGE_SETTLE, pair.id, pair.detail, .is_import = true};
    struct change_result result;
    return strcmp(pair.id, pair.detail) == 0 || await_changes(app, &change, 1, &result);
}

static const struct inspection pair_inspection = {"pair", ask_pair, judge_pair, settle_pair};

static bool suspect_pair(checker *checker, const char *id, const char *other) {
    bool is_first = strcmp(id, other) < 0;
    return checker_suspect(checker, &pair_inspection,
                           is_first ? (struct subject){id, other} : (struct subject){other, id});
}

// How many of the members from `first` on go into one call.
static size_t run_length(const struct member *members, size_t first, size_t count) {
    size_t length = 1;
    while (first + length < count && length < OTHERS_PER_CALL &&
           members[first + length].collection == members[first].collection) {
        length++;
    }
    return length;
}

static void judge_near_sides(struct pair_sweep *sweep, size_t count, reply *const *answers) {
    buffer unused = {0};
    for (size_t first = 0, length; first < count; first += length, answers++) {
        length = run_length(sweep->members, first, count);
        for (size_t i = 0; i < length; i++) {
            const struct member *member = &sweep->members[first + i];
            struct side side = side_read(sweep->ids[member->collection], member->name, *answers, i);
            unused.length = 0;
            sweep->is_suspect[first + i] = !side_is_sound(&side, &unused);
        }
        reply_free(*answers);
    }
    buffer_free(&unused);
}

static bool read_near_sides(struct pair_sweep *sweep, size_t count) {
    app *app = checker_app(sweep->checker);
    redis_call **calls = memory_new((count + 1) * sizeof(redis_call *));
    reply **answers = memory_new((count + 1) * sizeof(reply *));
    size_t call_count = 0;
    for (size_t first = 0, length; first < count; first += length) {
        length = run_length(sweep->members, first, count);
        const char *id = sweep->ids[sweep->members[first].collection];
        redis_call *call = calls[call_count++] = account_call(app, "check/facts", id);
        for (size_t i = 0; i < length; i++) {
            redis_arg(call, sweep->members[first + i].name);
        }
    }
    bool succeeded = await_calls(app, calls, call_count, answers);
    if (succeeded) {
        judge_near_sides(sweep, count, answers);
    }
    free(answers);
    free(calls);
    return succeeded;
}

static void take_mirror(void *context, size_t index, const reply *mirror) {
    struct pair_sweep *sweep = context;
    const struct member *member = &sweep->members[index];
    const char *value = reply_text(mirror);
    bool shares_time = fact_rules[sweep->facts[member->collection]].shares_time;
    if (!value || (shares_time && strtod(value, NULL) != strtod(member->value, NULL))) {
        sweep->is_suspect[index] = true;
    }
}

static bool read_mirrors(struct pair_sweep *sweep, size_t count) {
    app *app = checker_app(sweep->checker);
    batch *batch = batch_new(app->store, "check/mirror");
    for (size_t i = 0; i < count; i++) {
        const struct member *member = &sweep->members[i];
        batch_item(batch, member->name);
        batch_arg(batch, fact_rules[fact_rules[sweep->facts[member->collection]].mirror].key_name);
        batch_arg(batch, sweep->ids[member->collection]);
    }
    return await_batch(app, batch, take_mirror, sweep);
}

static bool sweep_members(void *context, const struct member *members, size_t count) {
    struct pair_sweep *sweep = context;
    sweep->members = memory_new(count * sizeof *members);
    sweep->is_suspect = memory_new(count * sizeof(bool));
    size_t valid = 0;
    for (size_t i = 0; i < count; i++) {
        if (id_is_valid(members[i].name)) {
            sweep->members[valid++] = members[i];
        } else {
            checker_report(sweep->checker, "%s holds \"%s\", which is not an id",
                           sweep->collections[members[i].collection].key, members[i].name);
        }
    }
    bool succeeded = read_near_sides(sweep, valid) && read_mirrors(sweep, valid);
    for (size_t i = 0; succeeded && i < valid; i++) {
        const struct member *member = &sweep->members[i];
        succeeded = !sweep->is_suspect[i] ||
                    suspect_pair(sweep->checker, sweep->ids[member->collection], member->name);
    }
    free(sweep->members);
    free(sweep->is_suspect);
    return succeeded;
}

static void take_liveness(void *is_missing, size_t index, const reply *mirror) {
    ((bool *)is_missing)[index] = !reply_text(mirror);
}

// Whoever an inbox names must live.
static bool sweep_inbox(checker *checker, const char *id) {
    app *app = checker_app(checker);
    redis_call *call = account_call(app, "check/inbox", id);
    reply *others = await_call(app, call);
    if (!others) {
        return false;
    }
    batch *batch = batch_new(app->store, "check/mirror");
    for (size_t i = 0; i < reply_count(others); i++) {
        batch_item(batch, reply_text(reply_at(others, i)));
        batch_arg(batch, "user");
        batch_arg(batch, id);
    }
    bool *is_missing = memory_new((reply_count(others) + 1) * sizeof(bool));
    bool succeeded = await_batch(app, batch, take_liveness, is_missing);
    for (size_t i = 0; succeeded && i < reply_count(others); i++) {
        succeeded = !is_missing[i] || suspect_pair(checker, id, reply_text(reply_at(others, i)));
    }
    free(is_missing);
    reply_free(others);
    return succeeded;
}

// FACT_COUNT for a key that holds none.
static enum fact fact_in(const char *key_name) {
    enum fact fact = 0;
    while (fact < FACT_COUNT && strcmp(key_name, fact_rules[fact].key_name) != 0) {
        fact++;
    }
    return fact;
}

bool key_is_of_pairs(const char *name) {
    return fact_in(name) != FACT_COUNT;
}

bool sweep_pairs(checker *checker, const struct account_key *keys, size_t count) {
    struct pair_sweep sweep = {.checker = checker};
    for (const struct account_key *key = keys; key < keys + count; key++) {
        if (strcmp(key->name, "inbox") == 0 && !sweep_inbox(checker, key->id)) {
            return false;
        }
        enum fact fact = fact_in(key->name);
        if (fact != FACT_COUNT) {
            sweep.collections[sweep.count] = (struct collection){key->key, fact_rules[fact].type};
            sweep.ids[sweep.count] = key->id;
            sweep.facts[sweep.count++] = fact;
        }
    }
    app *app = checker_app(checker);
    return walk_members(app, app->redis, sweep.collections, sweep.count, sweep_members, &sweep);
}
