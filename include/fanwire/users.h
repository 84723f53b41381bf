// Creating and changing users, one or many at a time. The user's hash is the truth, and the site's
// indexes follow it:
//
//   - `directory`, a sorted set, holds each live person's id, scored by `created`.
//   - `usernames`, a sorted set of equal scores, holds "HANDLE<tab>ID" for each live person whose
//     hash has that `handle`, the folded username. No handle is there twice.
//   - `last` in the hash `ids` is at least every person's id that is a number of up to 15 digits.
//
// One Redis changes both at once. On Cluster the journal covers the time between.
#pragma once

#include "fanwire/app.h"

#define USERNAME_MAX 128
#define PERSON_NAME_MAX 256
#define AVATAR_MAX 2048
#define PROFILE_DATA_MAX 1024

enum user_field {
    USER_USERNAME,
    USER_NAME,
    USER_SURNAME,
    USER_AVATAR,
    USER_DATA,      // compact JSON
    USER_PRIVATE,   // "1"
    USER_SUSPENDED, // "1"
    USER_PASSWORD,  // its Argon2id hash
    USER_FIELD_COUNT,
};

// The fields' names in the hash, and as params.
extern const char *const user_field_names[USER_FIELD_COUNT];

struct user_change {
    const char *id;
    // NULL changes nothing, and "" removes the field. With none, the user is only made to exist.
    const char *fields[USER_FIELD_COUNT];
    // An import's `created` for a new user, where 0 is now. With SOURCE_CLAIMS, when the token was
    // issued. With SOURCE_FETCH, the user's `refreshed` from before the backend was asked.
    int64_t stamp;
    // With SOURCE_PUT, the pins (scripts/lib/profile.lua) that the user had in another store: each
    // field keeps the rank that it had there. NULL pins every field that is given.
    const char *pins;
};

// A field that one source has set is left alone by the weaker ones.
enum user_source { SOURCE_CLAIMS, SOURCE_FETCH, SOURCE_PUT };

// What happens when another user has the username.
enum name_clash {
    CLASH_KEEPS_OLD, // the other fields are written
    CLASH_LEAVES_NULL,
    CLASH_REFUSES, // nothing is written
};

struct user_rules {
    enum user_source source;
    enum name_clash clash;
    enum { USERS_ANY, USERS_NEW_ONLY, USERS_EXISTING_ONLY } which;
    bool spares_passwords; // an account with a password is USER_HAS_PASSWORD, and left alone
    bool is_dry_run;       // writes nothing, so it cannot see clashes among the changes themselves
};

// Only the first two have written anything.
enum user_outcome {
    USER_CREATED,
    USER_CHANGED,
    USER_UNCHANGED,
    USER_DELETED,
    USER_HAS_PASSWORD,
    USER_EXCLUDED, // by `which`
    USER_ERASING,  // a newer token would bring the id back, once the old account is erased
};

struct user_result {
    enum user_outcome outcome;
    bool is_username_taken;
};

// One result for each change, valid until the callback returns. After a failure they are NULL, and
// some changes may have been made.
typedef void (*users_callback)(void *context, const struct user_result *results,
                               enum reply_status failure);

// NULL if the value may be stored. Otherwise what is wrong, to follow the field's name: "is ...".
const char *user_field_problem(enum user_field field, const char *value);
// The username as the index has it, in NFKC with case folded; free it. NULL if it is not valid.
char *username_handle(const char *username);

// Copies the changes, which are applied in order; give at most about 1,000. Ids must be valid and
// of ID_USER, and fields free of problems. `done` runs once, never inside this function.
void users_write(app *app, const struct user_change *changes, size_t count, struct user_rules rules,
                 users_callback done, void *context);

// Makes the indexes agree with this user's hash, whether it is live, deleted or missing. `handle`
// is one that `usernames` holds for the id, perhaps wrongly, or NULL. Of two users with one handle,
// the one that the index does not name loses it. `done` runs once, never inside this function.
void users_repair(app *app, const char *id, const char *handle,
                  void (*done)(void *context, enum reply_status status), void *context);

// Whether the caller may see who is here, as `users` and `top` show. Fails the request if not.
bool users_may_browse(request *request);
