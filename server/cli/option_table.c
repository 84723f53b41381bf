#include "option_table.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "fanwire/commands.h"
#include "fanwire/memory.h"

#define FORMS(...) ((const struct command_form[]){__VA_ARGS__, {0}})

const struct command command_table[] = {
    {"serve", FOR_SERVE, FORMS({"", "Serve the web client, the WebSocket and the HTTP API"})},
    {"import", FOR_IMPORT,
     FORMS({"follows|users|blocks|mutes|books FILE", "Read a CSV file into the store"},
           {"redis [URL] --follow-key PATTERN", "Copy follows from another Redis's sorted sets"}),
     "follows users blocks mutes books redis", command_import},
    {"export", FOR_EXPORT,
     FORMS({"follows|users|blocks|mutes|books", "Write CSV with a header to standard output"},
           {"user ID", "Write everything held on one person, as JSON"}),
     "follows users blocks mutes books user", command_export},
    {"check", FOR_CHECK, FORMS({"[--repair]", "Verify that the stored data is consistent"}), NULL,
     command_check},
    {0},
};

#define SWITCH(field) NULL, OPTION_SWITCH, offsetof(options, field)
#define NUMBER(field) "N", OPTION_NUMBER, offsetof(options, field)
#define TEXT(field, value_name) value_name, OPTION_TEXT, offsetof(options, field)
#define LIST(field, value_name) value_name, OPTION_LIST, offsetof(options, field)
#define SECRET(field) NULL, OPTION_SECRET, offsetof(options, field)
#define RATE_LIMIT .max = 1000000000, .is_rate_limit = true

const struct option_row option_table[] = {
    {"redis", "URL", OPTION_REDIS_URL, offsetof(options, redis_url), FOR_ALL,
     "Your own Redis: redis://, rediss://, unix:// or redis+sentinel://. A Cluster is detected. "
     "Without it, a private redis-server runs in the data directory"},
    {"data-dir", TEXT(data_dir, "DIR"), FOR_ALL,
     "Holds the private Redis and the self-signed certificate (default: $STATE_DIRECTORY, else "
     "$XDG_STATE_HOME/fanwire, else ~/.local/state/fanwire)"},
    {"prefix", TEXT(prefix, "NAME"), FOR_ALL, "Starts every key and channel in Redis", "fw"},
    {"log-level", TEXT(log_level, "error|warn|info|debug"), FOR_ALL,
     "How much goes to standard error", "info"},

    {"listen", TEXT(listen, "HOST:PORT"), FOR_SERVE,
     "Where clients connect; port 0 picks a free one", "127.0.0.1:8443"},
    {"metrics-listen", TEXT(metrics_listen, "HOST:PORT"), FOR_SERVE,
     "Serve Prometheus metrics there, over plain HTTP"},
    {"tls-cert", TEXT(tls_cert, "FILE"), FOR_SERVE,
     "PEM certificate chain. Without it, a self-signed one is made once"},
    {"tls-key", TEXT(tls_key, "FILE"), FOR_SERVE, "PEM private key of the certificate"},
    {"no-tls", SWITCH(no_tls), FOR_SERVE, "Speak plain HTTP, behind a proxy that ends TLS"},
    {"trusted-proxy", LIST(trusted_proxies, "CIDR"), FOR_SERVE,
     "Believe the client address that these proxies forward; repeatable"},
    {"allow-origin", LIST(allowed_origins, "ORIGIN"), FOR_SERVE,
     "Let pages of this origin connect, besides the server's own; repeatable"},
    {"workers", NUMBER(workers), FOR_SERVE, "Worker processes (default: one for each core)",
     .min = 1, .max = WORKERS_MAX},

    {"jwt-jwks", TEXT(jwt_jwks, "FILE|URL"), FOR_SERVE,
     "Accept your app's JWTs, signed by these public keys"},
    {"jwt-issuer", TEXT(jwt_issuer, "TEXT"), FOR_SERVE, "The iss that a JWT must have"},
    {"jwt-audience", TEXT(jwt_audience, "TEXT"), FOR_SERVE, "The aud that a JWT must have"},
    {"jwt-id-claim", TEXT(jwt_id_claim, "NAME"), FOR_SERVE, "The claim that holds the user's id",
     "sub"},
    {"change-login", SWITCH(change_login), FOR_SERVE,
     "Record this login mode and issuer in place of the stored ones; only if each id still means "
     "the same person"},
    {"profile-url", TEXT(profile_url, "URL"), FOR_SERVE,
     "Ask your backend there for profiles that fanwire lacks"},
    {"webhook-url", TEXT(webhook_url, "URL"), FOR_SERVE, "Post each change of the graph there"},
    {"webhook-backlog", NUMBER(webhook_backlog), FOR_SERVE,
     "Undelivered webhooks kept before some are dropped", "1000000", 1, 1000000000},

    {"no-rate-limits", SWITCH(no_rate_limits), FOR_SERVE,
     "For load tests: lift the seven limits below. A value of 0 lifts one"},
    {"max-connections-per-address", NUMBER(max_connections_per_address), FOR_SERVE,
     "Open connections from one client address", "200", RATE_LIMIT},
    {"calls-per-second", NUMBER(calls_per_second), FOR_SERVE,
     "Calls from one client, with bursts of ten times as many", "50", RATE_LIMIT},
    {"logins-per-minute", NUMBER(logins_per_minute), FOR_SERVE,
     "Password attempts from one client address", "30", RATE_LIMIT},
    {"signups-per-hour", NUMBER(signups_per_hour), FOR_SERVE,
     "New accounts from one client address", "200", RATE_LIMIT},
    {"announcements-per-minute", NUMBER(announcements_per_minute), FOR_SERVE,
     "Announcements by one user", "30", RATE_LIMIT},
    {"follows-per-day", NUMBER(follows_per_day), FOR_SERVE, "New follows by one user", "400",
     RATE_LIMIT},
    {"max-following", NUMBER(max_following), FOR_SERVE, "Accounts that one user may follow", "7500",
     RATE_LIMIT},

    {"max-connections", NUMBER(max_connections), FOR_SERVE,
     "Open connections over all workers; 0 is what the descriptor limit allows", "0", 0, 100000000},
    {"max-calls-in-flight", NUMBER(max_calls_in_flight), FOR_SERVE,
     "Running calls in one worker before more get 503; 0 is no limit", "50000", 0, 100000000},
    {"token-seconds", NUMBER(token_seconds), FOR_SERVE, "Life of a built-in account's token",
     "2592000", 1, 315360000},
    {"auth-seconds", NUMBER(auth_seconds), FOR_SERVE, "Time for a new socket to sign in", "10", 1,
     3600},
    {"heartbeat-seconds", NUMBER(heartbeat_seconds), FOR_SERVE,
     "Quiet time before a socket is pinged", "25", 1, 3600},
    {"drain-seconds", NUMBER(drain_seconds), FOR_SERVE,
     "Time over which sockets are closed when the server stops", "5", 0, 3600},

    {"columns", TEXT(columns, "NAMES"), FOR_IMPORT,
     "What each column holds, such as follower,followed,-,time; - skips one"},
    {"follow-key", TEXT(follow_key, "PATTERN"), FOR_IMPORT,
     "The other Redis's key for whom a user follows, such as 'app:{id}:follow'"},
    {"dry-run", SWITCH(dry_run), FOR_IMPORT, "Report what would happen, and change nothing"},
    {"touch-password-accounts", SWITCH(touch_password_accounts), FOR_IMPORT,
     "Also import rows that name accounts with a password"},
    {"repair", SWITCH(repair), FOR_CHECK, "Mend what is found"},

    {"api-key", SECRET(api_key), FOR_SERVE, "The token with which your backend calls", .min = 16},
    {"jwt-secret", SECRET(jwt_secret), FOR_SERVE, "Accept your app's HS256 JWTs, signed by this",
     .min = 32},
    {"webhook-secret", SECRET(webhook_secret), FOR_SERVE, "Signs webhooks and profile requests",
     .min = 24},
    {"source-redis", SECRET(source_redis), FOR_IMPORT,
     "The URL for 'import redis', when it holds a password"},
    {0},
};

const struct command *command_find(const char *name) {
    for (const struct command *command = command_table; command->name; command++) {
        if (strcmp(command->name, name) == 0) {
            return command;
        }
    }
    return NULL;
}

size_t option_count(void) {
    return COUNT_OF(option_table) - 1;
}

variable_name option_variable(const struct option_row *row, const char *suffix) {
    variable_name name;
    snprintf(name.text, sizeof name.text, "FANWIRE_%s%s", row->name, suffix);
    for (char *letter = name.text; *letter; letter++) {
        *letter = *letter == '-' ? '_' : (char)toupper(*letter);
    }
    return name;
}

bool option_is_flag_of(const struct option_row *row, unsigned commands) {
    return (row->commands & commands) && row->kind != OPTION_SECRET;
}

bool option_has_file_form(const struct option_row *row) {
    return row->kind == OPTION_SECRET || row->kind == OPTION_REDIS_URL;
}
