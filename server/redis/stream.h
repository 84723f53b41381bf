// The bytes of one connection, over TCP, TLS or a Unix socket. It is never opened again.
// No event comes inside a function of this header.
#pragma once

#include <openssl/types.h>

#include "fanwire/buffer.h"
#include "fanwire/loop.h"
#include "url.h"

typedef struct stream stream;

// What the connections of one client share. It must outlive them.
struct network {
    loop *loop;
    struct redis_url url;
    SSL_CTX *tls; // or NULL
};

struct stream_events {
    void (*received)(void *context, const char *bytes, size_t length);
    // The last event.
    void (*broken)(void *context, const char *why);
};

stream *stream_new(const struct network *network, const struct redis_endpoint *endpoint,
                   const struct stream_events *events, void *context);
// Safe inside an event. What was not yet sent never will be.
void stream_free(stream *stream);

// Add to this buffer. It is written at the end of the turn, or once the connection is made.
buffer *stream_output(stream *stream);
// Totals since the start: the bytes added, and those of them that the kernel has taken.
uint64_t stream_bytes_added(const stream *stream);
uint64_t stream_bytes_written(const stream *stream);
