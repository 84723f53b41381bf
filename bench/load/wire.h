// The client's end of one WebSocket to 127.0.0.1. A broken connection ends the program, as a run
// that lost one measures nothing.
#pragma once

#include <openssl/ssl.h>
#include <stdbool.h>

#include "fanwire/buffer.h"

struct wire_target {
    int port;
    const char *path;
    const char *source; // the loopback address to connect from
    SSL_CTX *tls;       // NULL for plain TCP
};

typedef struct wire {
    int fd;
    SSL *tls;
    bool is_upgraded;
    buffer input; // an incomplete frame
    buffer output;
    void (*on_open)(struct wire *wire);
    // The text ends with a NUL.
    void (*on_text)(struct wire *wire, const char *text, size_t length);
} wire;

SSL_CTX *wire_tls_new(void);
// The callbacks must be set. Call wire_read whenever `fd` is readable.
void wire_connect(wire *wire, const struct wire_target *target);
void wire_read(wire *wire);
void wire_queue(wire *wire, const char *text, size_t length);
// wire_read flushes whatever its callbacks queued on the same wire.
void wire_flush(wire *wire);
