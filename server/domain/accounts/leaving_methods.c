// logout, kick and delete_account. Each changes the store and has every worker confirm the user's
// tokens again, which closes the sockets of those that no longer hold.
#include "accounts.h"
#include "attempt.h"
#include "fanwire/eraser.h"
#include "fanwire/profiles.h"
#include "fanwire/session.h"
#include "settlement.h"

static bool is_own_token(const request *request) {
    return request->identity->role == ROLE_USER;
}

// The caller's own socket does not wait for the feed, so no call sent after this one runs.
static void sign_off(void *context) {
    request *request = context;
    if (request->session && is_own_token(request)) {
        session_close(request->session, CLOSE_SIGNED_OUT);
    }
    request_finish_text(request, "{}");
}

static void on_revoked(void *context, const reply *reply) {
    request *request = context;
    if (request_store_failed(request, reply)) {
        return;
    }
    if (reply_int(reply)) {
        sign_off(request);
    } else {
        request_fail_unknown(request,
                             request->actor ? request->actor : request_text(request, "user"));
    }
}

static void revoke(request *request, const char *id, bool is_everywhere) {
    redis_call *call = store_account_script(request->app->store, "accounts/revoke", id);
    redis_arg(call, id);
    redis_arg_int(call, accounts_has_app_login(request->app->options));
    redis_arg_int(call, is_everywhere);
    redis_arg(call, is_own_token(request) ? request->identity->digest : "");
    redis_arg_int(call, request->identity->expires_ms);
    redis_send(call, on_revoked, request);
}

void handle_logout(request *request) {
    bool is_everywhere = request_flag(request, "everywhere");
    if (is_everywhere || is_own_token(request)) {
        revoke(request, request->actor, is_everywhere);
    } else {
        request_fail(request, ERROR_INVALID_PARAMS,
                     "with `as` there is no one token to revoke: pass everywhere");
    }
}

void handle_kick(request *request) {
    const char *id = read_person(request);
    if (id) {
        revoke(request, id, true);
    }
}

static void on_unlisted(void *context, enum reply_status status) {
    request *request = context;
    if (status == REPLY_OK) {
        eraser_start(request->app->eraser, request->actor, sign_off, request);
    } else {
        request_fail_store(request, status);
    }
}

static void on_deleted(void *context, const reply *reply) {
    request *request = context;
    if (request_store_failed(request, reply)) {
        return;
    }
    if (reply_is_nil(reply)) {
        request_fail_unknown(request, request->actor);
        return;
    }
    request_mark_written(request);
    profiles_forget(request->app->profiles, request->actor);
    settlement *settlement = settlement_new(request->app);
    int64_t stamp = reply_int(reply_at(reply, 1));
    if (stamp) {
        settlement_add_written(settlement, request->actor, reply_text(reply_at(reply, 0)), stamp,
                               NULL);
    }
    settlement_run(settlement, on_unlisted, request);
}

static void delete_actor(request *request) {
    redis_call *call = store_account_script(request->app->store, "accounts/delete", request->actor);
    redis_arg(call, request->actor);
    redis_send(call, on_deleted, request);
}

void handle_delete_account(request *request) {
    if (accounts_has_app_login(request->app->options) || !is_own_token(request)) {
        delete_actor(request);
    } else if (request_has(request, "password")) {
        attempt_password(request, NULL, delete_actor);
    } else {
        request_fail(request, ERROR_INVALID_PARAMS, "password is required");
    }
}
