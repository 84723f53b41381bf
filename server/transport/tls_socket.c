#include "tls_socket.h"

#include <errno.h>
#include <utlist.h>

#include "fanwire/memory.h"
#include "websocket.h"

#define READ_SIZE (17 * 1024)

// Bytes that were read from a peer's socket, and that OpenSSL has not asked for yet.
struct surplus {
    peer *peer;
    const char *start;
    size_t length;
    struct surplus *prev, *next;
};

struct tls_sockets {
    loop *loop;
    BIO_METHOD *method;
    // The latest read. It is copied away only if some is left when the next one needs the room.
    struct surplus latest;
    char bytes[READ_SIZE];
    struct surplus *copies;
    task feed;
    bool is_feeding;
};

static void copy_latest_away(tls_sockets *sockets) {
    struct surplus *latest = &sockets->latest;
    if (latest->peer) {
        struct surplus *copy = memory_resize(NULL, sizeof *copy + latest->length);
        *copy = *latest;
        copy->start = memcpy(copy + 1, latest->start, latest->length);
        copy->peer->tls.surplus = copy;
        DL_APPEND(sockets->copies, copy);
        latest->peer = NULL;
    }
}

void tls_socket_forget(peer *peer) {
    tls_sockets *sockets = peer->transport->tls_sockets;
    struct surplus *surplus = peer->tls.surplus;
    peer->tls.surplus = NULL;
    if (surplus == &sockets->latest) {
        surplus->peer = NULL;
    } else if (surplus) {
        DL_DELETE(sockets->copies, surplus);
        free(surplus);
    }
}

static void feed(void *context) {
    tls_sockets *sockets = context;
    copy_latest_away(sockets);
    sockets->is_feeding = true;
    while (sockets->copies) {
        peer *peer = sockets->copies->peer;
        size_t before = peer->tls.surplus->length;
        peer_service(peer, LWS_POLLIN);
        // libwebsockets leaves input alone only on a connection that it is closing.
        if (peer->tls.surplus && peer->tls.surplus->length == before) {
            tls_socket_forget(peer);
        }
    }
    sockets->is_feeding = false;
}

static ssize_t fill(peer *peer) {
    tls_sockets *sockets = peer->transport->tls_sockets;
    // A client that never stops sending gets one read in each turn, like everyone else.
    if (sockets->is_feeding) {
        errno = EAGAIN;
        return -1;
    }
    copy_latest_away(sockets);
    // What the message will need comes from memory while the kernel works.
    tls_footprint_prefetch(&peer->tls.footprint, TLS_READ);
    connection_prefetch(peer->connection);
    ssize_t length = recv(peer->tls.fd, sockets->bytes, READ_SIZE, 0);
    if (length > 0) {
        session_prefetch(peer->connection ? peer->connection->session : NULL);
        sockets->latest = (struct surplus){peer, sockets->bytes, (size_t)length};
        peer->tls.surplus = &sockets->latest;
        loop_defer(sockets->loop, &sockets->feed);
    }
    return length;
}

static int read_bytes(BIO *bio, char *out, int wanted) {
    peer *peer = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    ssize_t available = peer->tls.surplus ? (ssize_t)peer->tls.surplus->length : fill(peer);
    if (available <= 0) {
        if (available < 0 && errno == EAGAIN) {
            BIO_set_retry_read(bio);
        }
        return (int)available;
    }
    struct surplus *surplus = peer->tls.surplus;
    size_t length = (size_t)MIN_OF(available, wanted);
    memcpy(out, surplus->start, length);
    surplus->start += length;
    surplus->length -= length;
    if (surplus->length == 0) {
        tls_socket_forget(peer);
    }
    return (int)length;
}

static int write_bytes(BIO *bio, const char *bytes, int length) {
    peer *peer = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    ssize_t taken = send(peer->tls.fd, bytes, (size_t)length, MSG_NOSIGNAL);
    if (taken < 0 && errno == EAGAIN) {
        BIO_set_retry_write(bio);
        peer->tls.may_be_full = true;
    }
    return (int)taken;
}

static long control(BIO *bio, int command, long number, void *pointer) {
    (void)number;
    if (command != BIO_C_GET_FD) {
        return command == BIO_CTRL_FLUSH;
    }
    // libwebsockets asks OpenSSL which descriptor to close.
    int fd = ((const peer *)BIO_get_data(bio))->tls.fd;
    if (pointer) {
        *(int *)pointer = fd;
    }
    return fd;
}

tls_sockets *tls_sockets_new(loop *loop) {
    tls_sockets *sockets = memory_new(sizeof *sockets);
    sockets->loop = loop;
    sockets->feed = (task){.run = feed, .context = sockets};
    sockets->method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK | BIO_TYPE_DESCRIPTOR,
                                   "fanwire socket");
    BIO_meth_set_read(sockets->method, read_bytes);
    BIO_meth_set_write(sockets->method, write_bytes);
    BIO_meth_set_ctrl(sockets->method, control);
    return sockets;
}

void tls_sockets_free(tls_sockets *sockets) {
    loop_cancel(sockets->loop, &sockets->feed);
    BIO_meth_free(sockets->method);
    free(sockets);
}

void tls_socket_install(peer *peer) {
    SSL *ssl = lws_get_ssl(peer->wsi);
    BIO *bio = ssl ? BIO_new(peer->transport->tls_sockets->method) : NULL;
    if (bio) {
        BIO_set_data(bio, peer);
        BIO_set_init(bio, 1);
        SSL_set_bio(ssl, bio, bio);
        SSL_clear_mode(ssl, SSL_MODE_ENABLE_PARTIAL_WRITE);
        peer->tls = (struct tls_socket){.ssl = ssl,
                                        .fd = lws_get_socket_fd(peer->wsi),
                                        .may_be_full = true,
                                        .footprint = tls_footprint_of(ssl)};
    }
}

bool tls_socket_is_full(peer *peer) {
    if (peer->tls.may_be_full || !peer->tls.ssl) {
        peer->tls.may_be_full = lws_partial_buffered(peer->wsi);
    }
    return peer->tls.may_be_full;
}

bool tls_socket_write(peer *peer, char *bytes, size_t length) {
    if (peer->tls.ssl && SSL_write(peer->tls.ssl, bytes, (int)length) > 0) {
        return true;
    }
    // OpenSSL wants a write that it could not finish repeated, which libwebsockets now does.
    peer->tls.may_be_full = true;
    return lws_write(peer->wsi, (unsigned char *)bytes, length, LWS_WRITE_RAW) >= 0;
}
