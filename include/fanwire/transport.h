// Listening sockets, TLS, WebSocket and HTTP.
#pragma once

#include "fanwire/app.h"

// What all workers share: sockets, ticket keys and connection counts. Made before they are forked.
typedef struct listeners listeners;
typedef struct transport transport;

// Binds, and checks the certificate or makes one in the data directory. `all_stats` is shared
// memory with one element for each worker. Returns NULL after log_fatal.
listeners *listeners_new(const options *options, stats *all_stats);
// The address to open, such as "https://127.0.0.1:8443/", with the real port if 0 was asked for.
const char *listeners_url(const listeners *listeners);
// The same for /metrics, or NULL.
const char *listeners_metrics_url(const listeners *listeners);
// A worker has died, so its connections no longer count.
void listeners_forget_worker(listeners *listeners, size_t worker);
// In the supervisor, when draining begins: new clients are refused once the workers close theirs.
void listeners_close_sockets(listeners *listeners);
void listeners_free(listeners *listeners);

// Starts to accept. Returns NULL after log_fatal.
transport *transport_new(app *app, listeners *listeners, size_t worker);
// Loads the certificate again. A bad one is logged, and the old one stays.
void transport_reload(transport *transport);
// Stops accepting, closes WebSockets with 1001 spread over --drain-seconds, lets calls finish, and
// calls `done` when no connection is left or the time is well over.
void transport_drain(transport *transport, callback done, void *context);
void transport_free(transport *transport);
