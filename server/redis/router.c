#include "router.h"

#include <stdlib.h>
#include <utlist.h>

#include "client.h"
#include "fanwire/clock.h"
#include "fanwire/log.h"

#define RESEND_MS 20
#define LOG_INTERVAL_MS 1000
// Two nodes that disagree would otherwise bounce a call as fast as they can.
#define MAX_PROMPT_RESENDS 4

enum remedy { REDIRECT, ASK_ELSEWHERE, LOAD_SCRIPT, FIND_PRIMARY, WAIT };

// With each of these errors, Redis has not run the call. A script meets READONLY, MISCONF and
// NOREPLICAS at its first write, so it has changed nothing.
static const struct refusal {
    const char *code;
    enum remedy remedy;
    int64_t patience_ms;
} refusals[] = {
    {"MOVED", REDIRECT, 3000},   {"ASK", ASK_ELSEWHERE, 3000},
    {"TRYAGAIN", WAIT, 3000},    {"NOSCRIPT", LOAD_SCRIPT, 3000},
    {"CLUSTERDOWN", WAIT, 1000}, {"LOADING", WAIT, 1000},
    {"BUSY", WAIT, 1000},        {"READONLY", FIND_PRIMARY, 1000},
    {"MISCONF", WAIT, 0},        {"MASTERDOWN", FIND_PRIMARY, 1000},
    {"NOREPLICAS", WAIT, 0},
};

static const struct refusal *find_refusal(const reply *error) {
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        if (reply_has_code(error, refusals[i].code)) {
            return &refusals[i];
        }
    }
    return NULL;
}

bool router_is_passing(const reply *error) {
    return find_refusal(error) != NULL;
}

static void route(redis_call *call) {
    node *owner = topology_owner(call->redis, call->slot);
    if (owner) {
        node_send(owner, call);
    } else {
        call_fail(call, REPLY_UNAVAILABLE, "Redis is away");
    }
}

void redis_send(redis_call *call, reply_callback done, void *context) {
    call->done = done;
    call->context = context;
    if (call_admit(call)) {
        route(call);
    } else {
        call_fail(call, REPLY_UNAVAILABLE, "too many calls are waiting for Redis");
    }
}

static void postpone(redis_call *call) {
    struct router *router = &call->redis->router;
    if (!router->postponed) {
        timer_start(router->resend, RESEND_MS, 0);
    }
    DL_APPEND(router->postponed, call);
}

static void resend_postponed(void *context) {
    struct router *router = context;
    while (router->postponed) {
        route(call_shift(&router->postponed));
    }
}

// The text is "CODE SLOT HOST:PORT", where no host means that of the node that said so.
static node *follow_redirect(node *from, const char *text, bool is_lasting) {
    char *rest = NULL;
    long slot = strtol(strchr(text, ' '), &rest, 10);
    const char *colon = strrchr(rest, ':');
    if (*rest != ' ' || !colon || slot < 0 || slot >= REDIS_SLOTS) {
        return NULL;
    }
    node *target = topology_node_named(from, rest + 1, (size_t)(colon - rest - 1),
                                       strtol(colon + 1, NULL, 10));
    if (target && is_lasting) {
        topology_move_slot(from->redis, (unsigned)slot, target);
    }
    return target;
}

// Returns the node to send the call to at once, or NULL to route it afresh in a moment.
static node *apply_remedy(node *from, const redis_call *call, enum remedy remedy,
                          const reply *error) {
    switch (remedy) {
    case REDIRECT:
    case ASK_ELSEWHERE:
        return follow_redirect(from, reply_text(error), remedy == REDIRECT);
    case LOAD_SCRIPT:
        if (call->script) {
            node_forget_script(from, call->script);
        }
        return from;
    case FIND_PRIMARY:
        topology_doubt(from->redis);
        // Calls behind this one are about to be refused too; breaking now would leave them unknown.
        if (!from->sent && !redis_is_cluster(from->redis)) {
            node_break(from, "it has become a replica");
        }
        return NULL;
    case WAIT:
        return NULL;
    }
    return NULL;
}

static void give_up(node *node, redis_call *call, reply *error, enum reply_status status) {
    struct router *router = &node->redis->router;
    int64_t now = clock_steady_ms();
    if (now >= router->next_log_ms) {
        // Errors come in floods, and one line a second says as much.
        router->next_log_ms = now + LOG_INTERVAL_MS;
        log_line(status == REPLY_ERROR ? LOG_LEVEL_ERROR : LOG_LEVEL_WARN,
                 "Redis at %s refused %s: %s", node->name, call_name(call), reply_text(error));
    }
    error->status = status;
    call_complete(call, error);
}

void router_handle_error(node *node, redis_call *call, reply *error) {
    const struct refusal *refusal = find_refusal(error);
    if (!refusal) {
        give_up(node, call, error, reply_has_code(error, "OOM") ? REPLY_FULL : REPLY_ERROR);
        return;
    }
    int64_t now = clock_steady_ms();
    if (call->refusals++ == 0) {
        call->refused_at_ms = now;
    }
    struct node *target = apply_remedy(node, call, refusal->remedy, error);
    if (now - call->refused_at_ms >= refusal->patience_ms) {
        give_up(node, call, error, REPLY_UNAVAILABLE);
    } else if (refusal->remedy == ASK_ELSEWHERE && target) {
        call->is_asking = true;
        node_send(target, call);
    } else if (target && call->refusals <= MAX_PROMPT_RESENDS) {
        node_send(target, call);
    } else {
        postpone(call);
    }
}

void router_init(redis *redis) {
    redis->router.resend = timer_new(redis->network.loop, resend_postponed, &redis->router);
}

void router_close(redis *redis) {
    timer_free(redis->router.resend);
    call_fail_all(&redis->router.postponed, REPLY_UNAVAILABLE, "the server is shutting down");
}
