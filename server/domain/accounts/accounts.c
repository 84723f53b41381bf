#include "accounts.h"

#include <stdlib.h>

#include "fanwire/list.h"
#include "fanwire/log.h"
#include "fanwire/users.h"
#include "hasher.h"
#include "keyring.h"
#include "settlement.h"

#define USER_PARAM                                                                                 \
    { "user", PARAM_ID, .is_required = true }
#define PASSWORD_PARAM(name, ...)                                                                  \
    { name, PARAM_TEXT, .max = PASSWORD_MAX, __VA_ARGS__ }
#define NAME_PARAMS                                                                                \
    {"name", PARAM_TEXT, .max = PERSON_NAME_MAX}, {                                                \
        "surname", PARAM_TEXT, .max = PERSON_NAME_MAX                                              \
    }
#define PROFILE_PARAMS                                                                             \
    NAME_PARAMS, {"avatar", PARAM_TEXT, .max = AVATAR_MAX}, {                                      \
        "private", PARAM_BOOL                                                                      \
    }
#define SIGNED_IN "{user, seq, read_seq, unread, token}"
#define FULL_PROFILE                                                                               \
    "{id, username, name, avatar, data?, surname, private, created, fans, following, mutuals}"

static const struct method methods[] = {
    {"register", "Makes a built-in account, and signs this connection in.", SIGNED_IN, ROLES_ALL,
     METHOD_WRITES,
     PARAMS({"username", PARAM_TEXT, .is_required = true, .min = 1, .max = USERNAME_MAX},
            PASSWORD_PARAM("password", .is_required = true, .min = PASSWORD_MIN), NAME_PARAMS),
     handle_register},
    {"login", "Signs in to a built-in account.", SIGNED_IN, ROLES_ALL, 0,
     PARAMS({"username", PARAM_TEXT, .is_required = true, .min = 1, .max = USERNAME_MAX},
            PASSWORD_PARAM("password", .is_required = true)),
     handle_login},
    {"logout", "Revokes this token, or all of the user's, and closes their sockets.", "{}",
     ROLE_USER, METHOD_WRITES | METHOD_FOR_SUSPENDED, PARAMS({"everywhere", PARAM_BOOL}),
     handle_logout},
    {"user", "One profile with its counts, by id or by username.", FULL_PROFILE,
     ROLES_MEMBERS | ROLE_SHARE, 0,
     PARAMS({"user", PARAM_ID}, {"username", PARAM_TEXT, .min = 1, .max = USERNAME_MAX}),
     handle_user},
    {"users", "The directory, or the people whose username starts with q.",
     "{items:[{user, at}], total, next}", ROLES_MEMBERS, 0,
     PARAMS({"q", PARAM_TEXT, .max = USERNAME_MAX}, LIST_PARAMS), handle_users},
    {"update_profile", "Changes the caller's profile.", FULL_PROFILE, ROLE_USER, METHOD_WRITES,
     PARAMS(PROFILE_PARAMS), handle_update_profile},
    {"change_password", "Sets a new password, and revokes the other tokens.", "{}", ROLE_USER,
     METHOD_WRITES,
     PARAMS(PASSWORD_PARAM("password", .is_required = true),
            PASSWORD_PARAM("new_password", .is_required = true, .min = PASSWORD_MIN)),
     handle_change_password},
    {"delete_account", "Deletes the caller's account and every trace of it.", "{}", ROLE_USER,
     METHOD_WRITES | METHOD_FOR_SUSPENDED, PARAMS(PASSWORD_PARAM("password")),
     handle_delete_account},
    {"put_user", "Creates or changes a user.", FULL_PROFILE, ROLE_BACKEND, METHOD_WRITES,
     PARAMS(USER_PARAM, {"username", PARAM_TEXT, .max = USERNAME_MAX}, PROFILE_PARAMS,
            {"data", PARAM_JSON, .max = PROFILE_DATA_MAX}, {"suspended", PARAM_BOOL},
            PASSWORD_PARAM("password", .min = PASSWORD_MIN)),
     handle_put_user},
    {"refresh_user", "Drops the profile that was read from the app's backend.", "{}", ROLE_BACKEND,
     METHOD_WRITES, PARAMS(USER_PARAM), handle_refresh_user},
    {"kick", "Revokes a user's tokens, and closes their sockets.", "{}", ROLE_BACKEND,
     METHOD_WRITES, PARAMS(USER_PARAM), handle_kick},
    {0},
};

bool accounts_left_to_app(request *request, const char *what) {
    if (!accounts_has_app_login(request->app->options)) {
        return false;
    }
    request_fail(request, ERROR_APP_LOGIN, "%s are kept by the app, which has its own login", what);
    return true;
}

redis_call *accounts_take_ids(app *app, int count) {
    redis_call *call = store_area_script(app->store, "accounts/next_id", "site");
    redis_arg(call, redis_incarnation(app->redis));
    redis_arg_int(call, count);
    return call;
}

struct awaited {
    bool is_done;
    reply *reply;
};

static void keep_reply(void *context, const reply *reply) {
    *(struct awaited *)context = (struct awaited){true, reply_keep(reply)};
}

// Returns NULL after log_fatal.
static reply *await_reply(app *app, redis_call *call) {
    struct awaited awaited = {0};
    redis_send(call, keep_reply, &awaited);
    loop_run_until(app->loop, &awaited.is_done);
    if (reply_failed(awaited.reply)) {
        log_fatal("cannot record the login mode in Redis: %s", reply_text(awaited.reply));
        reply_free(awaited.reply);
        return NULL;
    }
    return awaited.reply;
}

static char *describe_login(const char *mode, const char *issuer, const char *claim) {
    if (mode && strcmp(mode, "password") == 0) {
        return text_copy("built-in accounts");
    }
    buffer text = {0};
    buffer_printf(&text, issuer && *issuer ? "JWTs of the issuer \"%s\"" : "JWTs without an issuer",
                  issuer);
    if (claim && strcmp(claim, "sub") != 0) {
        buffer_printf(&text, ", with ids in the claim \"%s\"", claim);
    }
    return buffer_text(&text);
}

static bool record_login(app *app) {
    const options *options = app->options;
    bool has_app_login = accounts_has_app_login(options);
    const char *mode = has_app_login ? "jwt" : "password";
    const char *issuer = has_app_login && options->jwt_issuer ? options->jwt_issuer : "";
    const char *claim = options->jwt_id_claim ? options->jwt_id_claim : "sub";
    redis_call *call = store_area_script(app->store, "accounts/record_login", "site");
    redis_arg(call, mode);
    redis_arg(call, issuer);
    redis_arg_int(call, options->change_login);
    redis_arg(call, claim);
    reply *recorded = await_reply(app, call);
    if (!recorded) {
        return false;
    }
    char *stored =
        describe_login(reply_text(reply_at(recorded, 0)), reply_text(reply_at(recorded, 1)),
                       reply_text(reply_at(recorded, 2)));
    char *wanted = describe_login(mode, issuer, claim);
    bool is_same = strcmp(stored, wanted) == 0;
    if (!is_same) {
        log_fatal("this store's login mode is %s, but this server is set up for %s. Use the stored "
                  "mode, or another --prefix or --data-dir; or, if each id still means the same "
                  "person, start once with --change-login",
                  stored, wanted);
    }
    free(stored);
    free(wanted);
    reply_free(recorded);
    return is_same;
}

static bool start_counter(app *app) {
    reply *reply = await_reply(app, accounts_take_ids(app, 0));
    bool is_started = reply != NULL;
    if (reply) {
        reply_free(reply);
    }
    return is_started;
}

static bool start(app *app) {
    settlement_register(app);
    if (!app->is_serving) {
        return true;
    }
    app->accounts = memory_new(sizeof *app->accounts);
    app->accounts->hasher = hasher_new(app->loop);
    if (!accounts_has_app_login(app->options)) {
        return record_login(app) && start_counter(app);
    }
    app->accounts->keyring = keyring_new(app);
    return app->accounts->keyring && record_login(app);
}

static void stop(app *app) {
    if (app->accounts) {
        hasher_stop(app->accounts->hasher);
    }
}

static void free_accounts(app *app) {
    if (app->accounts) {
        hasher_free(app->accounts->hasher);
        keyring_free(app->accounts->keyring);
        free(app->accounts);
        app->accounts = NULL;
    }
}

const struct domain accounts_domain = {methods, start, stop, free_accounts};
