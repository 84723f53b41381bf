#include "fanwire/credentials.h"

#include <sodium.h>
#include <stdlib.h>

#include "accounts.h"
#include "fanwire/clock.h"
#include "fanwire/shares.h"
#include "keyring.h"
#include "token.h"

typedef void (*read_callback)(void *context, identity *identity, struct verdict verdict);

struct reading {
    const options *options;
    jwt *jwt;
    read_callback done;
    void *context;
};

struct confirming {
    app *app;
    identity *identity;
    int64_t covered_ms; // a time of issue that the next revocation is sure to cover
    void (*done)(void *context, struct verdict verdict);
    void *context;
};

static const struct verdict accepted = {ERROR_NONE};
static const struct verdict revoked = {ERROR_REVOKED_TOKEN, "the token has been revoked"};
static const struct verdict store_away = {ERROR_STORE_UNAVAILABLE, "Redis is not answering"};

static bool is_api_key(const options *options, const char *token) {
    size_t length = strlen(token);
    return options->api_key && length == strlen(options->api_key) && length > 0 &&
           sodium_memcmp(token, options->api_key, length) == 0;
}

static void hand_over(identity *identity, read_callback done, void *context) {
    if (identity->expires_ms && identity->expires_ms <= clock_now_ms()) {
        identity_free(identity);
        done(context, NULL, (struct verdict){ERROR_EXPIRED_TOKEN, "the token has expired"});
    } else {
        done(context, identity, accepted);
    }
}

static void on_signature(void *context, struct verdict verdict) {
    struct reading reading = *(struct reading *)context;
    free(context);
    identity *identity =
        verdict.error ? NULL : jwt_identity(reading.jwt, reading.options, clock_now_ms(), &verdict);
    jwt_free(reading.jwt);
    if (identity) {
        hand_over(identity, reading.done, reading.context);
    } else {
        reading.done(reading.context, NULL, verdict);
    }
}

static identity *read_own_token(const app *app, const char *token) {
    if (is_api_key(app->options, token)) {
        identity *backend = memory_new(sizeof *backend);
        backend->role = ROLE_BACKEND;
        return backend;
    }
    identity *share = shares_read_token(token);
    return share || app->accounts->keyring ? share : token_read(token);
}

void credentials_read(app *app, const char *token, read_callback done, void *context) {
    identity *identity = read_own_token(app, token);
    if (identity) {
        hand_over(identity, done, context);
        return;
    }
    jwt *jwt = app->accounts->keyring ? jwt_parse(token) : NULL;
    if (!jwt) {
        done(context, NULL,
             (struct verdict){ERROR_INVALID_TOKEN,
                              app->accounts->keyring
                                  ? "the token is not a signed JWT, a share token or the API key"
                                  : "the token is not one that this server gave out"});
        return;
    }
    struct reading *reading = memory_new(sizeof *reading);
    *reading = (struct reading){app->options, jwt, done, context};
    keyring_verify(app->accounts->keyring, jwt, on_signature, reading);
}

static void conclude(struct confirming *confirming, struct verdict verdict) {
    identity *identity = confirming->identity;
    if (!verdict.error && identity->claims) {
        free(identity->claims);
        identity->claims = NULL;
        // A kick must close this connection even if the issuer's clock is ahead of Redis's.
        identity->issued_ms = MIN_OF(identity->issued_ms, confirming->covered_ms);
    }
    confirming->done(confirming->context, verdict);
    free(confirming);
}

static void on_saved(void *confirming, const struct user_result *result, enum reply_status status) {
    if (status == REPLY_FULL) {
        conclude(confirming, (struct verdict){ERROR_STORE_FULL, "Redis is out of memory"});
    } else if (!result) {
        conclude(confirming, store_away);
    } else if (result->outcome == USER_ERASING) {
        conclude(confirming, (struct verdict){ERROR_OVERLOADED,
                                              "this id's deleted account is still being erased"});
    } else {
        conclude(confirming, result->outcome == USER_DELETED ? revoked : accepted);
    }
}

static void save_claims(struct confirming *confirming) {
    const identity *identity = confirming->identity;
    struct user_change change = {.id = identity->subject, .stamp = identity->issued_ms};
    jwt_read_profile(identity->claims, &change);
    users_write(confirming->app, &change, 1, (struct user_rules){SOURCE_CLAIMS, CLASH_LEAVES_NULL},
                on_saved, confirming);
}

static void on_confirmed(void *context, const reply *reply) {
    struct confirming *confirming = context;
    const char *state = reply_text(reply_at(reply, 0));
    confirming->covered_ms = reply_int(reply_at(reply, 1));
    if (!state) {
        conclude(confirming, store_away);
    } else if (strcmp(state, "revoked") == 0) {
        conclude(confirming, revoked);
    } else if (strcmp(state, "suspended") == 0) {
        conclude(confirming, (struct verdict){ERROR_SUSPENDED, "this account is suspended"});
    } else if (strcmp(state, "unsaved") == 0 && confirming->identity->claims) {
        save_claims(confirming);
    } else {
        conclude(confirming, accepted);
    }
}

static void add_claims(redis_call *call, const char *claims) {
    struct user_change change = {0};
    jwt_read_profile(claims, &change);
    for (size_t index = 0; index < JWT_FIELDS; index++) {
        const char *value = change.fields[jwt_fields[index]];
        redis_arg(call, value ? value : "");
    }
}

void credentials_confirm(app *app, identity *identity,
                         void (*done)(void *context, struct verdict verdict), void *context) {
    if (identity->role == ROLE_BACKEND) {
        done(context, accepted);
        return;
    }
    if (identity->role == ROLE_SHARE) {
        shares_confirm(app, identity, done, context);
        return;
    }
    const char *script = app->accounts->keyring ? "accounts/confirm_jwt" : "accounts/confirm_token";
    redis_call *call = store_account_script(app->store, script, identity->subject);
    redis_arg(call, identity->subject);
    redis_arg(call, identity->digest);
    redis_arg_int(call, identity->issued_ms);
    if (identity->claims) {
        add_claims(call, identity->claims);
    }
    struct confirming *confirming = memory_new(sizeof *confirming);
    *confirming = (struct confirming){app, identity, 0, done, context};
    redis_send(call, on_confirmed, confirming);
}
