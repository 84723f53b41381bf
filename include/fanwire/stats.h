// What one worker counts. The supervisor keeps one of these for each worker in shared memory; each
// has one writer, and whoever answers /metrics adds them up.
#pragma once

#include <stdint.h>

#define STATS_METHODS 64
#define STATS_BUCKETS 10

// Upper bounds of the latency buckets. The last is unbounded.
extern const int64_t stats_bucket_us[STATS_BUCKETS];

struct method_stats {
    int64_t errors;
    int64_t total_us;
    int64_t calls[STATS_BUCKETS];
};

// Reset when a worker is replaced.
struct gauges {
    int64_t connections; // WebSocket and HTTP
    int64_t websockets;
    int64_t queued_bytes; // waiting to be written to clients
    int64_t calls_in_flight;
    int64_t topics; // accounts that this worker listens to
    int64_t redis_up;
    int64_t redis_calls_in_flight;
    int64_t redis_channels;
    int64_t cached_profiles;
    int64_t journal_backlog;
    int64_t webhook_backlog;
};

struct counters {
    int64_t connections_accepted;
    int64_t connections_refused;
    int64_t slow_readers_closed;
    int64_t events_sent;
    int64_t gaps_sent;
    int64_t calls_shed;
    int64_t page_cache_hits;
    int64_t redis_reconnects;
    int64_t journal_entries_finished;
    int64_t webhooks_delivered;
    int64_t webhooks_failed;
    int64_t webhooks_dropped;
};

typedef struct stats {
    struct gauges gauges;
    struct counters counters;
    struct method_stats methods[STATS_METHODS]; // by the method's place in method_at()
} stats;

void stats_record_call(struct method_stats *method, int64_t duration_us);
