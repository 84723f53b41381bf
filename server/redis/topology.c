#include "topology.h"

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

#include "client.h"
#include "fanwire/log.h"

#define TICK_MS 100
// Until we hear of a failover, an old primary that is still alive takes writes that will be lost.
#define SENTINEL_TICKS 2
#define CLUSTER_TICKS 10
#define OLDEST_MAJOR_VERSION 7

static bool uses_sentinel(const redis *redis) {
    return redis->network.url.primary_name != NULL;
}

static node *node_at(redis *redis, const struct redis_endpoint *endpoint, bool is_sentinel) {
    node *node = NULL;
    DL_FOREACH(redis->topology.nodes, node) {
        if (node->is_sentinel == is_sentinel && redis_endpoint_equals(&node->endpoint, endpoint)) {
            return node;
        }
    }
    node = node_new(redis, endpoint, is_sentinel);
    DL_APPEND(redis->topology.nodes, node);
    return node;
}

node *topology_node_named(node *source, const char *host, size_t host_length, long port) {
    if (host_length == 0) {
        host = source->endpoint.host;
        host_length = strlen(host);
    }
    struct redis_endpoint endpoint;
    bool is_valid = redis_endpoint_set(&endpoint, host, host_length, port);
    return is_valid ? node_at(source->redis, &endpoint, false) : NULL;
}

node *topology_owner(const redis *redis, int slot) {
    const struct topology *topology = &redis->topology;
    if (!topology->owners) {
        return topology->primary;
    }
    if (slot != NO_SLOT) {
        return topology->owners[slot];
    }
    node *node = NULL;
    DL_FOREACH(topology->nodes, node) {
        if (node->is_primary && node_is_up(node)) {
            return node;
        }
    }
    return topology->owners[0];
}

void topology_doubt(redis *redis) {
    redis->topology.is_doubted = true;
}

void topology_move_slot(redis *redis, unsigned slot, node *owner) {
    struct topology *topology = &redis->topology;
    if (topology->owners && topology->owners[slot] != owner) {
        topology->owners[slot] = owner;
        owner->is_primary = true;
        topology->version++;
        topology_doubt(redis);
    }
}

// XOR makes it the same whatever order a client met the primaries in.
static void update_incarnation(struct topology *topology) {
    unsigned char sum[crypto_generichash_BYTES_MIN] = {0};
    node *node = NULL;
    DL_FOREACH(topology->nodes, node) {
        unsigned char digest[sizeof sum];
        crypto_generichash(digest, sizeof digest, (unsigned char *)node->run_id,
                           strlen(node->run_id), NULL, 0);
        for (size_t i = 0; node->is_primary && i < sizeof sum; i++) {
            sum[i] ^= digest[i];
        }
    }
    sodium_bin2hex(topology->incarnation, sizeof topology->incarnation, sum, sizeof sum);
}

void topology_review(redis *redis) {
    struct topology *topology = &redis->topology;
    node *node = NULL;
    DL_FOREACH(topology->nodes, node) {
        node->is_primary = false;
    }
    topology->is_up = true;
    for (int slot = 0; slot < (topology->owners ? REDIS_SLOTS : 1); slot++) {
        node = topology_owner(redis, slot);
        topology->is_up &= node_is_up(node);
        if (node) {
            node->is_primary = true;
        }
    }
    if (topology->is_up) {
        topology->has_been_up = true;
        update_incarnation(topology);
    }
    redis->stats->gauges.redis_up = topology->is_up;
}

// An old primary that wakes up would acknowledge writes that are already lost. On Cluster, one that
// keeps answering has handed over in good order, and redirects what it still gets.
static void cut_off_deposed(struct topology *topology) {
    node *node = NULL;
    DL_FOREACH(topology->nodes, node) {
        if (!node->is_primary && !node->is_sentinel && node_is_up(node) && !node_is_idle(node) &&
            (!topology->owners || link_is_quiet(node->link))) {
            node_break(node, "it is no longer a primary");
        }
    }
}

static void set_primary(redis *redis, node *primary) {
    struct topology *topology = &redis->topology;
    if (topology->primary != primary) {
        if (topology->has_been_up) {
            log_warn("the primary is now Redis at %s", primary->name);
        }
        topology->primary = primary;
        topology->version++;
        topology_review(redis);
        cut_off_deposed(topology);
    }
}

// Both Sentinel and Cluster give an address as [host, port, ...].
static node *node_in_reply(node *source, const reply *address) {
    const reply *host = reply_at(address, 0);
    return topology_node_named(source, reply_text(host), reply_length(host),
                               reply_int(reply_at(address, 1)));
}

static void on_primary_address(void *context, const reply *answer) {
    node *sentinel = context;
    node *primary = node_in_reply(sentinel, answer);
    if (primary) {
        set_primary(sentinel->redis, primary);
        return;
    }
    char why[sizeof sentinel->problem];
    snprintf(why, sizeof why, "it knows no primary named \"%s\"%s%s",
             sentinel->redis->network.url.primary_name, reply_failed(answer) ? ": " : "",
             reply_failed(answer) ? reply_text(answer) : "");
    struct topology *topology = &sentinel->redis->topology;
    if (strcmp(topology->problem, why) != 0 && topology->has_been_up) {
        log_warn("Sentinel at %s is of no use: %s", sentinel->name, why);
    }
    snprintf(topology->problem, sizeof topology->problem, "%s", why);
    topology->is_seed_useless = true;
}

static void on_slots(void *context, const reply *ranges) {
    node *source = context;
    struct topology *topology = &source->redis->topology;
    snprintf(topology->problem, sizeof topology->problem, "%s",
             reply_failed(ranges) ? reply_text(ranges) : "its Cluster does not serve every slot");
    bool has_changed = false;
    for (size_t i = 0; i < reply_count(ranges); i++) {
        const reply *range = reply_at(ranges, i);
        node *owner = node_in_reply(source, reply_at(range, 2));
        int64_t last = MIN_OF(reply_int(reply_at(range, 1)), REDIS_SLOTS - 1);
        for (int64_t slot = MAX_OF(reply_int(reply_at(range, 0)), 0); slot <= last; slot++) {
            has_changed |= topology->owners[slot] != owner;
            topology->owners[slot] = owner;
        }
    }
    topology->version += has_changed;
    topology_review(source->redis);
    cut_off_deposed(topology);
}

static void ask_for_primaries(node *source) {
    redis *redis = source->redis;
    redis->topology.is_doubted = false;
    if (source->is_sentinel) {
        redis_call *call = redis_command(redis, "SENTINEL");
        redis_arg(call, "GET-MASTER-ADDR-BY-NAME");
        redis_arg(call, redis->network.url.primary_name);
        node_ask(source, call, on_primary_address, source);
    } else {
        redis_call *call = redis_command(redis, "CLUSTER");
        redis_arg(call, "SLOTS");
        node_ask(source, call, on_slots, source);
    }
}

// Any one node may be frozen or out of date, so each question goes to one picked at random.
static node *random_live_node(const struct topology *topology) {
    node *chosen = NULL;
    uint32_t count = 0;
    node *node = NULL;
    DL_FOREACH(topology->nodes, node) {
        if (node_is_up(node) && randombytes_uniform(++count) == 0) {
            chosen = node;
        }
    }
    return chosen;
}

static void use_next_seed(redis *redis) {
    struct topology *topology = &redis->topology;
    const struct redis_url *url = &redis->network.url;
    const struct redis_endpoint *endpoint =
        &url->endpoints[topology->seeds_used++ % url->endpoint_count];
    topology->seed = node_at(redis, endpoint, uses_sentinel(redis));
    topology->is_seed_useless = false;
}

static void free_unneeded_nodes(struct topology *topology) {
    node *node = NULL;
    struct node *next = NULL;
    DL_FOREACH_SAFE(topology->nodes, node, next) {
        // Seeds that have failed stay, so that their attempts back off and are logged only once.
        bool is_needed = node->is_primary || node->is_sentinel || node == topology->seed ||
                         !topology->is_up || !node_is_idle(node);
        if (!is_needed) {
            DL_DELETE(topology->nodes, node);
            node_free(node);
        }
    }
}

static void on_tick(void *context) {
    redis *redis = context;
    struct topology *topology = &redis->topology;
    if (topology->owners && topology->is_up) {
        topology->seed = NULL;
    } else if (!topology->seed || topology->seed->state == NODE_DOWN || topology->is_seed_useless) {
        use_next_seed(redis);
    }
    free_unneeded_nodes(topology);
    node *source = topology->owners ? random_live_node(topology) : topology->seed;
    unsigned interval = topology->owners ? CLUSTER_TICKS : SENTINEL_TICKS;
    bool is_due = ++topology->ticks % interval == 0 || topology->is_doubted || !topology->is_up;
    if (is_due && node_is_up(source) && (topology->owners || source->is_sentinel)) {
        ask_for_primaries(source);
    }
}

static const char *find_mismatch(const redis *redis, const node *node,
                                 const struct server_info *info) {
    const struct topology *topology = &redis->topology;
    if (info->is_sentinel != node->is_sentinel) {
        return info->is_sentinel ? "it is a Sentinel: use redis+sentinel://HOST:PORT/NAME"
                                 : "it is not a Sentinel";
    }
    if (node->is_sentinel) {
        return NULL;
    }
    if (info->is_loading) {
        return "it is loading its data";
    }
    if (info->is_cluster) {
        return topology->primary ? "it has become part of a Cluster" : NULL;
    }
    if (topology->owners || (!uses_sentinel(redis) && redis->network.url.endpoint_count > 1)) {
        return "it is not part of a Cluster";
    }
    bool is_unwritable = info->is_replica && !redis->is_only_read;
    return is_unwritable ? "it is a replica, and fanwire needs the primary" : NULL;
}

static bool is_fit_to_store(const node *node, const struct server_info *info, char *why,
                            size_t size) {
    if (strtol(info->version, NULL, 10) < OLDEST_MAJOR_VERSION) {
        snprintf(why, size, "its version is \"%s\", and fanwire needs 7.0 or later", info->version);
        return false;
    }
    if (info->eviction_policy[0] == '\0' || strcmp(info->eviction_policy, "noeviction") == 0) {
        return true;
    }
    snprintf(why, size, "it may evict keys: set its maxmemory-policy to noeviction, not %s",
             info->eviction_policy);
    // Refusing a newly promoted replica would turn a risk into an outage.
    bool is_tolerated = node->redis->topology.has_been_up;
    if (is_tolerated) {
        log_error("Redis at %s is unsafe: %s", node->name, why);
    }
    return is_tolerated;
}

bool topology_accepts(redis *redis, const node *node, const struct server_info *info, char *why,
                      size_t size) {
    const char *mismatch = info->error ? info->error : find_mismatch(redis, node, info);
    if (mismatch) {
        snprintf(why, size, "%s", mismatch);
        return false;
    }
    if (!node->is_sentinel && !redis->is_only_read && !is_fit_to_store(node, info, why, size)) {
        return false;
    }
    if (info->is_cluster && !redis->topology.owners) {
        redis->topology.owners = memory_new(REDIS_SLOTS * sizeof(struct node *));
    }
    return true;
}

void topology_welcome(redis *redis, node *node) {
    if (node->is_sentinel || redis->topology.owners) {
        ask_for_primaries(node);
    } else if (!uses_sentinel(redis)) {
        set_primary(redis, node);
    }
    topology_review(redis);
}

void topology_init(redis *redis) {
    redis->topology.ticker = timer_new(redis->network.loop, on_tick, redis);
    timer_start(redis->topology.ticker, TICK_MS, TICK_MS);
    use_next_seed(redis);
}

void topology_close(redis *redis) {
    struct topology *topology = &redis->topology;
    timer_free(topology->ticker);
    while (topology->nodes) {
        node *first = topology->nodes;
        DL_DELETE(topology->nodes, first);
        node_free(first);
    }
    topology->seed = topology->primary = NULL;
    if (topology->owners) {
        memset(topology->owners, 0, REDIS_SLOTS * sizeof(node *));
    }
    topology->version++;
    topology_review(redis);
}
