// A HOST:PORT that fanwire listens on.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct endpoint {
    char *host;
    char *url;
    // The kernel spreads connections over these. The supervisor keeps them all open, so clients
    // wait for a worker that is being replaced and are not refused.
    int *sockets;
    size_t count;
};

// Binds `count` sockets to `text`, which `flag` gave. Returns false after log_fatal; the endpoint
// must be cleared in either case.
bool endpoint_open(struct endpoint *endpoint, const char *flag, const char *text, size_t count);
void endpoint_set_url(struct endpoint *endpoint, const char *scheme, const char *path);
void endpoint_close(struct endpoint *endpoint);
void endpoint_clear(struct endpoint *endpoint);
