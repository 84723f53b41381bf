// register, login and change_password.
#include <stdlib.h>

#include "accounts.h"
#include "attempt.h"
#include "fanwire/clock.h"
#include "fanwire/sign_in.h"
#include "fanwire/users.h"
#include "hasher.h"
#include "token.h"

#define IDS_TRIED_MAX 20
#define SIGN_UP_FIELDS (FIELD_BIT(USER_USERNAME) | FIELD_BIT(USER_NAME) | FIELD_BIT(USER_SURNAME))

static void on_token_stored(void *context, const reply *reply) {
    request *request = context;
    if (request_store_failed(request, reply)) {
        return;
    }
    const char *outcome = reply_text(reply) ? reply_text(reply) : "";
    if (strcmp(outcome, "ok") == 0) {
        sign_in_with_new_token(request, ((struct attempt *)request->state)->token);
    } else if (strcmp(outcome, "suspended") == 0) {
        request_fail_suspended(request);
    } else {
        attempt_fail_password(request);
    }
}

static void issue_token(request *request) {
    struct attempt *attempt = request->state;
    int64_t expires_ms = clock_now_ms() + request->app->options->token_seconds * 1000;
    buffer token = {0};
    token_write_new(&token, attempt->id, expires_ms);
    attempt->token = arena_copy(&request->arena, token.data, token.length);
    char *digest = token_digest(token.data, token.length);
    buffer_free(&token);

    redis_call *call =
        store_account_script(request->app->store, "accounts/issue_token", attempt->id);
    redis_arg(call, attempt->id);
    redis_arg(call, attempt->hash);
    redis_arg(call, digest);
    redis_arg_int(call, expires_ms);
    attempt_add_origin(attempt, call);
    redis_send(call, on_token_stored, request);
    free(digest);
}

void handle_login(request *request) {
    if (!accounts_left_to_app(request, "passwords")) {
        attempt_password(request, request_text(request, "username"), issue_token);
    }
}

static void take_id(request *request);

static void on_created(void *context, const struct user_result *result, enum reply_status status) {
    request *request = context;
    struct attempt *attempt = request->state;
    if (!result) {
        request_fail_store(request, status);
    } else if (result->is_username_taken) {
        fail_username_taken(request);
    } else if (result->outcome == USER_CREATED) {
        request_mark_written(request);
        issue_token(request);
    } else if (++attempt->ids_tried < IDS_TRIED_MAX) {
        take_id(request);
    } else {
        request_fail(request, ERROR_OVERLOADED, "no free id was found; an import may be running");
    }
}

static void create_user(void *context, const reply *id) {
    request *request = context;
    struct attempt *attempt = request->state;
    if (request_store_failed(request, id)) {
        return;
    }
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", (long long)reply_int(id));
    attempt->id = arena_text(&request->arena, digits);
    struct user_change change = {attempt->id, .fields[USER_PASSWORD] = attempt->hash};
    if (read_user_fields(request, SIGN_UP_FIELDS, &change)) {
        users_write(request->app, &change, 1,
                    (struct user_rules){SOURCE_PUT, CLASH_REFUSES, USERS_NEW_ONLY}, on_created,
                    request);
    }
}

static void take_id(request *request) {
    redis_send(accounts_take_ids(request->app, 1), create_user, request);
}

static void on_first_password_hashed(request *request, const char *hash) {
    ((struct attempt *)request->state)->hash = hash;
    take_id(request);
}

static void hash_first_password(request *request) {
    hasher_hash(request->app->accounts->hasher, request, request_text(request, "password"),
                on_first_password_hashed);
}

void handle_register(request *request) {
    if (accounts_left_to_app(request, "accounts") ||
        !read_user_fields(request, SIGN_UP_FIELDS, &(struct user_change){0})) {
        return;
    }
    const char *username = request_text(request, "username");
    if (strchr(username, ' ')) {
        request_fail(request, ERROR_INVALID_PARAMS, "username is not allowed to hold spaces");
    } else {
        attempt_sign_up(request, username, hash_first_password);
    }
}

static void on_password_changed(void *request, const reply *reply) {
    if (request_store_failed(request, reply)) {
        return;
    }
    if (reply_int(reply)) {
        request_finish_text(request, "{}");
    } else {
        attempt_fail_password(request);
    }
}

static void store_new_password(request *request, const char *hash) {
    const struct attempt *attempt = request->state;
    const char *own_token = request->identity ? request->identity->digest : NULL;
    redis_call *call =
        store_account_script(request->app->store, "accounts/change_password", attempt->id);
    redis_arg(call, attempt->id);
    redis_arg(call, attempt->hash);
    redis_arg(call, hash);
    redis_arg(call, own_token ? own_token : "");
    redis_send(call, on_password_changed, request);
}

static void hash_new_password(request *request) {
    hasher_hash(request->app->accounts->hasher, request, request_text(request, "new_password"),
                store_new_password);
}

void handle_change_password(request *request) {
    if (!accounts_left_to_app(request, "passwords")) {
        attempt_password(request, NULL, hash_new_password);
    }
}
