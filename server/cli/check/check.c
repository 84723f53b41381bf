#include <stdlib.h>

#include "fanwire/commands.h"
#include "fanwire/log.h"
#include "sweeps.h"

struct census {
    checker *checker;
    int64_t accounts;
};

struct collection_sweep {
    checker *checker;
    const char *key;
    const struct inspection *inspection;
    struct subject (*subject_of)(const char *key, const char *member, arena *arena);
};

redis_call *account_call(app *app, const char *script, const char *id) {
    redis_call *call = store_account_script(app->store, script, id);
    redis_arg(call, id);
    return call;
}

static bool inspect_members(void *context, const struct member *members, size_t count) {
    const struct collection_sweep *sweep = context;
    arena arena = {0};
    struct subject *subjects = arena_alloc(&arena, count * sizeof *subjects);
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        subjects[found] = sweep->subject_of(sweep->key, members[i].name, &arena);
        if (subjects[found].id) {
            found++;
        } else {
            checker_report(sweep->checker, "%s holds \"%s\", which fanwire never writes",
                           sweep->key, members[i].name);
        }
    }
    bool succeeded = checker_inspect(sweep->checker, sweep->inspection, subjects, found);
    arena_free(&arena);
    return succeeded;
}

bool sweep_collection(checker *checker, struct collection collection,
                      const struct inspection *inspection,
                      struct subject (*subject_of)(const char *key, const char *member,
                                                   arena *arena)) {
    app *app = checker_app(checker);
    struct collection_sweep sweep = {checker, collection.key, inspection, subject_of};
    progress_show(checker_progress(checker), "checking %s", collection.key);
    return walk_members(app, app->redis, &collection, 1, inspect_members, &sweep);
}

static bool sweep_keys(void *context, const char *const *keys, size_t count) {
    struct census *census = context;
    const store *store = checker_app(census->checker)->store;
    struct account_key found[WALK_KEYS_MAX];
    size_t valid = 0;
    for (size_t i = 0; i < count; i++) {
        struct account_key *key = &found[valid];
        if (store_key_id(store, keys[i], key->id, sizeof key->id) && id_is_valid(key->id)) {
            key->key = keys[i];
            key->name = strchr(keys[i], '}') + strlen("}:");
            census->accounts += strcmp(key->name, "user") == 0;
            valid++;
        } else {
            checker_report(census->checker, "%s is not a key that fanwire writes", keys[i]);
        }
    }
    progress_show(checker_progress(census->checker), "checked %lld accounts",
                  (long long)census->accounts);
    return sweep_pairs(census->checker, found, valid) &&
           sweep_accounts(census->checker, found, valid);
}

static bool sweep_store(struct census *census) {
    checker *checker = census->checker;
    app *app = checker_app(checker);
    store_key pattern = store_account_key(app->store, "*", "*");
    // The order matters to a repair. An author whose account is lost must have it back before its
    // fans count as traces, and a stray username must go before it costs its true owner theirs.
    return sweep_catalog(checker) && sweep_site(checker) && checker_conclude(checker) &&
           walk_keys(app, app->redis, pattern.text, sweep_keys, census) &&
           checker_conclude(checker);
}

static void print_summary(long long accounts, struct tally tally, bool has_repaired) {
    printf("checked %lld account%s: ", accounts, accounts == 1 ? "" : "s");
    if (tally.faults == 0) {
        puts("consistent");
        return;
    }
    printf("%lld fault%s", (long long)tally.faults, tally.faults == 1 ? "" : "s");
    if (has_repaired) {
        printf(", %lld repaired\n", (long long)tally.mended);
    } else {
        puts("; run it with --repair to mend");
    }
}

int command_check(app *app) {
    if (app->options->operands.count > 0) {
        log_fatal("check takes no word such as \"%s\"", app->options->operands.items[0]);
        return EXIT_USAGE;
    }
    store_warn_if_new(app->store);
    if (app->options->repair) {
        await_journal(app);
    }
    struct census census = {.checker = checker_new(app)};
    bool is_complete = sweep_store(&census);
    struct tally tally = checker_tally(census.checker);
    progress_clear(checker_progress(census.checker));
    checker_free(census.checker);
    if (!is_complete) {
        return EXIT_FAILURE;
    }
    print_summary(census.accounts, tally, app->options->repair);
    return tally.faults == tally.mended ? EXIT_SUCCESS : EXIT_FAILURE;
}
