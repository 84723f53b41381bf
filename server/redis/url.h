// The --redis URL, taken apart. docs/reliability.md lists its forms.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define URL_MAX_ENDPOINTS 16

struct endpoint {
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
    struct endpoint endpoints[URL_MAX_ENDPOINTS];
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
bool endpoint_set(struct endpoint *endpoint, const char *host, size_t host_length, long port);
bool endpoint_equals(const struct endpoint *a, const struct endpoint *b);
// For messages. The caller frees it.
char *endpoint_name(const struct endpoint *endpoint, const struct redis_url *url);
