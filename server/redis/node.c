#include "node.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

#include "client.h"
#include "fanwire/log.h"
#include "info.h"

#define CONNECT_PATIENCE_MS 1000
#define FIRST_BACKOFF_MS 25
#define LAST_BACKOFF_MS 400

struct upload {
    node *node;
    bool is_running;
};

static void write_call(node *node, redis_call *call) {
    stream *stream = link_stream(node->link);
    call_encode(call, stream_output(stream));
    call->end_in_stream = stream_bytes_added(stream);
    DL_APPEND(node->sent, call);
}

void node_ask(node *node, redis_call *call, reply_callback done, void *context) {
    call->done = done;
    call->context = context;
    write_call(node, call);
}

static void on_uploaded(void *context, const reply *answer) {
    struct upload *upload = context;
    upload->is_running = false;
    if (reply_failed(answer) && !router_is_passing(answer)) {
        log_error("Redis at %s refused a script: %s", upload->node->name, reply_text(answer));
    }
}

// Just ahead of its first call. Every script that Redis holds slows down the others, whose garbage
// collector must walk it.
static void upload_script(node *node, const struct script *script) {
    if (map_get(&node->uploads, script->source->name)) {
        return;
    }
    struct upload *upload = memory_new(sizeof *upload);
    *upload = (struct upload){node, true};
    map_put(&node->uploads, script->source->name, upload);
    redis_call *call = redis_command(node->redis, "SCRIPT");
    redis_arg(call, "LOAD");
    redis_arg_bytes(call, script->source->bytes, script->source->length);
    node_ask(node, call, on_uploaded, upload);
}

void node_send(node *node, redis_call *call) {
    if (node->state == NODE_CONNECTING) {
        DL_APPEND(node->waiting, call);
    } else if (node->state == NODE_DOWN) {
        call_fail(call, REPLY_UNAVAILABLE, "Redis is away");
    } else if (call->is_pinned && call->pinned_serial != node->serial) {
        call_fail(call, REPLY_UNAVAILABLE, "the primary has changed");
    } else {
        if (call->script) {
            upload_script(node, call->script);
        }
        if (call->is_asking) {
            call->is_asking = false;
            node_ask(node, redis_command(node->redis, "ASKING"), NULL, NULL);
        }
        write_call(node, call);
    }
}

void node_forget_script(node *node, const struct script *script) {
    const struct upload *upload = map_get(&node->uploads, script->source->name);
    if (upload && !upload->is_running) {
        free(map_remove(&node->uploads, script->source->name));
    }
}

// A call that was not written whole cannot have run, so it may wait for the next link.
static void drop_link(node *node) {
    if (!node->link) {
        return;
    }
    uint64_t written = stream_bytes_written(link_stream(node->link));
    link_free(node->link);
    node->link = NULL;
    map_clear(&node->uploads, free);
    while (node->sent) {
        redis_call *call = call_shift(&node->sent);
        if (!call->is_counted) {
            call->done = NULL;
            call_complete(call, NULL);
        } else if (call->end_in_stream > written) {
            DL_APPEND(node->waiting, call);
        } else {
            call_fail(call, REPLY_UNKNOWN, "the link to Redis broke before it answered");
        }
    }
}

static void give_up_waiting(void *context) {
    node *node = context;
    timer_stop(node->patience);
    node->state = NODE_DOWN;
    call_fail_all(&node->waiting, REPLY_UNAVAILABLE, "Redis is away");
}

static void begin_connecting(node *node) {
    node->state = NODE_CONNECTING;
    timer_start(node->patience, CONNECT_PATIENCE_MS, 0);
    timer_start(node->next_attempt, 0, 0);
}

void node_break(node *node, const char *why) {
    if (node->redis->topology.has_been_up && strcmp(node->problem, why) != 0) {
        log_warn("%s at %s is away: %s", node->is_sentinel ? "Sentinel" : "Redis", node->name, why);
    }
    snprintf(node->problem, sizeof node->problem, "%s", why);
    drop_link(node);
    if (node->state == NODE_UP) {
        begin_connecting(node);
    } else {
        give_up_waiting(node);
        uint32_t backoff = MIN_OF(FIRST_BACKOFF_MS << node->failed_attempts, LAST_BACKOFF_MS);
        node->failed_attempts += backoff < LAST_BACKOFF_MS;
        timer_start(node->next_attempt, backoff / 2 + randombytes_uniform(backoff / 2), 0);
    }
    topology_review(node->redis);
}

static void come_up(node *node) {
    if (node->redis->topology.has_been_up && node->problem[0] != '\0') {
        log_info("%s at %s is back", node->is_sentinel ? "Sentinel" : "Redis", node->name);
        node->redis->stats->counters.redis_reconnects++;
    }
    node->state = NODE_UP;
    node->problem[0] = '\0';
    node->failed_attempts = 0;
    timer_stop(node->patience);
    while (node->waiting) {
        node_send(node, call_shift(&node->waiting));
    }
    topology_welcome(node->redis, node);
}

static void on_info(void *context, const reply *answer) {
    node *node = context;
    struct server_info info;
    info_parse(answer, &info);
    char why[sizeof node->problem];
    node->is_loading = info.is_loading;
    if (!topology_accepts(node->redis, node, &info, why, sizeof why)) {
        node_break(node, why);
        return;
    }
    if (strcmp(node->run_id, info.run_id) != 0) {
        snprintf(node->run_id, sizeof node->run_id, "%s", info.run_id);
        node->serial = ++node->redis->topology.version;
    }
    come_up(node);
}

static void on_reply(void *context, reply *answer) {
    node *node = context;
    redis_call *call = call_shift(&node->sent);
    if (!call) {
        node_break(node, "it sent a reply that nothing had asked for");
    } else if (call->is_counted && reply_failed(answer)) {
        router_handle_error(node, call, answer);
    } else {
        call_complete(call, answer);
    }
}

static void on_quiet(void *context) {
    node *node = context;
    if (!node->sent) {
        node_ask(node, redis_command(node->redis, "PING"), NULL, NULL);
    }
}

static void on_broken(void *context, const char *why) {
    node *node = context;
    node->is_loading = false;
    node_break(node, why);
}

static void attempt(void *context) {
    static const struct link_events events = {on_reply, on_quiet, on_broken};
    node *node = context;
    redis *redis = node->redis;
    node->link = link_new(&redis->network, &node->endpoint, node->is_sentinel, &events, node);
    node_ask(node, redis_command(redis, "INFO"), on_info, node);
}

node *node_new(redis *redis, const struct redis_endpoint *endpoint, bool is_sentinel) {
    node *node = memory_new(sizeof *node);
    node->redis = redis;
    node->endpoint = *endpoint;
    node->name = redis_endpoint_name(endpoint, &redis->network.url);
    node->is_sentinel = is_sentinel;
    node->serial = ++redis->topology.version;
    node->next_attempt = timer_new(redis->network.loop, attempt, node);
    node->patience = timer_new(redis->network.loop, give_up_waiting, node);
    begin_connecting(node);
    return node;
}

void node_free(node *node) {
    drop_link(node);
    give_up_waiting(node);
    timer_free(node->next_attempt);
    timer_free(node->patience);
    free(node->name);
    free(node);
}

bool node_is_up(const node *node) {
    return node && node->state == NODE_UP;
}

bool node_is_idle(const node *node) {
    return !node->waiting && (!node->sent || node->state != NODE_UP);
}
