// update_profile, put_user and refresh_user.
#include "accounts.h"
#include "attempt.h"
#include "fanwire/id.h"
#include "fanwire/profiles.h"
#include "fanwire/users.h"
#include "hasher.h"

#define NAME_FIELDS (FIELD_BIT(USER_NAME) | FIELD_BIT(USER_SURNAME) | FIELD_BIT(USER_AVATAR))
#define OWN_FIELDS (NAME_FIELDS | FIELD_BIT(USER_PRIVATE))
#define BACKEND_FIELDS                                                                             \
    (OWN_FIELDS | FIELD_BIT(USER_USERNAME) | FIELD_BIT(USER_DATA) | FIELD_BIT(USER_SUSPENDED))

static const char *read_field(const request *request, enum user_field field) {
    const char *name = user_field_names[field];
    if (field != USER_PRIVATE && field != USER_SUSPENDED) {
        return request_is_null(request, name) ? "" : request_text(request, name);
    }
    if (!request_has(request, name)) {
        return NULL;
    }
    return request_flag(request, name) ? "1" : "";
}

bool read_user_fields(request *request, unsigned fields, struct user_change *change) {
    for (int field = 0; field < USER_FIELD_COUNT; field++) {
        if (!(fields & FIELD_BIT(field))) {
            continue;
        }
        change->fields[field] = read_field(request, field);
        const char *problem = user_field_problem(field, change->fields[field]);
        if (problem) {
            request_fail(request, ERROR_INVALID_PARAMS, "%s %s", user_field_names[field], problem);
            return false;
        }
    }
    return true;
}

const char *read_person(request *request) {
    const char *id = request_text(request, "user");
    if (id_kind_of(id) == ID_USER) {
        return id;
    }
    request_fail(request, ERROR_INVALID_PARAMS, "the id %s is reserved for the library", id);
    return NULL;
}

// NULL if the request has failed.
static struct user_change *read_change(request *request, const char *id, unsigned fields) {
    struct user_change *change = arena_alloc(&request->arena, sizeof *change);
    change->id = id;
    request->state = change;
    return id && read_user_fields(request, fields, change) ? change : NULL;
}

static void on_written(void *context, const struct user_result *result, enum reply_status status) {
    request *request = context;
    const struct user_change *change = request->state;
    if (!result) {
        request_fail_store(request, status);
    } else if (result->outcome == USER_DELETED && !request->actor) {
        request_fail(request, ERROR_CONFLICT, "the user %s was deleted, and the id stays reserved",
                     change->id);
    } else if (result->is_username_taken && !accounts_has_app_login(request->app->options)) {
        fail_username_taken(request);
    } else {
        request_mark_written(request);
        answer_with_user(request, change->id);
    }
}

static void write_change(request *request) {
    // Where the app owns usernames, a clash with a stale one here must not hold up the rest.
    bool has_app_login = accounts_has_app_login(request->app->options);
    struct user_rules rules = {SOURCE_PUT, has_app_login ? CLASH_LEAVES_NULL : CLASH_REFUSES,
                               request->actor ? USERS_EXISTING_ONLY : USERS_ANY};
    users_write(request->app, request->state, 1, rules, on_written, request);
}

void handle_update_profile(request *request) {
    const struct user_change *change = read_change(request, request->actor, OWN_FIELDS);
    if (!change) {
        return;
    }
    bool has_names =
        change->fields[USER_NAME] || change->fields[USER_SURNAME] || change->fields[USER_AVATAR];
    if (!has_names || !accounts_left_to_app(request, "names and avatars")) {
        write_change(request);
    }
}

static void write_with_password(request *request, const char *hash) {
    ((struct user_change *)request->state)->fields[USER_PASSWORD] = hash;
    write_change(request);
}

// The same password again keeps its hash, and so revokes nothing.
static void on_password_compared(request *request, const char *same_hash) {
    if (same_hash) {
        write_with_password(request, same_hash);
    } else {
        hasher_hash(request->app->accounts->hasher, request, request_text(request, "password"),
                    write_with_password);
    }
}

static void compare_password(void *context, const reply *hash) {
    request *request = context;
    if (request_store_failed(request, hash)) {
        return;
    }
    if (reply_text(hash)) {
        hasher_verify(request->app->accounts->hasher, request, request_text(request, "password"),
                      reply_text(hash), on_password_compared);
    } else {
        on_password_compared(request, NULL);
    }
}

void handle_put_user(request *request) {
    const struct user_change *change = read_change(request, read_person(request), BACKEND_FIELDS);
    if (!change) {
        return;
    }
    if (!request_has(request, "password")) {
        write_change(request);
    } else if (!accounts_left_to_app(request, "passwords")) {
        redis_call *call = redis_command(request->app->redis, "HGET");
        redis_key(call, store_account_key(request->app->store, change->id, "user").text);
        redis_arg(call, "password");
        redis_send(call, compare_password, request);
    }
}

static void on_refreshed(void *context, const reply *reply) {
    request *request = context;
    if (!request_store_failed(request, reply)) {
        profiles_forget(request->app->profiles, request_text(request, "user"));
        request_finish_text(request, "{}");
    }
}

void handle_refresh_user(request *request) {
    const char *id = read_person(request);
    if (id) {
        redis_call *call = store_account_script(request->app->store, "accounts/refresh", id);
        redis_arg(call, id);
        redis_send(call, on_refreshed, request);
    }
}
