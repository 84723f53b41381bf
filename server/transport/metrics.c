#include "metrics.h"

#include "fanwire/method.h"

#define US_PER_SECOND 1e6

enum merge { MERGE_SUM, MERGE_LEAST };

struct metric {
    const char *name;
    const char *type;
    size_t offset;
    const char *help;
    enum merge merge;
};

#define GAUGE(field) #field, "gauge", offsetof(stats, gauges.field)
#define COUNTER(field) #field "_total", "counter", offsetof(stats, counters.field)

static const struct metric metrics[] = {
    {GAUGE(connections), "Open connections, WebSocket and HTTP."},
    {GAUGE(websockets), "Open WebSockets."},
    {GAUGE(queued_bytes), "Bytes waiting to be written to WebSockets."},
    {GAUGE(calls_in_flight), "Calls that have started and not ended."},
    {GAUGE(topics), "Accounts that workers listen to."},
    {GAUGE(redis_up), "1 if every worker reaches Redis.", MERGE_LEAST},
    {GAUGE(redis_calls_in_flight), "Commands that Redis has not answered yet."},
    {GAUGE(redis_channels), "Redis channels that workers subscribe to."},
    {GAUGE(cached_profiles), "Profiles in the workers' caches."},
    {GAUGE(journal_backlog), "Journal entries waiting to be finished."},
    {GAUGE(webhook_backlog), "Webhooks waiting to be delivered."},
    {COUNTER(connections_accepted), "Connections accepted."},
    {COUNTER(connections_refused), "Connections refused at a cap."},
    {COUNTER(slow_readers_closed), "WebSockets closed for reading too slowly."},
    {COUNTER(events_sent), "Events sent to clients."},
    {COUNTER(gaps_sent), "Gap events sent to clients."},
    {COUNTER(calls_shed), "Calls refused because of overload."},
    {COUNTER(page_cache_hits), "Pages answered from a worker's cache."},
    {COUNTER(redis_reconnects), "Connections to Redis that were made again."},
    {COUNTER(journal_entries_finished), "Journal entries finished in the background."},
    {COUNTER(webhooks_delivered), "Webhooks that the receiver accepted."},
    {COUNTER(webhooks_failed), "Attempts to deliver a webhook that failed."},
    {COUNTER(webhooks_dropped), "Webhooks dropped at the backlog's cap."},
};

_Static_assert(COUNT_OF(metrics) * sizeof(int64_t) ==
                   sizeof(struct gauges) + sizeof(struct counters),
               "each gauge and counter of stats.h needs a row in metrics[]");

static void describe(buffer *out, const char *name, const char *type, const char *help) {
    buffer_printf(out, "# HELP fanwire_%s %s\n# TYPE fanwire_%s %s\n", name, help, name, type);
}

static void write_metric(buffer *out, const struct metric *metric, const stats *all,
                         size_t workers) {
    int64_t merged = 0;
    for (size_t worker = 0; worker < workers; worker++) {
        int64_t value = *(const int64_t *)((const char *)&all[worker] + metric->offset);
        merged = metric->merge == MERGE_LEAST && worker ? MIN_OF(merged, value) : merged + value;
    }
    describe(out, metric->name, metric->type, metric->help);
    buffer_printf(out, "fanwire_%s %lld\n", metric->name, (long long)merged);
}

static struct method_stats sum_method(const stats *all, size_t workers, size_t method) {
    struct method_stats sum = {0};
    for (size_t worker = 0; worker < workers; worker++) {
        const struct method_stats *part = &all[worker].methods[method];
        sum.errors += part->errors;
        sum.total_us += part->total_us;
        for (size_t bucket = 0; bucket < STATS_BUCKETS; bucket++) {
            sum.calls[bucket] += part->calls[bucket];
        }
    }
    return sum;
}

static long long calls_up_to(const struct method_stats *sum, size_t last_bucket) {
    long long calls = 0;
    for (size_t bucket = 0; bucket <= last_bucket; bucket++) {
        calls += sum->calls[bucket];
    }
    return calls;
}

static void write_calls(buffer *out, const char *method, const struct method_stats *sum) {
    buffer_printf(out, "fanwire_calls_total{method=\"%s\"} %lld\n", method,
                  calls_up_to(sum, STATS_BUCKETS - 1));
}

static void write_errors(buffer *out, const char *method, const struct method_stats *sum) {
    buffer_printf(out, "fanwire_call_errors_total{method=\"%s\"} %lld\n", method,
                  (long long)sum->errors);
}

static void write_durations(buffer *out, const char *method, const struct method_stats *sum) {
    static const char name[] = "fanwire_call_duration_seconds";
    long long calls = calls_up_to(sum, STATS_BUCKETS - 1);
    if (calls == 0) {
        return; // twelve series for each method that nobody uses would be most of the page
    }
    for (size_t bucket = 0; bucket < STATS_BUCKETS - 1; bucket++) {
        buffer_printf(out, "%s_bucket{method=\"%s\",le=\"%g\"} %lld\n", name, method,
                      (double)stats_bucket_us[bucket] / US_PER_SECOND, calls_up_to(sum, bucket));
    }
    buffer_printf(out, "%s_bucket{method=\"%s\",le=\"+Inf\"} %lld\n", name, method, calls);
    buffer_printf(out, "%s_sum{method=\"%s\"} %.6f\n", name, method,
                  (double)sum->total_us / US_PER_SECOND);
    buffer_printf(out, "%s_count{method=\"%s\"} %lld\n", name, method, calls);
}

static const struct {
    const char *name;
    const char *type;
    const char *help;
    void (*write)(buffer *out, const char *method, const struct method_stats *sum);
} by_method[] = {
    {"calls_total", "counter", "Calls that have ended.", write_calls},
    {"call_errors_total", "counter", "Calls that ended with an error.", write_errors},
    {"call_duration_seconds", "histogram", "Time from a call to its answer.", write_durations},
};

void metrics_write(buffer *out, const stats *all_stats, size_t workers) {
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        write_metric(out, &metrics[i], all_stats, workers);
    }
    for (size_t i = 0; i < COUNT_OF(by_method); i++) {
        describe(out, by_method[i].name, by_method[i].type, by_method[i].help);
        for (size_t method = 0; method < method_count(); method++) {
            struct method_stats sum = sum_method(all_stats, workers, method);
            by_method[i].write(out, method_at(method)->name, &sum);
        }
    }
}
