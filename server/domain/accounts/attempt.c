#include "attempt.h"

#include <arpa/inet.h>
#include <stdlib.h>

#include "accounts.h"
#include "fanwire/users.h"
#include "hasher.h"
#include "token.h"

#define MINUTE_MS 60000
#define HOUR_MS 3600000
#define IPV6_NETWORK_BYTES 8
// One address can fit two of its windows into one of an account's, and must not use that one up.
#define ACCOUNT_LIMIT_FACTOR 3

struct address_limit {
    const char *counter;
    int64_t count;
    int64_t window_ms;
    bool is_free_if_taken;
};

// One subscriber has a whole /64.
static const char *network_of(request *request) {
    struct in6_addr address;
    if (inet_pton(AF_INET6, request->address, &address) != 1 || IN6_IS_ADDR_V4MAPPED(&address)) {
        return arena_text(&request->arena, request->address);
    }
    memset(address.s6_addr + IPV6_NETWORK_BYTES, 0, sizeof address - IPV6_NETWORK_BYTES);
    return inet_ntop(AF_INET6, &address, arena_alloc(&request->arena, INET6_ADDRSTRLEN),
                     INET6_ADDRSTRLEN);
}

static struct attempt *attempt_new(request *request, const char *username,
                                   void (*then)(struct request *)) {
    struct attempt *attempt = arena_alloc(&request->arena, sizeof *attempt);
    char *handle = username ? username_handle(username) : NULL;
    attempt->id = username ? NULL : request->actor;
    attempt->handle = arena_text(&request->arena, handle ? handle : "");
    attempt->network = network_of(request);
    attempt->then = then;
    free(handle);
    request->state = attempt;
    return attempt;
}

static void admit(request *request, struct address_limit limit, reply_callback done) {
    const struct attempt *attempt = request->state;
    store *store = request->app->store;
    // The backend speaks for many people from one address.
    bool is_backend = request->identity && request->identity->role == ROLE_BACKEND;
    char *name = text_format("%s:%s", limit.counter, attempt->network);
    store_key counter = store_area_key(store, "site", name);
    free(name);
    redis_call *call = store_area_script(store, "accounts/admit", "site");
    redis_key(call, counter.text);
    redis_arg(call, counter.text);
    redis_arg_int(call, is_backend ? 0 : limit.count);
    redis_arg_int(call, limit.window_ms);
    redis_arg(call, attempt->handle);
    redis_arg_int(call, limit.is_free_if_taken);
    redis_send(call, done, request);
}

// Reads a reply of {ms to wait, value}.
static bool is_refused(request *request, const reply *reply, const char *what) {
    if (request_store_failed(request, reply)) {
        return true;
    }
    int64_t wait_ms = reply_int(reply_at(reply, 0));
    if (wait_ms > 0) {
        request_fail_for_now(request, ERROR_RATE_LIMITED, wait_ms, "too many %s", what);
    }
    return wait_ms > 0;
}

void fail_username_taken(request *request) {
    request_fail(request, ERROR_USERNAME_TAKEN, "another user has that username");
}

static void on_sign_up_admitted(void *context, const reply *reply) {
    request *request = context;
    if (is_refused(request, reply, "sign-ups from this address")) {
        return;
    }
    if (reply_text(reply_at(reply, 1))) {
        fail_username_taken(request);
    } else {
        ((struct attempt *)request->state)->then(request);
    }
}

void attempt_sign_up(request *request, const char *username, void (*then)(struct request *)) {
    attempt_new(request, username, then);
    int64_t count = request->app->options->signups_per_hour;
    admit(request, (struct address_limit){"signups", count, HOUR_MS, true}, on_sign_up_admitted);
}

void attempt_fail_password(request *request) {
    request_fail(request, ERROR_BAD_CREDENTIALS, "the username or the password is wrong");
}

static void on_verified(request *request, const char *hash) {
    struct attempt *attempt = request->state;
    attempt->hash = hash;
    if (hash) {
        attempt->then(request);
    } else {
        attempt_fail_password(request);
    }
}

static void verify(void *context, const reply *reply) {
    request *request = context;
    if (!is_refused(request, reply, "tries at this account's password")) {
        hasher_verify(request->app->accounts->hasher, request, request_text(request, "password"),
                      reply_text(reply_at(reply, 1)), on_verified);
    }
}

void attempt_add_origin(const struct attempt *attempt, redis_call *call) {
    char *digest = token_digest(attempt->network, strlen(attempt->network));
    redis_arg(call, digest);
    free(digest);
}

static void on_guess_admitted(void *context, const reply *reply) {
    request *request = context;
    struct attempt *attempt = request->state;
    if (is_refused(request, reply, "logins from this address")) {
        return;
    }
    const char *owner = reply_text(reply_at(reply, 1));
    if (owner) {
        attempt->id = arena_text(&request->arena, owner);
    }
    if (!attempt->id) {
        verify(request, NULL);
        return;
    }
    redis_call *call = store_account_script(request->app->store, "accounts/guess", attempt->id);
    redis_arg(call, attempt->id);
    redis_arg(call, attempt->handle);
    attempt_add_origin(attempt, call);
    redis_arg_int(call, request->app->options->logins_per_minute * ACCOUNT_LIMIT_FACTOR);
    redis_send(call, verify, request);
}

void attempt_password(request *request, const char *username, void (*then)(struct request *)) {
    attempt_new(request, username, then);
    int64_t count = request->app->options->logins_per_minute;
    admit(request, (struct address_limit){"logins", count, MINUTE_MS}, on_guess_admitted);
}
