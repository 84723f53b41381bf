#include "tls_socket.h"

#include <errno.h>
#include <utlist.h>

#include "fanwire/memory.h"
#include "websocket.h"

#define READ_SIZE (17 * 1024)
#define BIO_SIZE 96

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
        copy->peer->surplus = copy;
        DL_APPEND(sockets->copies, copy);
        latest->peer = NULL;
    }
}

void tls_socket_forget(peer *peer) {
    tls_sockets *sockets = peer->transport->tls_sockets;
    struct surplus *surplus = peer->surplus;
    peer->surplus = NULL;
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
        size_t before = peer->surplus->length;
        peer_service(peer, LWS_POLLIN);
        // libwebsockets leaves input alone only on a connection that it is closing.
        if (peer->surplus && peer->surplus->length == before) {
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
    tls_socket_prefetch(peer);
    connection_prefetch(peer->connection);
    ssize_t length = recv(lws_get_socket_fd(peer->wsi), sockets->bytes, READ_SIZE, 0);
    if (length > 0) {
        session_prefetch(peer->connection ? peer->connection->session : NULL);
        sockets->latest = (struct surplus){peer, sockets->bytes, (size_t)length};
        peer->surplus = &sockets->latest;
        loop_defer(sockets->loop, &sockets->feed);
    }
    return length;
}

static int read_bytes(BIO *bio, char *out, int wanted) {
    peer *peer = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    ssize_t available = peer->surplus ? (ssize_t)peer->surplus->length : fill(peer);
    if (available <= 0) {
        if (available < 0 && errno == EAGAIN) {
            BIO_set_retry_read(bio);
        }
        return (int)available;
    }
    struct surplus *surplus = peer->surplus;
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
    const peer *peer = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    ssize_t taken = send(lws_get_socket_fd(peer->wsi), bytes, (size_t)length, MSG_NOSIGNAL);
    if (taken < 0 && errno == EAGAIN) {
        BIO_set_retry_write(bio);
    }
    return (int)taken;
}

static long control(BIO *bio, int command, long number, void *pointer) {
    (void)number;
    if (command != BIO_C_GET_FD) {
        return command == BIO_CTRL_FLUSH;
    }
    // libwebsockets asks OpenSSL which descriptor to close.
    int fd = lws_get_socket_fd(((const peer *)BIO_get_data(bio))->wsi);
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
        peer->bio = bio;
        BIO_set_data(bio, peer);
        BIO_set_init(bio, 1);
        SSL_set_bio(ssl, bio, bio);
    }
}

void tls_socket_prefetch(const peer *peer) {
    // What a write touches of the 7 KiB in OpenSSL 3.0. With another version it only helps less.
    static const struct {
        size_t start, size;
    } parts[] = {{0, 0x100}, {0x840, 0x1c0}, {0xc40, 0x80}, {0x1c80, 0x120}};
    const char *ssl = (const char *)lws_get_ssl(peer->wsi);
    for (size_t i = 0; ssl && i < COUNT_OF(parts); i++) {
        memory_prefetch(ssl + parts[i].start, parts[i].size);
    }
    memory_prefetch(peer->bio, BIO_SIZE);
}
