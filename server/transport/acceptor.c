#include "acceptor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "address.h"
#include "fanwire/log.h"

// Each may bring a handshake, and the clients that are already here must not wait for many.
#define ACCEPTS_PER_TURN 8
#define REST_MS 100

struct acceptor {
    uv_poll_t poll;
    timer *rest;
    int socket;
    bool is_starved;
    accept_handler handle;
    void *context;
};

// The socket stays readable while there is no descriptor to accept with, so watching it would spin.
static void rest(acceptor *acceptor) {
    if (!acceptor->is_starved) {
        log_warn("new connections must wait: %s", strerror(errno));
    }
    acceptor->is_starved = true;
    uv_poll_stop(&acceptor->poll);
    timer_start(acceptor->rest, REST_MS, 0);
}

static void accept_some(uv_poll_t *poll, int status, int events) {
    (void)status, (void)events;
    acceptor *acceptor = poll->data;
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        struct sockaddr_storage from = {0};
        socklen_t size = sizeof from;
        int fd = accept4(acceptor->socket, (struct sockaddr *)&from, &size,
                         SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd >= 0) {
            struct in6_addr address = address_of_socket(&from);
            acceptor->handle(acceptor->context, fd, &address);
        } else if (errno == EAGAIN) {
            acceptor->is_starved = false;
            return;
        } else if (errno != ECONNABORTED && errno != EINTR) {
            rest(acceptor);
            return;
        }
    }
}

static void watch(void *context) {
    acceptor *acceptor = context;
    uv_poll_start(&acceptor->poll, UV_READABLE, accept_some);
}

acceptor *acceptor_new(loop *loop, int socket, accept_handler handle, void *context) {
    acceptor *acceptor = memory_new(sizeof *acceptor);
    *acceptor = (struct acceptor){.socket = socket, .handle = handle, .context = context};
    acceptor->rest = timer_new(loop, watch, acceptor);
    uv_poll_init_socket(loop_uv(loop), &acceptor->poll, socket);
    acceptor->poll.data = acceptor;
    watch(acceptor);
    return acceptor;
}

static void on_closed(uv_handle_t *poll) {
    free(poll->data);
}

void acceptor_free(acceptor *acceptor) {
    if (acceptor) {
        timer_free(acceptor->rest);
        uv_close((uv_handle_t *)&acceptor->poll, on_closed);
    }
}
