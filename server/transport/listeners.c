#include "listeners.h"

#include <sys/resource.h>

#include "fanwire/log.h"
#include "origin.h"

// For Redis, outgoing HTTP, files and /metrics.
#define RESERVED_DESCRIPTORS 256
// libwebsockets sizes a table by the limit and may scan it at each close, so the limit is kept near
// what is needed. Above ten million it would fall back to a tiny table.
#define DEFAULT_DESCRIPTORS 131072
#define MOST_DESCRIPTORS 4194304

// Returns how many connections one worker then has room for.
static int64_t set_descriptor_limit(const options *options, size_t workers) {
    int64_t cap = options->max_connections;
    // Twice an even share, as the kernel spreads connections only roughly.
    int64_t share = MIN_OF(cap, MAX_OF(cap / (int64_t)workers, DEFAULT_DESCRIPTORS / 2) * 2);
    rlim_t wanted = cap ? (rlim_t)share + RESERVED_DESCRIPTORS : DEFAULT_DESCRIPTORS;
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = MIN_OF(MIN_OF(MAX_OF(wanted, 1024), MOST_DESCRIPTORS), limit.rlim_max);
    setrlimit(RLIMIT_NOFILE, &limit);
    int64_t room = (int64_t)(limit.rlim_cur - MIN_OF(RESERVED_DESCRIPTORS, limit.rlim_cur / 2));
    if (cap > room * (int64_t)workers) {
        log_warn("the descriptor limit (ulimit -Hn) allows only %lld of --max-connections %lld",
                 (long long)room * (long long)workers, (long long)cap);
    }
    return room;
}

static bool read_proxies(struct network_list *proxies, const struct text_list *texts) {
    proxies->items = memory_new(texts->count * sizeof *proxies->items);
    for (; proxies->count < texts->count; proxies->count++) {
        const char *text = texts->items[proxies->count];
        if (!network_parse(text, &proxies->items[proxies->count])) {
            return log_fatal("--trusted-proxy takes a network such as 10.0.0.0/8, not \"%s\"",
                             text);
        }
    }
    return true;
}

static bool check_origins(const struct text_list *origins) {
    for (size_t i = 0; i < origins->count; i++) {
        if (!origin_is_well_formed(origins->items[i])) {
            return log_fatal("--allow-origin takes an origin with no path or wildcard, such as "
                             "https://app.example.com, not \"%s\"",
                             origins->items[i]);
        }
    }
    return true;
}

static bool open_endpoints(listeners *listeners, const options *options) {
    if (!endpoint_open(&listeners->site, "--listen", options->listen, listeners->workers)) {
        return false;
    }
    endpoint_set_url(&listeners->site, options->no_tls ? "http" : "https", "/");
    if (!options->metrics_listen) {
        return true;
    }
    if (!endpoint_open(&listeners->metrics, "--metrics-listen", options->metrics_listen, 1)) {
        return false;
    }
    endpoint_set_url(&listeners->metrics, "http", "/metrics");
    return true;
}

static bool set_up(listeners *listeners, const options *options) {
    if (!read_proxies(&listeners->proxies, &options->trusted_proxies) ||
        !check_origins(&options->allowed_origins) || !open_endpoints(listeners, options)) {
        return false;
    }
    if (!options->no_tls) {
        listeners->tls = tls_new(options, listeners->site.host);
        if (!listeners->tls) {
            return false;
        }
    }
    listeners->connections_per_worker = set_descriptor_limit(options, listeners->workers);
    listeners->census = census_new(listeners->workers);
    return listeners->census != NULL;
}

listeners *listeners_new(const options *options, stats *all_stats) {
    listeners *listeners = memory_new(sizeof *listeners);
    listeners->all_stats = all_stats;
    listeners->workers = (size_t)options->workers;
    if (!set_up(listeners, options)) {
        listeners_free(listeners);
        return NULL;
    }
    return listeners;
}

const char *listeners_url(const listeners *listeners) {
    return listeners->site.url;
}

const char *listeners_metrics_url(const listeners *listeners) {
    return listeners->metrics.url;
}

void listeners_forget_worker(listeners *listeners, size_t worker) {
    census_forget_worker(listeners->census, worker);
}

void listeners_close_sockets(listeners *listeners) {
    endpoint_close(&listeners->site);
    endpoint_close(&listeners->metrics);
}

void listeners_free(listeners *listeners) {
    if (listeners) {
        endpoint_clear(&listeners->site);
        endpoint_clear(&listeners->metrics);
        tls_free(listeners->tls);
        census_free(listeners->census);
        free(listeners->proxies.items);
        free(listeners);
    }
}
