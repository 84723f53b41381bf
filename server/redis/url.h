// The --redis URL, taken apart. docs/reliability.md lists its forms.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define URL_MAX_ENDPOINTS 16

struct redis_endpoint {
    char host[256];
    int port; // 0 stands for the URL's Unix socket
};

struct login {
    char *user;
    char *password;
};

// Absent texts are NULL.
struct redis_url {
    bool has_tls;
    struct redis_endpoint endpoints[URL_MAX_ENDPOINTS];
    size_t endpoint_count;
    char *socket_path;
    char *primary_name; // when the endpoints are Sentinels
    int database;
    struct login login;
    struct login sentinel_login;
    char *ca_file;
    char *cert_file;
    char *key_file;
};

// Returns NULL, or what is wrong in words that quote nothing: any part may be a misplaced password.
// Call redis_url_clear either way.
const char *redis_url_parse(const char *text, struct redis_url *url);
void redis_url_clear(struct redis_url *url);

// False for a host that is empty or too long, or a port out of range.
bool redis_endpoint_set(struct redis_endpoint *endpoint, const char *host, size_t host_length,
                        long port);
bool redis_endpoint_equals(const struct redis_endpoint *a, const struct redis_endpoint *b);
// For messages. The caller frees it.
char *redis_endpoint_name(const struct redis_endpoint *endpoint, const struct redis_url *url);
