#include "keyring.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

#include "fanwire/buffer.h"
#include "fanwire/clock.h"
#include "fanwire/fetcher.h"
#include "fanwire/log.h"
#include "jwks.h"

// libjose takes no longer key.
#define SECRET_MAX 1024
#define DOCUMENT_MAX ((size_t)256 * 1024)
#define TIMEOUT_MS 5000
#define WAITING_MAX 10000
#define URL_RELOAD_MS 300000
#define FILE_RELOAD_MS 5000
// Anyone can send a token with a made-up kid, so such tokens may cause only a few reads in a row,
// and then one each RETRY_MS.
#define RETRY_MS 5000
#define RETRY_BURST 3

struct waiter {
    const jwt *jwt;
    keyring_callback done;
    void *context;
    struct waiter *prev, *next;
};

struct keyring {
    app *app;
    const char *source; // a path or a URL; NULL without a JWKS
    json_t *secret;
    json_t *keys;
    timer *reloading;
    int64_t retry_debt_ms; // the time by which the reads so far are paid for
    bool is_reading;
    bool is_failing;
    struct waiter *waiters;
    size_t waiting;
};

static struct verdict judge(enum signature signature, bool are_keys_stale) {
    if (signature == SIGNATURE_GOOD) {
        return (struct verdict){ERROR_NONE};
    }
    if (signature == SIGNATURE_BAD) {
        return (struct verdict){ERROR_INVALID_TOKEN, "the token's signature is wrong"};
    }
    if (are_keys_stale) {
        return (struct verdict){ERROR_BACKEND_UNAVAILABLE,
                                "the token's key cannot be read just now"};
    }
    return (struct verdict){ERROR_INVALID_TOKEN, "no key fits the token's alg and kid"};
}

// Keeps the old keys if the new ones cannot be had. Returns why not, or NULL.
static const char *take_keys(keyring *keyring, const struct fetched *document) {
    json_t *keys = document->error ? NULL : jwks_parse(document->body, document->length);
    if (!keys) {
        return document->error ? document->error : "it is not a JWKS, {\"keys\":[...]}";
    }
    json_decref(keyring->keys);
    keyring->keys = keys;
    return NULL;
}

static const char *read_file(keyring *keyring) {
    FILE *file = fopen(keyring->source, "re");
    if (!file) {
        return strerror(errno);
    }
    buffer text = {0};
    buffer_reserve(&text, DOCUMENT_MAX);
    text.length = fread(text.data, 1, DOCUMENT_MAX, file);
    fclose(file);
    const char *problem =
        take_keys(keyring, &(struct fetched){.body = text.data, .length = text.length});
    buffer_free(&text);
    return problem;
}

static void end_reading(keyring *keyring, const char *problem) {
    if (problem && !keyring->is_failing) {
        log_warn("cannot read --jwt-jwks, so the keys stay as they were: %s", problem);
    }
    keyring->is_failing = problem != NULL;
    keyring->is_reading = false;
    bool is_settled = fetcher_is_url(keyring->source) && !problem;
    timer_start(keyring->reloading, is_settled ? URL_RELOAD_MS : FILE_RELOAD_MS, 0);

    struct waiter *waiters = keyring->waiters, *waiter, *next;
    keyring->waiters = NULL;
    keyring->waiting = 0;
    DL_FOREACH_SAFE(waiters, waiter, next) {
        waiter->done(waiter->context,
                     judge(jwks_verify(keyring->keys, waiter->jwt), problem != NULL));
        free(waiter);
    }
}

static void on_document(void *keyring, const struct fetched *document) {
    end_reading(keyring, take_keys(keyring, document));
}

static void reload(void *context) {
    keyring *keyring = context;
    if (!fetcher_is_url(keyring->source)) {
        end_reading(keyring, read_file(keyring));
    } else if (!keyring->is_reading) {
        keyring->is_reading = true;
        fetcher_send(
            keyring->app->fetcher,
            &(struct fetch){keyring->source, .timeout_ms = TIMEOUT_MS, .answer_max = DOCUMENT_MAX},
            on_document, keyring);
    }
}

static bool may_retry(keyring *keyring) {
    int64_t now_ms = clock_steady_ms();
    int64_t debt_ms = MAX_OF(keyring->retry_debt_ms, now_ms) + RETRY_MS;
    if (debt_ms > now_ms + (int64_t)RETRY_BURST * RETRY_MS) {
        return false;
    }
    keyring->retry_debt_ms = debt_ms;
    return true;
}

static bool is_for_jwks(const jwt *jwt) {
    const char *algorithm = jwt_header(jwt, "alg");
    return strcmp(algorithm, "RS256") == 0 || strcmp(algorithm, "ES256") == 0;
}

void keyring_verify(keyring *keyring, const jwt *jwt, keyring_callback done, void *context) {
    if (!keyring->source || !is_for_jwks(jwt)) {
        done(context, judge(jwks_verify(keyring->secret, jwt), false));
        return;
    }
    enum signature signature = jwks_verify(keyring->keys, jwt);
    // Without a kid, a new key looks like a wrong signature.
    bool may_be_new =
        signature == SIGNATURE_NO_KEY || (signature == SIGNATURE_BAD && !jwt_header(jwt, "kid"));
    if (!may_be_new || !(keyring->is_reading || may_retry(keyring))) {
        done(context, judge(signature, keyring->is_failing));
    } else if (keyring->waiting >= WAITING_MAX) {
        done(context, (struct verdict){ERROR_OVERLOADED, "too many tokens wait for their key"});
    } else {
        struct waiter *waiter = memory_new(sizeof *waiter);
        *waiter = (struct waiter){jwt, done, context};
        DL_APPEND(keyring->waiters, waiter);
        keyring->waiting++;
        reload(keyring);
    }
}

static bool read_first(keyring *keyring) {
    keyring->reloading = timer_new(keyring->app->loop, reload, keyring);
    if (fetcher_is_url(keyring->source)) {
        reload(keyring);
        return true;
    }
    const char *problem = read_file(keyring);
    if (!problem && json_array_size(keyring->keys) == 0) {
        problem = "it has no RS256 or ES256 signing key";
    }
    timer_start(keyring->reloading, FILE_RELOAD_MS, 0);
    return !problem || log_fatal("cannot use --jwt-jwks %s: %s", keyring->source, problem);
}

keyring *keyring_new(app *app) {
    const options *options = app->options;
    if (options->jwt_secret && strlen(options->jwt_secret) > SECRET_MAX) {
        log_fatal("FANWIRE_JWT_SECRET may have at most %d bytes", SECRET_MAX);
        return NULL;
    }
    keyring *keyring = memory_new(sizeof *keyring);
    keyring->app = app;
    keyring->source = options->jwt_jwks;
    keyring->secret = options->jwt_secret ? jwks_from_secret(options->jwt_secret) : NULL;
    if (keyring->source && !read_first(keyring)) {
        keyring_free(keyring);
        return NULL;
    }
    return keyring;
}

void keyring_free(keyring *keyring) {
    if (keyring) {
        timer_free(keyring->reloading);
        json_decref(keyring->secret);
        json_decref(keyring->keys);
        free(keyring);
    }
}
