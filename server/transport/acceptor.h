// Takes connections from one listening socket.
#pragma once

#include <netinet/in.h>

#include "fanwire/loop.h"

typedef struct acceptor acceptor;
// Owns `fd`, which is non-blocking.
typedef void (*accept_handler)(void *context, int fd, const struct in6_addr *address);

acceptor *acceptor_new(loop *loop, int socket, accept_handler handle, void *context);
// Leaves the socket open. Takes NULL.
void acceptor_free(acceptor *acceptor);
