#include "dial.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "fanwire/memory.h"

#define SOCKET_TYPE (SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC)
// How long one address may stay silent while the name has others.
#define ADDRESS_PATIENCE_MS 1500

struct dial {
    loop *loop;
    struct redis_endpoint endpoint;
    const char *socket_path;
    dial_callback done; // NULL once cancelled
    void *context;
    task start;
    uv_getaddrinfo_t lookup;
    bool is_looking_up;
    struct addrinfo *addresses, *untried;
    int fd;
    uv_poll_t *poller;
    timer *patience;
};

uv_poll_t *poller_new(loop *loop, int fd, void *data) {
    uv_poll_t *poller = memory_new(sizeof *poller);
    uv_poll_init(loop_uv(loop), poller, fd);
    poller->data = data;
    return poller;
}

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

void poller_free(uv_poll_t *poller) {
    if (poller) {
        uv_close((uv_handle_t *)poller, free_handle);
    }
}

static int connect_to(const struct sockaddr *address, socklen_t length) {
    int fd = socket(address->sa_family, SOCKET_TYPE, 0);
    if (fd >= 0 && connect(fd, address, length) != 0 && errno != EINPROGRESS) {
        int error = errno;
        close(fd);
        errno = error;
        return -1;
    }
    return fd;
}

int dial_unix(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) < sizeof address.sun_path) {
        memcpy(address.sun_path, path, strlen(path));
        return connect_to((struct sockaddr *)&address, sizeof address);
    }
    // An address holds 108 bytes, but a descriptor of the socket's file has a short name in /proc.
    int file = open(path, O_PATH | O_CLOEXEC);
    if (file < 0) {
        return -1;
    }
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file);
    int fd = connect_to((struct sockaddr *)&address, sizeof address);
    int error = errno;
    close(file);
    errno = error;
    return fd;
}

// The caller owns the socket, if there was one.
static int take_socket(dial *dial) {
    int fd = dial->fd;
    poller_free(dial->poller);
    dial->poller = NULL;
    dial->fd = -1;
    return fd;
}

static void drop_socket(dial *dial) {
    if (dial->fd >= 0) {
        close(take_socket(dial));
    }
}

void dial_cancel(dial *dial) {
    loop_cancel(dial->loop, &dial->start);
    drop_socket(dial);
    timer_free(dial->patience);
    dial->patience = NULL;
    if (dial->is_looking_up) {
        dial->done = NULL;
        uv_cancel((uv_req_t *)&dial->lookup);
        return;
    }
    uv_freeaddrinfo(dial->addresses);
    free(dial);
}

static void finish(dial *dial, int fd, const char *problem) {
    dial_callback done = dial->done;
    void *context = dial->context;
    dial_cancel(dial);
    done(context, fd, problem);
}

static void try_next_address(dial *dial, int last_error);

static void on_connect(uv_poll_t *poller, int status, int events) {
    (void)events;
    dial *dial = poller->data;
    int error = 0;
    getsockopt(dial->fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    if (error || status < 0) {
        try_next_address(dial, error ? error : ECONNRESET);
        return;
    }
    setsockopt(dial->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    finish(dial, take_socket(dial), NULL);
}

static void try_next_address(dial *dial, int last_error) {
    drop_socket(dial);
    while (dial->untried && dial->fd < 0) {
        dial->fd = connect_to(dial->untried->ai_addr, dial->untried->ai_addrlen);
        last_error = errno;
        dial->untried = dial->untried->ai_next;
    }
    if (dial->fd < 0) {
        finish(dial, -1, strerror(last_error));
        return;
    }
    dial->poller = poller_new(dial->loop, dial->fd, dial);
    uv_poll_start(dial->poller, UV_WRITABLE, on_connect);
    timer_start(dial->patience, ADDRESS_PATIENCE_MS, 0);
}

static void on_silent_address(void *context) {
    dial *dial = context;
    if (dial->untried) {
        try_next_address(dial, ETIMEDOUT);
    }
}

static void on_lookup(uv_getaddrinfo_t *lookup, int status, struct addrinfo *addresses) {
    dial *dial = lookup->data;
    dial->is_looking_up = false;
    dial->addresses = dial->untried = addresses;
    if (!dial->done) {
        dial_cancel(dial);
    } else if (status < 0) {
        finish(dial, -1, "its host name cannot be resolved");
    } else {
        try_next_address(dial, EHOSTUNREACH);
    }
}

static void start(void *context) {
    dial *dial = context;
    if (dial->endpoint.port == 0) {
        int fd = dial_unix(dial->socket_path);
        finish(dial, fd, strerror(errno));
        return;
    }
    char port[12];
    snprintf(port, sizeof port, "%d", dial->endpoint.port);
    // A numeric address needs no lookup, so it need not queue for a thread behind password hashes.
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST};
    struct addrinfo *addresses = NULL;
    if (getaddrinfo(dial->endpoint.host, port, &hints, &addresses) == 0) {
        on_lookup(&dial->lookup, 0, addresses);
        return;
    }
    hints.ai_flags = 0;
    dial->is_looking_up = true;
    int status = uv_getaddrinfo(loop_uv(dial->loop), &dial->lookup, on_lookup, dial->endpoint.host,
                                port, &hints);
    if (status < 0) {
        on_lookup(&dial->lookup, status, NULL);
    }
}

dial *dial_start(loop *loop, const struct redis_endpoint *endpoint, const struct redis_url *url,
                 dial_callback done, void *context) {
    dial *dial = memory_new(sizeof *dial);
    *dial = (struct dial){.loop = loop,
                          .endpoint = *endpoint,
                          .socket_path = url->socket_path,
                          .done = done,
                          .context = context,
                          .start = {start, dial},
                          .lookup.data = dial,
                          .fd = -1,
                          .patience = timer_new(loop, on_silent_address, dial)};
    loop_defer(loop, &dial->start);
    return dial;
}
