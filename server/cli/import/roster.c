#include "roster.h"

#include <stdlib.h>

#include "../bulk/await.h"
#include "../bulk/scratch.h"
#include "fanwire/id.h"
#include "fanwire/map.h"

// About 25 MB with short ids.
#define REMEMBERED_MAX 250000
#define USERS_PER_WRITE 1000

struct roster {
    app *app;
    struct report *report;
    map outcomes; // points into `values`; USER_CREATED is for one that is still to be made
    enum user_outcome values[USER_ERASING + 1];
    scratch_set *imagined; // whom a dry run would have made
    struct user_change changes[USERS_PER_WRITE];
    size_t count;
};

struct user_rules import_rules(const options *options) {
    return (struct user_rules){.source = SOURCE_PUT,
                               .clash = CLASH_KEEPS_OLD,
                               .spares_passwords = !options->touch_password_accounts,
                               .is_dry_run = options->dry_run};
}

const char *user_objection(enum user_outcome outcome) {
    if (outcome == USER_HAS_PASSWORD) {
        return "is an account with a password; if it is the same person, use "
               "--touch-password-accounts";
    }
    return outcome == USER_DELETED || outcome == USER_ERASING ? "is deleted" : NULL;
}

roster *roster_new(app *app, struct report *report) {
    scratch_set *imagined = app->options->dry_run ? scratch_set_new() : NULL;
    if (app->options->dry_run && !imagined) {
        return NULL;
    }
    roster *roster = memory_new(sizeof *roster);
    roster->app = app;
    roster->report = report;
    roster->imagined = imagined;
    for (size_t i = 0; i < COUNT_OF(roster->values); i++) {
        roster->values[i] = (enum user_outcome)i;
    }
    return roster;
}

void roster_free(roster *roster) {
    if (roster) {
        map_clear(&roster->outcomes, NULL);
        scratch_set_free(roster->imagined);
        free(roster);
    }
}

static void remember(roster *roster, const char *id, enum user_outcome outcome) {
    map_remove(&roster->outcomes, id);
    map_put(&roster->outcomes, id, &roster->values[outcome]);
}

static bool send_changes(roster *roster, bool creates) {
    struct user_result results[USERS_PER_WRITE];
    struct user_rules rules = import_rules(roster->app->options);
    rules.is_dry_run = !creates;
    size_t count = roster->count;
    roster->count = 0;
    if (!await_users(roster->app, roster->changes, count, rules, results)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        bool was_made = creates && results[i].outcome == USER_CREATED;
        roster->report->new_users += was_made;
        if (!was_made && results[i].outcome != USER_UNCHANGED) {
            remember(roster, roster->changes[i].id, results[i].outcome);
        }
    }
    return true;
}

static bool queue_change(roster *roster, const char *id, bool creates) {
    remember(roster, id, USER_UNCHANGED);
    roster->changes[roster->count++] = (struct user_change){id};
    return roster->count < USERS_PER_WRITE || send_changes(roster, creates);
}

bool roster_look_up(roster *roster, const char *const *ids, size_t count) {
    while (map_count(&roster->outcomes) > REMEMBERED_MAX) {
        map_remove(&roster->outcomes, map_key(map_first(&roster->outcomes)));
    }
    for (size_t i = 0; i < count; i++) {
        if (!map_get(&roster->outcomes, ids[i]) && id_kind_of(ids[i]) == ID_USER &&
            !queue_change(roster, ids[i], false)) {
            return false;
        }
    }
    return send_changes(roster, false);
}

const char *roster_objection(const roster *roster, const char *id) {
    const enum user_outcome *outcome = map_get(&roster->outcomes, id);
    return outcome ? user_objection(*outcome) : NULL;
}

bool roster_admit(roster *roster, const char *const *ids, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (map_get(&roster->outcomes, ids[i]) != &roster->values[USER_CREATED]) {
            continue;
        }
        if (roster->imagined) {
            remember(roster, ids[i], USER_UNCHANGED);
            roster->report->new_users += scratch_set_add(roster->imagined, ids[i], "");
        } else if (!queue_change(roster, ids[i], true)) {
            return false;
        }
    }
    return send_changes(roster, true);
}
