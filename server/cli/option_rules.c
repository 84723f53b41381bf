#include "option_rules.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "fanwire/log.h"
#include "fanwire/redis.h"
#include "option_value.h"

#define PREFIX_MAX 48
#define PREFIX_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:"

bool url_may_be_shown(const char *url, const char *variable) {
    if (redis_url_has_password(url)) {
        return log_fatal("a Redis URL with a password would show it to every user of this "
                         "machine; put the URL in %s, or in a file that %s_FILE names",
                         variable, variable);
    }
    return true;
}

static bool set_log_level(const char *name) {
    static const char *const names[] = {"error", "warn", "info", "debug"};
    for (size_t level = 0; level < COUNT_OF(names); level++) {
        if (strcmp(name, names[level]) == 0) {
            log_set_level((enum log_level)level);
            return true;
        }
    }
    return log_fatal("--log-level must be error, warn, info or debug, not '%s'", name);
}

// A brace would move keys to another Cluster slot, and a wildcard would match other stores' keys.
static bool check_prefix(const char *prefix) {
    size_t length = strlen(prefix);
    return (length <= PREFIX_MAX && strspn(prefix, PREFIX_LETTERS) == length) ||
           log_fatal("--prefix must be up to %d letters, digits and _-.: signs, not '%s'",
                     PREFIX_MAX, prefix);
}

static const char *join_path(arena *arena, const char *head, const char *tail) {
    char *path = arena_alloc(arena, strlen(head) + strlen(tail) + 1);
    stpcpy(stpcpy(path, head), tail);
    return path;
}

static const char *default_data_dir(arena *arena) {
    const char *from_systemd = getenv("STATE_DIRECTORY");
    if (from_systemd && *from_systemd == '/') {
        return arena_copy(arena, from_systemd, strcspn(from_systemd, ":"));
    }
    const char *state_home = getenv("XDG_STATE_HOME");
    if (state_home && *state_home == '/') {
        return join_path(arena, state_home, "/fanwire");
    }
    char home[PATH_MAX];
    size_t size = sizeof home;
    bool has_home = uv_os_homedir(home, &size) == 0 && *home;
    return has_home ? join_path(arena, home, "/.local/state/fanwire") : NULL;
}

static bool settle_data_dir(invocation *invocation) {
    options *options = &invocation->options;
    if (!options->data_dir) {
        options->data_dir = default_data_dir(&invocation->arena);
    }
    bool makes_certificate =
        invocation->command->bit == FOR_SERVE && !options->no_tls && !options->tls_cert;
    return options->data_dir || (options->redis_url && !makes_certificate) ||
           log_fatal("this user has no home directory; name a place for data with --data-dir");
}

static bool settle_operands(invocation *invocation) {
    options *options = &invocation->options;
    const struct command *command = invocation->command;
    struct text_list *operands = &options->operands;
    if (!command->subjects) {
        return operands->count == 0 || log_fatal("'%s' takes only flags; see fanwire %s --help",
                                                 command->name, command->name);
    }
    if (operands->count == 0) {
        return log_fatal("'%s' needs one of: %s; see fanwire %s --help", command->name,
                         command->subjects, command->name);
    }
    if (command->bit != FOR_IMPORT || strcmp(operands->items[0], "redis") != 0) {
        return true;
    }
    if (operands->count > 1) {
        return url_may_be_shown(operands->items[1], "FANWIRE_SOURCE_REDIS");
    }
    if (options->source_redis) {
        text_list_add(operands, &invocation->arena, options->source_redis);
    }
    return true;
}

static const char *find_conflict(const options *options) {
    bool has_app_login = options->jwt_secret || options->jwt_jwks;
    if (!options->tls_cert != !options->tls_key) {
        return "--tls-cert and --tls-key go together";
    }
    if (options->no_tls && options->tls_cert) {
        return "--no-tls and --tls-cert contradict each other";
    }
    if (options->jwt_jwks && !(options->jwt_issuer && options->jwt_audience)) {
        return "--jwt-jwks needs --jwt-issuer and --jwt-audience, as one provider signs for many "
               "apps";
    }
    // Otherwise a forgotten secret would open sign-up to everyone.
    if (!has_app_login && (options->jwt_issuer || options->jwt_audience)) {
        return "--jwt-issuer and --jwt-audience need --jwt-jwks or FANWIRE_JWT_SECRET";
    }
    if (!has_app_login && options->jwt_id_claim && strcmp(options->jwt_id_claim, "sub") != 0) {
        return "--jwt-id-claim needs --jwt-jwks or FANWIRE_JWT_SECRET";
    }
    if (options->webhook_url && !options->webhook_secret) {
        return "--webhook-url needs FANWIRE_WEBHOOK_SECRET, to sign what it sends";
    }
    if (options->profile_url && !options->webhook_secret) {
        return "--profile-url needs FANWIRE_WEBHOOK_SECRET, to sign what it sends";
    }
    return NULL;
}

// Whether it starts with the same word as a setting, and is none. Other programs use the prefix
// too.
static bool is_near_miss(const char *variable) {
    size_t length = strcspn(variable, "=");
    bool is_near = false;
    for (const struct option_row *row = option_table; row->name; row++) {
        variable_name forms[] = {option_variable(row, ""), option_variable(row, "_FILE")};
        for (size_t i = 0; i < (option_has_file_form(row) ? 2 : 1); i++) {
            if (strlen(forms[i].text) == length && strncmp(variable, forms[i].text, length) == 0) {
                return false;
            }
        }
        size_t first_word = strlen("FANWIRE_") + strcspn(row->name, "-") + 1;
        is_near |= strncmp(variable, forms[1].text, first_word) == 0;
    }
    return is_near;
}

static void warn_of_misspelt_variables(void) {
    for (char **variable = environ; *variable; variable++) {
        if (is_near_miss(*variable)) {
            log_warn("%.*s is not a setting, and is ignored; see fanwire serve --help",
                     (int)strcspn(*variable, "="), *variable);
        }
    }
}

static void lift_rate_limits(options *options) {
    for (const struct option_row *row = option_table; row->name; row++) {
        if (row->is_rate_limit) {
            option_set(options, NULL, row, row->name, "0");
        }
    }
}

bool option_rules_apply(invocation *invocation) {
    options *options = &invocation->options;
    warn_of_misspelt_variables();
    const char *conflict = find_conflict(options);
    if (conflict) {
        return log_fatal("%s", conflict);
    }
    if (options->no_rate_limits) {
        lift_rate_limits(options);
    }
    if (options->workers == 0) {
        options->workers = MIN_OF(uv_available_parallelism(), WORKERS_MAX);
    }
    return set_log_level(options->log_level) && check_prefix(options->prefix) &&
           settle_operands(invocation) && settle_data_dir(invocation);
}
