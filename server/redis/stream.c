#include "stream.h"

#include <errno.h>
#include <openssl/err.h>
#include <stdlib.h>
#include <unistd.h>

#include "dial.h"
#include "secure.h"

// One whole TLS record, so that OpenSSL never holds bytes that poll cannot see. It is also as much
// as hiredis's reader takes without moving its buffer over and over.
#define READ_SIZE 16384
#define READS_PER_TURN 16
#define KEPT_OUTPUT_CAPACITY ((size_t)256 * 1024)

enum state { DIALLING, SHAKING_HANDS, OPEN, ENDED };

struct stream {
    const struct network *network;
    struct redis_endpoint endpoint;
    const struct stream_events *events;
    void *context;
    enum state state;
    dial *dial;
    int fd;
    SSL *tls;
    uv_poll_t *poller;
    int polled_events;
    buffer output;
    size_t output_written;
    uint64_t bytes_dropped; // written, and no longer in `output`
    task flush;
    bool has_flush_yielded;
};

static void on_poll(uv_poll_t *poller, int status, int events);

static void poll_for(stream *stream, int events) {
    if (stream->polled_events != events) {
        stream->polled_events = events;
        uv_poll_start(stream->poller, events, on_poll);
    }
}

static void end(stream *stream) {
    if (stream->state == ENDED) {
        return;
    }
    if (stream->state == DIALLING && stream->dial) {
        dial_cancel(stream->dial);
    }
    stream->state = ENDED;
    loop_cancel(stream->network->loop, &stream->flush);
    poller_free(stream->poller);
    SSL_free(stream->tls);
    if (stream->fd >= 0) {
        // Without this, the kernel could still deliver a call long after we gave up on it.
        struct linger discard = {.l_onoff = 1};
        setsockopt(stream->fd, SOL_SOCKET, SO_LINGER, &discard, sizeof discard);
        close(stream->fd);
    }
}

static void fail(stream *stream, const char *why) {
    end(stream);
    stream->events->broken(stream->context, why);
}

// These two turn the result of a read or write into a count: 0 to wait, or -1 once broken.
static ssize_t check_tls(stream *stream, int result) {
    if (result > 0) {
        return result;
    }
    int error = SSL_get_error(stream->tls, result);
    if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) {
        return 0;
    }
    char why[200];
    secure_describe_failure(stream->tls, why, sizeof why);
    fail(stream, why);
    return -1;
}

static ssize_t check_plain(stream *stream, ssize_t result) {
    if (result > 0 || (result < 0 && (errno == EAGAIN || errno == EINTR))) {
        return MAX_OF(result, 0);
    }
    fail(stream, result == 0 ? "it closed the connection" : strerror(errno));
    return -1;
}

static ssize_t read_some(stream *stream, char *bytes) {
    if (!stream->tls) {
        return check_plain(stream, recv(stream->fd, bytes, READ_SIZE, 0));
    }
    ERR_clear_error();
    return check_tls(stream, SSL_read(stream->tls, bytes, READ_SIZE));
}

static ssize_t write_some(stream *stream) {
    const char *bytes = stream->output.data + stream->output_written;
    size_t length = stream->output.length - stream->output_written;
    if (!stream->tls) {
        return check_plain(stream, send(stream->fd, bytes, length, MSG_NOSIGNAL));
    }
    ERR_clear_error();
    return check_tls(stream, SSL_write(stream->tls, bytes, (int)MIN_OF(length, INT_MAX)));
}

static void drop_written_output(stream *stream) {
    buffer *output = &stream->output;
    size_t left = output->length - stream->output_written;
    if (left >= stream->output_written) {
        return;
    }
    memmove(output->data, output->data + stream->output_written, left);
    output->length = left;
    stream->bytes_dropped += stream->output_written;
    stream->output_written = 0;
    if (left == 0 && output->capacity > KEPT_OUTPUT_CAPACITY) {
        buffer_free(output);
    }
}

static void write_output(stream *stream) {
    ssize_t count = 1;
    while (count > 0 && stream->output_written < stream->output.length) {
        count = write_some(stream);
        if (count < 0) {
            return;
        }
        stream->output_written += (size_t)count;
    }
    drop_written_output(stream);
    poll_for(stream, count > 0 ? UV_READABLE : UV_READABLE | UV_WRITABLE);
}

static void read_input(stream *stream) {
    char bytes[READ_SIZE];
    ssize_t count = READ_SIZE;
    for (int i = 0; i < READS_PER_TURN && count == READ_SIZE && stream->state == OPEN; i++) {
        count = read_some(stream, bytes);
        if (count > 0) {
            stream->events->received(stream->context, bytes, (size_t)count);
        }
    }
}

static void shake_hands(stream *stream) {
    ERR_clear_error();
    ssize_t progress = check_tls(stream, SSL_do_handshake(stream->tls));
    if (progress == 0) {
        poll_for(stream, SSL_want_write(stream->tls) ? UV_WRITABLE : UV_READABLE);
    } else if (progress < 0) {
        return;
    } else if (secure_is_expected_peer(stream->tls, stream->endpoint.host, &stream->network->url)) {
        stream->state = OPEN;
        write_output(stream);
    } else {
        fail(stream, "its certificate is for another host name");
    }
}

static void on_poll(uv_poll_t *poller, int status, int events) {
    stream *stream = poller->data;
    if (stream->state == SHAKING_HANDS) {
        shake_hands(stream);
    } else if (status < 0 || (events & UV_READABLE)) {
        read_input(stream);
    }
    if (status < 0 && stream->state != ENDED) {
        fail(stream, strerror(ECONNRESET));
    } else if (stream->state == OPEN && (events & UV_WRITABLE)) {
        write_output(stream);
    }
}

static void on_dialled(void *context, int fd, const char *problem) {
    stream *stream = context;
    stream->dial = NULL;
    stream->fd = fd;
    if (fd < 0) {
        fail(stream, problem);
        return;
    }
    stream->poller = poller_new(stream->network->loop, fd, stream);
    if (!stream->network->tls) {
        stream->state = OPEN;
        write_output(stream);
        return;
    }
    stream->state = SHAKING_HANDS;
    stream->tls = secure_session_new(stream->network->tls, fd, stream->endpoint.host);
    if (stream->tls) {
        shake_hands(stream);
    } else {
        fail(stream, strerror(ENOMEM));
    }
}

static void flush(void *context) {
    stream *stream = context;
    // Go once to the back of the line, so that calls made by this turn's other tasks come along.
    stream->has_flush_yielded = !stream->has_flush_yielded;
    if (stream->has_flush_yielded) {
        loop_defer(stream->network->loop, &stream->flush);
    } else {
        write_output(stream);
    }
}

stream *stream_new(const struct network *network, const struct redis_endpoint *endpoint,
                   const struct stream_events *events, void *context) {
    stream *stream = memory_new(sizeof *stream);
    *stream = (struct stream){.network = network,
                              .endpoint = *endpoint,
                              .events = events,
                              .context = context,
                              .fd = -1,
                              .flush = {flush, stream}};
    stream->dial = dial_start(network->loop, endpoint, &network->url, on_dialled, stream);
    return stream;
}

void stream_free(stream *stream) {
    end(stream);
    buffer_free(&stream->output);
    loop_later(stream->network->loop, free, stream);
}

buffer *stream_output(stream *stream) {
    if (stream->state == OPEN && !(stream->polled_events & UV_WRITABLE)) {
        loop_defer(stream->network->loop, &stream->flush);
    }
    return &stream->output;
}

uint64_t stream_bytes_added(const stream *stream) {
    return stream->bytes_dropped + stream->output.length;
}

uint64_t stream_bytes_written(const stream *stream) {
    return stream->bytes_dropped + stream->output_written;
}
