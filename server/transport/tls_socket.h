// The socket under a WebSocket's TLS, read with one system call where OpenSSL makes two for each
// record: one for its header, one for the rest.
//
// OpenSSL's own read-ahead stalls libwebsockets, which waits for the socket while whole records lie
// in OpenSSL's buffer. Here, what was read beyond a record is fed to libwebsockets in the same turn
// of the loop, before the writer can pause the connection, so no connection keeps a buffer.
//
// Writes go straight to OpenSSL while the socket has room, and touch none of libwebsockets' state.
#pragma once

#include "peer.h"

typedef struct tls_sockets tls_sockets;

tls_sockets *tls_sockets_new(loop *loop);
void tls_sockets_free(tls_sockets *sockets);

// Does nothing for a peer without TLS.
void tls_socket_install(peer *peer);
// Drops what was read for the peer and not used.
void tls_socket_forget(peer *peer);

// These two also serve a peer without TLS.
// Whether libwebsockets holds bytes that the socket has not taken. It must get no more until then.
bool tls_socket_is_full(peer *peer);
// Sends whole frames; libwebsockets keeps what the socket does not take. False if it is broken.
bool tls_socket_write(peer *peer, char *bytes, size_t length);
