#include "wire.h"

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <unistd.h>

#define READ_SIZE 65536
#define FRAME_FINAL 0x80
#define FRAME_MASKED 0x80

enum opcode { OPCODE_TEXT = 1, OPCODE_CLOSE = 8, OPCODE_PING = 9, OPCODE_PONG = 10 };

SSL_CTX *wire_tls_new(void) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    // What browsers agree on with most servers, and the same for every server under test.
    SSL_CTX_set1_groups_list(context, "X25519");
    // One system call then brings many records.
    SSL_CTX_set_read_ahead(context, 1);
    return context;
}

static int open_socket(const struct wire_target *target) {
    struct sockaddr_in from = {.sin_family = AF_INET, .sin_addr.s_addr = inet_addr(target->source)};
    struct sockaddr_in to = {.sin_family = AF_INET,
                             .sin_port = htons(target->port),
                             .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int on = 1;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(fd, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, &on, sizeof on);
    if (fd < 0 || bind(fd, (struct sockaddr *)&from, sizeof from) != 0 ||
        connect(fd, (struct sockaddr *)&to, sizeof to) != 0) {
        err(1, "cannot connect to port %d", target->port);
    }
    fcntl(fd, F_SETFL, O_NONBLOCK);
    return fd;
}

void wire_connect(wire *wire, const struct wire_target *target) {
    wire->fd = open_socket(target);
    if (target->tls) {
        wire->tls = SSL_new(target->tls);
        SSL_set_fd(wire->tls, wire->fd);
        SSL_set_connect_state(wire->tls);
    }
    buffer_printf(&wire->output,
                  "GET %s HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nUpgrade: websocket\r\n"
                  "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                  "Sec-WebSocket-Key: ZmFud2lyZS1sb2FkLWtleQ==\r\n\r\n",
                  target->path, target->port);
    wire_flush(wire);
}

void wire_flush(wire *wire) {
    buffer *out = &wire->output;
    if (out->length == 0) {
        return;
    }
    ssize_t written = wire->tls ? SSL_write(wire->tls, out->data, (int)out->length)
                                : write(wire->fd, out->data, out->length);
    if (wire->tls && SSL_get_error(wire->tls, (int)written) == SSL_ERROR_WANT_READ) {
        return; // the handshake goes on in wire_read
    }
    // A client has a few short calls in flight, so the socket always has room for them.
    if (written != (ssize_t)out->length) {
        errx(1, "the server does not take what we write");
    }
    out->length = 0;
}

static void queue_frame(wire *wire, enum opcode opcode, const char *payload, size_t length) {
    // Not zeros, which a server could skip.
    static const char mask[4] = {0x37, 0x5a, 0x21, 0x3d};
    bool is_long = length >= 126;
    unsigned char head[] = {FRAME_FINAL | opcode, FRAME_MASKED | (is_long ? 126 : length),
                            length >> 8, length};
    buffer_add(&wire->output, head, is_long ? 4 : 2);
    buffer_add(&wire->output, mask, sizeof mask);
    buffer_add(&wire->output, payload, length);
    char *masked = wire->output.data + wire->output.length - length;
    for (size_t index = 0; index < length; index++) {
        masked[index] ^= mask[index % sizeof mask];
    }
}

void wire_queue(wire *wire, const char *text, size_t length) {
    queue_frame(wire, OPCODE_TEXT, text, length);
}

static void handle_frame(wire *wire, int first_byte, char *payload, size_t length) {
    if (first_byte == (FRAME_FINAL | OPCODE_TEXT)) {
        char next = payload[length];
        payload[length] = '\0';
        wire->on_text(wire, payload, length);
        payload[length] = next;
    } else if (first_byte == (FRAME_FINAL | OPCODE_PING)) {
        queue_frame(wire, OPCODE_PONG, payload, length);
    } else if (first_byte == (FRAME_FINAL | OPCODE_CLOSE) && length >= 2) {
        errx(1, "the server closed with %d", (uint8_t)payload[0] << 8 | (uint8_t)payload[1]);
    } else {
        errx(1, "a frame that we do not expect starts with 0x%02x", first_byte);
    }
}

// This and take_upgrade return how many bytes they used: 0 while the thing is incomplete.
static size_t take_frame(wire *wire, char *data, size_t available) {
    const unsigned char *bytes = (const unsigned char *)data;
    if (available < 2) {
        return 0;
    }
    size_t head = bytes[1] < 126 ? 2 : bytes[1] == 126 ? 4 : 10;
    size_t length = head == 2 ? bytes[1] : 0;
    for (size_t index = 2; index < head && index < available; index++) {
        length = length << 8 | bytes[index];
    }
    if (available < head + length) {
        return 0;
    }
    handle_frame(wire, bytes[0], data + head, length);
    return head + length;
}

static size_t take_upgrade(wire *wire, const char *data, size_t available) {
    const char *end = memmem(data, available, "\r\n\r\n", 4);
    if (!end) {
        return 0;
    }
    if (strncmp(data, "HTTP/1.1 101", 12) != 0) {
        errx(1, "the upgrade was refused: %.*s", (int)strcspn(data, "\r"), data);
    }
    wire->is_upgraded = true;
    wire->on_open(wire);
    return end + 4 - data;
}

// `data` has room for a NUL after it.
static void take_input(wire *wire, char *data, size_t length) {
    bool is_buffered = wire->input.length > 0;
    if (is_buffered) {
        buffer_add(&wire->input, data, length);
        data = wire->input.data;
        length = wire->input.length;
    }
    size_t used;
    do {
        used =
            wire->is_upgraded ? take_frame(wire, data, length) : take_upgrade(wire, data, length);
        data += used;
        length -= used;
    } while (used > 0);
    if (is_buffered) {
        memmove(wire->input.data, data, length);
        wire->input.length = length;
    } else if (length > 0) {
        buffer_add(&wire->input, data, length);
    }
}

void wire_read(wire *wire) {
    char data[READ_SIZE + 1];
    do {
        ssize_t length =
            wire->tls ? SSL_read(wire->tls, data, READ_SIZE) : read(wire->fd, data, READ_SIZE);
        if (length <= 0) {
            if (wire->tls ? SSL_get_error(wire->tls, (int)length) != SSL_ERROR_WANT_READ
                          : length == 0 || errno != EAGAIN) {
                errx(1, "the server dropped a connection");
            }
            break;
        }
        take_input(wire, data, length);
    } while (wire->tls && SSL_has_pending(wire->tls));
    wire_flush(wire);
}
