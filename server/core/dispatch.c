#include "dispatch.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>

#include "fanwire/clock.h"
#include "fanwire/id.h"
#include "fanwire/profiles.h"

// A caller that has been quiet may make this many seconds' worth of calls at once.
#define BURST_US ((int64_t)10 * 1000000)
#define HTTP_CALLERS_MAX 100000
#define OVERLOAD_RETRY_MS 1000

dispatcher *dispatcher_new(void) {
    dispatcher *dispatcher = memory_new(sizeof *dispatcher);
    randombytes_buf(&dispatcher->last_tag, sizeof dispatcher->last_tag);
    dispatcher->last_tag >>= 12;
    return dispatcher;
}

void dispatcher_free(dispatcher *dispatcher) {
    buffer_free(&dispatcher->scratch);
    map_clear(&dispatcher->http_allowances, free);
    free(dispatcher);
}

int64_t *dispatch_http_allowance(dispatcher *dispatcher, const char *caller) {
    map *allowances = &dispatcher->http_allowances;
    int64_t *allowance = map_get(allowances, caller);
    if (!allowance) {
        if (map_count(allowances) >= HTTP_CALLERS_MAX) {
            free(map_remove(allowances, map_key(map_first(allowances))));
        }
        allowance = memory_new(sizeof *allowance);
        map_put(allowances, caller, allowance);
    }
    return allowance;
}

void dispatch_count_start(call *call) {
    app *app = call->request.app;
    if (call->started_us) {
        return;
    }
    call->started_us = clock_steady_us();
    int64_t most = app->options->max_calls_in_flight;
    if (++app->stats->gauges.calls_in_flight > most && most > 0 && !call->error) {
        app->stats->counters.calls_shed++;
        call->retry_ms = OVERLOAD_RETRY_MS;
        call_refuse(call, ERROR_OVERLOADED, "the server has too much to do; nothing was changed");
    }
}

void dispatch_count_end(const call *call) {
    stats *stats = call->request.app->stats;
    stats->gauges.calls_in_flight--;
    if (call->request.method) {
        struct method_stats *counted = &stats->methods[method_index(call->request.method)];
        counted->errors += call->error != ERROR_NONE;
        stats_record_call(counted, clock_steady_us() - call->started_us);
    }
}

// An allowance is the time up to which the caller has spent its rate.
int64_t dispatch_spend(const call *call, int64_t *allowance) {
    int64_t rate = call->request.app->options->calls_per_second;
    if (rate == 0) {
        return 0;
    }
    int64_t spent_until = MAX_OF(*allowance, call->started_us) + 1000000 / rate;
    int64_t excess_us = spent_until - call->started_us - BURST_US;
    if (excess_us > 0) {
        return excess_us / 1000 + 1;
    }
    *allowance = spent_until;
    return 0;
}

static void check_rate(call *call, int64_t *allowance) {
    int64_t wait_ms = call->request.role == ROLE_BACKEND ? 0 : dispatch_spend(call, allowance);
    if (wait_ms && !call->error) {
        call->retry_ms = wait_ms;
        call_refuse(call, ERROR_RATE_LIMITED, "more than %" PRId64 " calls a second",
                    call->request.app->options->calls_per_second);
    }
}

// Whoever may not call a method learns that first, whatever is wrong with the params.
static void refuse_caller(call *call, enum error error, const char *why) {
    if (call->error == ERROR_INVALID_PARAMS) {
        call->error = ERROR_NONE;
    }
    call_refuse(call, error, "%s %s", call->request.method->name, why);
}

static void check_caller(call *call) {
    request *request = &call->request;
    unsigned roles = request->method->roles;
    const identity *identity = request->identity;
    if (call->as && request->role == ROLE_BACKEND) {
        request->role = ROLE_USER;
        request->actor = call->as;
    } else if (request->role == ROLE_USER) {
        request->actor = identity->subject;
    }
    if (!identity && (call->as || !(roles & ROLE_NOBODY))) {
        refuse_caller(call, ERROR_NOT_SIGNED_IN, "needs a token: sign in first");
    } else if (call->as && request->actor != call->as) {
        refuse_caller(call, ERROR_FORBIDDEN, "takes `as` only from the backend");
    } else if (request->role == ROLE_BACKEND && !(roles & ROLE_BACKEND) && (roles & ROLE_USER)) {
        refuse_caller(call, ERROR_FORBIDDEN, "acts for a user: name one with `as`");
    } else if (!(roles & request->role)) {
        refuse_caller(call, ERROR_FORBIDDEN,
                      request->role == ROLE_SHARE ? "is not open to a share token"
                      : roles & ROLE_BACKEND      ? "is for the backend"
                                                  : "is not open to this caller");
    } else if (identity && identity->expires_ms && !(roles & ROLE_NOBODY) &&
               identity->expires_ms <= clock_now_ms()) {
        refuse_caller(call, ERROR_EXPIRED_TOKEN, "needs a token that has not expired");
    } else if (call->as && id_kind_of(call->as) != ID_USER) {
        call_refuse(call, ERROR_INVALID_PARAMS, "`as` must be a user, not an author or a topic");
    }
}

static void on_actor(void *context, const struct profile *const *profiles) {
    request *request = context;
    if (!profiles) {
        request_fail_store(request, REPLY_UNAVAILABLE);
    } else if (!profiles[0]->exists) {
        request_fail_unknown(request, request->actor);
    } else if (profiles[0]->is_suspended && !(request->method->flags & METHOD_FOR_SUSPENDED)) {
        request_fail_suspended(request);
    } else {
        request->method->handle(request);
    }
}

void dispatch(call *call, int64_t *allowance) {
    request *request = &call->request;
    request->role = request->identity ? request->identity->role : ROLE_NOBODY;
    dispatch_count_start(call);
    check_rate(call, allowance);
    if (request->method) {
        check_caller(call);
    }
    if (call->error) {
        call_end(call);
    } else if (call->as && !(request->method->flags & METHOD_OVERLAPS)) {
        profiles_fetch(request->app->profiles, &request->actor, 1, on_actor, request);
    } else {
        request->method->handle(request);
    }
}
