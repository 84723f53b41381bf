#include "endpoint.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fanwire/log.h"

// Returns the port's digits, or NULL if `text` is not HOST:PORT or [HOST]:PORT.
static const char *split(const char *text, char **host) {
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text) {
        return NULL;
    }
    const char *port = colon + 1;
    size_t digits = strspn(port, "0123456789");
    int brackets = text[0] == '[' && colon[-1] == ']';
    *host = text_format("%.*s", (int)(colon - text) - 2 * brackets, text + brackets);
    bool is_valid = digits > 0 && port[digits] == '\0' && strtol(port, NULL, 10) <= USHRT_MAX &&
                    (brackets || !strchr(*host, ':'));
    return is_valid ? port : NULL;
}

static void set_option(int fd, int level, int option, int value) {
    setsockopt(fd, level, option, &value, sizeof value);
}

static bool add_socket(struct endpoint *endpoint, struct addrinfo *address, bool is_shared) {
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        return false;
    }
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    // The first socket shares its port only once it has it: another server's must be found busy.
    set_option(fd, SOL_SOCKET, SO_REUSEPORT, endpoint->count > 0);
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1); // accepted sockets inherit it
    if (address->ai_family == AF_INET6) {
        set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    }
    endpoint->sockets[endpoint->count++] = fd;
    // The kernel cuts the backlog to net.core.somaxconn.
    if (bind(fd, address->ai_addr, address->ai_addrlen) != 0 || listen(fd, INT_MAX) != 0) {
        return false;
    }
    set_option(fd, SOL_SOCKET, SO_REUSEPORT, is_shared);
    // The other sockets need the real port, if 0 was asked for.
    return getsockname(fd, address->ai_addr, &address->ai_addrlen) == 0;
}

// A name such as localhost has several addresses, and more clients can reach the IPv4 one.
static struct addrinfo *prefer_ipv4(struct addrinfo *addresses) {
    for (struct addrinfo *address = addresses; address; address = address->ai_next) {
        if (address->ai_family == AF_INET) {
            return address;
        }
    }
    return addresses;
}

bool endpoint_open(struct endpoint *endpoint, const char *flag, const char *text, size_t count) {
    const char *port = split(text, &endpoint->host);
    if (!port) {
        return log_fatal("%s takes HOST:PORT, such as 127.0.0.1:8443 or [::]:8443, not \"%s\"",
                         flag, text);
    }
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses = NULL;
    int error = getaddrinfo(endpoint->host, port, &hints, &addresses);
    if (error) {
        return log_fatal("cannot listen on %s (%s): %s", text, flag, gai_strerror(error));
    }
    endpoint->sockets = memory_new(count * sizeof *endpoint->sockets);
    bool is_open = true;
    while (is_open && endpoint->count < count) {
        is_open = add_socket(endpoint, prefer_ipv4(addresses), count > 1);
    }
    if (!is_open) {
        log_fatal("cannot listen on %s: %s; choose another address with %s", text, strerror(errno),
                  flag);
    }
    freeaddrinfo(addresses);
    return is_open;
}

void endpoint_set_url(struct endpoint *endpoint, const char *scheme, const char *path) {
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char port[NI_MAXSERV] = "";
    if (getsockname(endpoint->sockets[0], (struct sockaddr *)&address, &size) == 0) {
        getnameinfo((struct sockaddr *)&address, size, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    }
    // Browsers do not open the wildcard addresses.
    bool is_wildcard = strcmp(endpoint->host, "0.0.0.0") == 0 || strcmp(endpoint->host, "::") == 0;
    const char *host = is_wildcard ? "127.0.0.1" : endpoint->host;
    endpoint->url = text_format(strchr(host, ':') ? "%s://[%s]:%s%s" : "%s://%s:%s%s", scheme, host,
                                port, path);
}

void endpoint_close(struct endpoint *endpoint) {
    while (endpoint->count > 0) {
        close(endpoint->sockets[--endpoint->count]);
    }
}

void endpoint_clear(struct endpoint *endpoint) {
    endpoint_close(endpoint);
    free(endpoint->sockets);
    free(endpoint->host);
    free(endpoint->url);
}
