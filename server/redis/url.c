#include "url.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "fanwire/memory.h"
#include "fanwire/redis.h"

#define REDIS_PORT 6379
#define SENTINEL_PORT 26379
#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:"

static const char BAD_ESCAPE[] = "it has a bad percent escape (write % itself as %25)";
static const char BAD_DATABASE[] = "its database is not a number";

static const struct scheme {
    const char *prefix;
    bool has_tls, has_sentinels, is_socket;
} schemes[] = {
    {"redis://"},
    {"rediss://", .has_tls = true},
    {"redis+sentinel://", .has_sentinels = true},
    {"rediss+sentinel://", .has_tls = true, .has_sentinels = true},
    {"unix://", .is_socket = true},
};

// Ends `text` at the first `mark`, and returns what came after it, or NULL.
static char *cut_at(char *text, char mark) {
    strsep(&text, (char[]){mark, '\0'});
    return text;
}

// Sets `field` to the decoded text, or to NULL for an empty one.
static bool decode(char **field, const char *text) {
    free(*field);
    *field = *text ? memory_new(strlen(text) + 1) : NULL;
    for (char *out = *field; *text; out++) {
        *out = *text++;
        if (*out == '%') {
            if (!isxdigit((unsigned char)text[0]) || !isxdigit((unsigned char)text[1])) {
                return false;
            }
            *out = (char)strtol((char[]){text[0], text[1], '\0'}, NULL, 16);
            text += 2;
        }
        if (*out == '\0') {
            return false;
        }
    }
    return true;
}

static bool parse_number(const char *text, int *number) {
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 9 || text[digits] != '\0') {
        return false;
    }
    *number = (int)strtol(text, NULL, 10);
    return true;
}

static const char *parse_login(char *text, struct login *login) {
    char *password = cut_at(text, ':');
    // As redis-cli has it, a lone word is the password.
    bool is_decoded = password ? decode(&login->user, text) && decode(&login->password, password)
                               : decode(&login->password, text);
    return is_decoded ? NULL : BAD_ESCAPE;
}

static const char *parse_endpoint(char *host, int port, struct redis_endpoint *endpoint) {
    char *rest = host;
    if (*host == '[') {
        rest = cut_at(++host, ']');
        if (!rest || (*rest != '\0' && *rest != ':')) {
            return "its IPv6 address is not written as [ADDRESS]:PORT";
        }
    }
    char *port_text = cut_at(rest, ':');
    size_t length = strlen(host);
    bool is_valid = strspn(host, HOST_CHARACTERS) == length &&
                    (!port_text || parse_number(port_text, &port)) &&
                    redis_endpoint_set(endpoint, host, length, port);
    return is_valid ? NULL : "it needs a HOST or HOST:PORT, with a port from 1 to 65535";
}

static const char *parse_endpoints(char *list, int default_port, struct redis_url *url) {
    const char *problem = NULL;
    while (list && !problem) {
        if (url->endpoint_count == URL_MAX_ENDPOINTS) {
            return "it names more than 16 hosts";
        }
        struct redis_endpoint *endpoint = &url->endpoints[url->endpoint_count++];
        problem = parse_endpoint(strsep(&list, ","), default_port, endpoint);
    }
    return problem;
}

static const char *parse_path(char *path, bool has_sentinels, struct redis_url *url) {
    if (has_sentinels) {
        if (!path || *path == '\0' || *path == '/') {
            return "it needs the name that Sentinel knows the primary by, as in HOST:PORT/NAME";
        }
        char *name = path;
        path = cut_at(name, '/');
        if (!decode(&url->primary_name, name)) {
            return BAD_ESCAPE;
        }
    }
    return !path || *path == '\0' || parse_number(path, &url->database) ? NULL : BAD_DATABASE;
}

static const char *parse_socket(const char *authority, const char *path, struct redis_url *url) {
    if (*authority || !path || *path == '\0') {
        return "it needs an absolute path, as in unix:///run/redis.sock";
    }
    url->endpoint_count = 1;
    char *absolute = text_format("/%s", path);
    bool is_decoded = decode(&url->socket_path, absolute);
    free(absolute);
    return is_decoded ? NULL : BAD_ESCAPE;
}

static const char *parse_option(char *name, struct redis_url *url) {
    const struct {
        const char *name;
        char **field;
    } options[] = {
        {"ca", &url->ca_file},
        {"cert", &url->cert_file},
        {"key", &url->key_file},
        {"sentinel_user", &url->sentinel_login.user},
        {"sentinel_password", &url->sentinel_login.password},
    };
    const char *value = cut_at(name, '=');
    if (value && strcmp(name, "db") == 0) {
        return parse_number(value, &url->database) ? NULL : BAD_DATABASE;
    }
    for (size_t i = 0; value && i < COUNT_OF(options); i++) {
        if (strcmp(name, options[i].name) == 0) {
            return decode(options[i].field, value) ? NULL : BAD_ESCAPE;
        }
    }
    return "after ? it may have only db=, ca=, cert=, key=, sentinel_user= and sentinel_password= "
           "(in a password, write ? as %3F)";
}

static const char *check_options(const struct redis_url *url) {
    if (!url->has_tls && (url->ca_file || url->cert_file || url->key_file)) {
        return "ca=, cert= and key= need TLS, as in rediss://";
    }
    if (!url->cert_file != !url->key_file) {
        return "cert= and key= go together";
    }
    if (!url->primary_name && (url->sentinel_login.user || url->sentinel_login.password)) {
        return "sentinel_user= and sentinel_password= need redis+sentinel://";
    }
    return NULL;
}

static const char *parse_parts(char *authority, const struct scheme *scheme,
                               struct redis_url *url) {
    char *query = cut_at(authority, '?');
    char *path = cut_at(authority, '/');
    if (path && !scheme->is_socket && strchr(path, '@')) {
        return "it has an @ after a / (in a password, write / as %2F)";
    }
    const char *problem = NULL;
    while (query && *query && !problem) {
        problem = parse_option(strsep(&query, "&"), url);
    }
    char *at = strrchr(authority, '@');
    if (at && !problem) {
        *at = '\0';
        problem = parse_login(authority, &url->login);
        authority = at + 1;
    }
    if (problem || scheme->is_socket) {
        return problem ? problem : parse_socket(authority, path, url);
    }
    problem = parse_endpoints(authority, scheme->has_sentinels ? SENTINEL_PORT : REDIS_PORT, url);
    return problem ? problem : parse_path(path, scheme->has_sentinels, url);
}

const char *redis_url_parse(const char *text, struct redis_url *url) {
    *url = (struct redis_url){0};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        size_t length = strlen(schemes[i].prefix);
        if (strncmp(text, schemes[i].prefix, length) == 0) {
            url->has_tls = schemes[i].has_tls;
            char *parts = text_copy(text + length);
            const char *problem = parse_parts(parts, &schemes[i], url);
            free(parts);
            return problem ? problem : check_options(url);
        }
    }
    return "it must start with redis://, rediss://, unix://, redis+sentinel:// or "
           "rediss+sentinel://";
}

bool redis_url_has_password(const char *url) {
    struct redis_url parts;
    bool has_password =
        !redis_url_parse(url, &parts) && (parts.login.password || parts.sentinel_login.password);
    redis_url_clear(&parts);
    return has_password;
}

void redis_url_clear(struct redis_url *url) {
    free(url->socket_path);
    free(url->primary_name);
    free(url->login.user);
    free(url->login.password);
    free(url->sentinel_login.user);
    free(url->sentinel_login.password);
    free(url->ca_file);
    free(url->cert_file);
    free(url->key_file);
    *url = (struct redis_url){0};
}

bool redis_endpoint_set(struct redis_endpoint *endpoint, const char *host, size_t host_length,
                        long port) {
    if (host_length == 0 || host_length >= sizeof endpoint->host || port < 1 || port > 65535) {
        return false;
    }
    memcpy(endpoint->host, host, host_length);
    endpoint->host[host_length] = '\0';
    endpoint->port = (int)port;
    return true;
}

bool redis_endpoint_equals(const struct redis_endpoint *a, const struct redis_endpoint *b) {
    return a->port == b->port && strcmp(a->host, b->host) == 0;
}

char *redis_endpoint_name(const struct redis_endpoint *endpoint, const struct redis_url *url) {
    if (endpoint->port == 0) {
        return text_copy(url->socket_path);
    }
    return text_format(strchr(endpoint->host, ':') ? "[%s]:%d" : "%s:%d", endpoint->host,
                       endpoint->port);
}
