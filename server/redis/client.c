#include "client.h"

#include <stdlib.h>
#include <utlist.h>

#include "fanwire/log.h"
#include "secure.h"

#define CHECK_MS 5
// A Redis that was started at the same moment as we were gets this long to listen.
#define FAILURE_PATIENCE_MS 1500
#define START_PATIENCE_MS 15000

redis *redis_new(loop *loop, const char *url, stats *stats) {
    redis *redis = memory_new(sizeof *redis);
    struct network *network = &redis->network;
    const char *problem = redis_url_parse(url, &network->url);
    if (problem) {
        log_fatal("cannot use the Redis URL: %s", problem);
    } else if (network->url.has_tls) {
        network->tls = secure_context_new(&network->url);
    }
    if (problem || (network->url.has_tls && !network->tls)) {
        redis_url_clear(&network->url);
        free(redis);
        return NULL;
    }
    network->loop = loop;
    redis->stats = stats;
    scripts_index(&redis->scripts);
    call_pool_init(redis);
    router_init(redis);
    topology_init(redis);
    return redis;
}

struct wait {
    redis *redis;
    int waited_ms;
    bool has_mentioned_loading;
    bool is_over;
};

// The node that best explains why Redis is not up: a primary if one has failed, else any that has.
static const node *find_culprit(const struct topology *topology) {
    const node *culprit = NULL;
    const node *node = NULL;
    DL_FOREACH(topology->nodes, node) {
        if (node->problem[0] != '\0' && (!culprit || node->is_primary)) {
            culprit = node;
        }
    }
    return culprit;
}

static bool has_untried_nodes(const struct topology *topology, const struct redis_url *url) {
    const node *node = NULL;
    DL_FOREACH(topology->nodes, node) {
        if (!node_is_up(node) && node->problem[0] == '\0') {
            return true;
        }
    }
    return !node_is_up(topology->seed) && topology->seeds_used < url->endpoint_count;
}

static void check_readiness(void *context) {
    struct wait *wait = context;
    const struct topology *topology = &wait->redis->topology;
    const node *culprit = find_culprit(topology);
    wait->waited_ms += CHECK_MS;
    if (culprit && culprit->is_loading) {
        if (!wait->has_mentioned_loading) {
            log_info("waiting for Redis at %s to load its data", culprit->name);
        }
        wait->has_mentioned_loading = true;
        wait->waited_ms = 0;
    }
    bool has_failed = (culprit || topology->problem[0] != '\0') &&
                      !has_untried_nodes(topology, &wait->redis->network.url);
    int patience_ms = has_failed ? FAILURE_PATIENCE_MS : START_PATIENCE_MS;
    wait->is_over = topology->is_up || wait->waited_ms >= patience_ms;
}

bool redis_wait_until_ready(redis *redis) {
    const struct topology *topology = &redis->topology;
    struct wait wait = {redis, .is_over = topology->is_up};
    timer *checker = timer_new(redis->network.loop, check_readiness, &wait);
    timer_start(checker, CHECK_MS, CHECK_MS);
    loop_run_until(redis->network.loop, &wait.is_over);
    timer_free(checker);
    if (topology->has_been_up) {
        return true;
    }
    const node *culprit = find_culprit(topology);
    const node *named = culprit ? culprit : topology->nodes;
    const char *why = culprit ? culprit->problem : topology->problem;
    return log_fatal("cannot use %s at %s: %s", named->is_sentinel ? "Sentinel" : "Redis",
                     named->name, *why ? why : "it did not answer");
}

bool redis_wait_until_readable(redis *redis) {
    redis->is_only_read = true;
    return redis_wait_until_ready(redis);
}

void redis_close(redis *redis) {
    if (!redis->is_closed) {
        redis->is_closed = true;
        router_close(redis);
        topology_close(redis);
    }
    call_pool_clear(redis);
}

void redis_free(redis *redis) {
    if (!redis) {
        return;
    }
    redis_close(redis);
    map_clear(&redis->scripts, free);
    free(redis->topology.owners);
    SSL_CTX_free(redis->network.tls);
    redis_url_clear(&redis->network.url);
    free(redis);
}

bool redis_is_up(const redis *redis) {
    return redis->topology.is_up;
}

bool redis_is_cluster(const redis *redis) {
    return redis->topology.owners != NULL;
}

int redis_database(const redis *redis) {
    return redis->network.url.database;
}

unsigned redis_primary_of(const redis *redis, unsigned slot) {
    const node *owner = topology_owner(redis, (int)slot);
    return owner ? owner->serial : 0;
}

const char *redis_incarnation(const redis *redis) {
    return redis->topology.incarnation;
}
