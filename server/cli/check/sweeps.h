// The parts of `fanwire check`. Each returns false after log_fatal.
#pragma once

#include "../bulk/walk.h"
#include "checker.h"
#include "fanwire/arena.h"
#include "fanwire/id.h"

// fw:{ID}:NAME
struct account_key {
    const char *key;
    char id[ID_MAX + 1];
    const char *name;
};

// Edges, requests, blocks, mutes, ties and inboxes, among the given keys.
bool sweep_pairs(checker *checker, const struct account_key *keys, size_t count);
bool key_is_of_pairs(const char *name);
// Each account's own keys, and its place in the indexes.
bool sweep_accounts(checker *checker, const struct account_key *keys, size_t count);
// From the site's indexes back to the accounts.
bool sweep_site(checker *checker);
bool sweep_catalog(checker *checker);

// Whether an author's or a topic's account agrees with the catalog.
extern const struct inspection heading_account_inspection;
// The answer of check/user.
enum { STORED_STATE, STORED_CREATED, STORED_HANDLE, STORED_USERNAME, STORED_NAME };

static inline bool state_is_live(const char *state) {
    return state && strcmp(state, "live") == 0;
}

// A script on the account's keys, with the id as its first argument.
redis_call *account_call(app *app, const char *script, const char *id);

// Inspects what `subject_of` makes of each member of one collection. It may keep text in the arena,
// and gives a NULL id for a member that makes no sense.
bool sweep_collection(checker *checker, struct collection collection,
                      const struct inspection *inspection,
                      struct subject (*subject_of)(const char *key, const char *member,
                                                   arena *arena));
