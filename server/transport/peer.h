// One accepted socket, from admission to close. It carries HTTP requests one at a time, until one
// of them turns it into a WebSocket.
#pragma once

#include <libwebsockets.h>

#include "tls_footprint.h"
#include "worker.h"

#define HANDSHAKE_SECONDS 10

// For tls_socket.c.
struct tls_socket {
    SSL *ssl;
    int fd;
    bool may_be_full; // the socket has refused bytes since libwebsockets last held none
    struct surplus *surplus;
    struct tls_footprint footprint;
};

typedef struct peer {
    transport *transport;
    struct lws *wsi;
    struct exchange *exchange;     // the HTTP request in hand
    struct connection *connection; // the WebSocket
    struct tls_socket tls;         // set for a WebSocket over TLS
    struct peer *prev, *next;
    struct alarm alarm;
    struct in6_addr address;
    char client[CLIENT_NAME_SIZE];
    bool is_scraper;   // came to the metrics listener
    bool is_proxy;     // speaks for the clients that it names
    bool is_counted;   // against the cap of `client`
    bool is_reused;    // has had an answer
    bool is_upgrading; // to a WebSocket
} peer;

// Both are accept_handlers for a transport. A socket over a cap is closed.
void peer_accept(void *context, int fd, const struct in6_addr *address);
void peer_accept_scraper(void *context, int fd, const struct in6_addr *address);
// Once libwebsockets has let go of the socket.
void peer_free(peer *peer);

// Counts the peer against this client in place of any other. False if the client is at its cap.
bool peer_count_as(peer *peer, const struct in6_addr *client);
void peer_uncount(peer *peer);

// Closes as the protocols ask. Neither this nor peer_abort may run in a callback of libwebsockets.
void peer_close(peer *peer);
// Drops the socket with whatever is unsent.
void peer_abort(peer *peer);
// The same after a delay, in place of whatever the peer's alarm was set for.
void peer_abort_in(peer *peer, int64_t delay_ms);
// How long a client may take over its handshakes, and over sending a request.
int64_t peer_patience_ms(const peer *peer);
// Hands libwebsockets poll events that the kernel did not report.
void peer_service(peer *peer, short events);
