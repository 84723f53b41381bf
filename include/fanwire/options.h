// Settings from flags and the environment. Absent text is NULL, and a limit of 0 is no limit.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text_list {
    const char **items;
    size_t count;
};

typedef struct options {
    // Every command.
    const char *redis_url;  // always set by the time that an app is made
    bool has_private_redis; // `redis_url` leads to the data directory's own Redis
    const char *data_dir;
    const char *prefix; // "fw"
    const char *log_level;

    // Listening.
    const char *listen;
    const char *metrics_listen;
    const char *tls_cert;
    const char *tls_key;
    bool no_tls;
    struct text_list trusted_proxies;
    struct text_list allowed_origins;
    int64_t workers;

    // The app that fanwire serves.
    const char *api_key;
    const char *jwt_secret;
    const char *jwt_jwks;
    const char *jwt_issuer;
    const char *jwt_audience;
    const char *jwt_id_claim;
    bool change_login;
    const char *profile_url;
    const char *webhook_url;
    const char *webhook_secret;
    int64_t webhook_backlog;

    // Rates, quotas and per-address caps: --no-rate-limits sets each to 0.
    bool no_rate_limits;
    int64_t max_connections_per_address;
    int64_t calls_per_second;
    int64_t logins_per_minute;
    int64_t signups_per_hour;
    int64_t announcements_per_minute;
    int64_t follows_per_day;
    int64_t max_following;

    // Sizes and times.
    int64_t max_connections;     // over all workers; 0 is what the descriptor limit allows
    int64_t max_calls_in_flight; // for each worker
    int64_t token_seconds;
    int64_t auth_seconds;
    int64_t heartbeat_seconds;
    int64_t drain_seconds;

    // import, export and check.
    struct text_list operands; // the words after the command
    const char *columns;
    const char *follow_key;
    const char *source_redis; // stands in for the URL operand of `import redis`
    bool dry_run;
    bool touch_password_accounts;
    bool repair;
} options;
