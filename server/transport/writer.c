#include "writer.h"

#include <utlist.h>

#include "tls_socket.h"

// About 5 ms of writing.
#define VISITS_PER_TURN 700

struct writer {
    loop *loop;
    connection *waiting;
    task yield;
    task flush;
    timer *rest; // runs until the loop has read what is waiting
    buffer scratch;
};

static writer *writer_of(const connection *connection) {
    return connection->transport->writer;
}

static stats *stats_of(const connection *connection) {
    return connection->transport->app->stats;
}

size_t connection_backlog(const connection *connection) {
    return connection->outbox.length + connection->unsent;
}

static void account(const connection *connection, size_t backlog_before) {
    stats_of(connection)->gauges.queued_bytes +=
        (int64_t)connection_backlog(connection) - (int64_t)backlog_before;
}

static void drop_outbox(connection *connection) {
    size_t before = connection_backlog(connection);
    outbox_clear(&connection->outbox);
    account(connection, before);
}

static void write_out(connection *connection) {
    buffer *scratch = &writer_of(connection)->scratch;
    peer *peer = connection->peer;
    size_t before = connection_backlog(connection);
    while (connection->outbox.first && !connection->is_broken && !tls_socket_is_full(peer)) {
        outbox_take(&connection->outbox, scratch);
        connection->is_broken = !tls_socket_write(peer, scratch->data, scratch->length);
        connection->unsent = tls_socket_is_full(peer) ? scratch->length : 0;
    }
    account(connection, before);
}

static void visit(connection *connection) {
    write_out(connection);
    if (connection->is_broken) {
        peer_abort(connection->peer);
        return;
    }
    // A full socket is not read: after a bad frame, libwebsockets would spin on the input while it
    // tries to flush. Otherwise a closing connection reads, to see the client's own close frame.
    bool is_full = tls_socket_is_full(connection->peer);
    bool should_pause = is_full || (connection->wants_pause && !connection->close_code);
    if (should_pause != connection->is_paused) {
        connection->is_paused = should_pause;
        lws_rx_flow_control(connection->peer->wsi, !should_pause);
    }
    if (is_full) {
        return;
    }
    if (connection->close_code) {
        websocket_send_close(connection);
    } else if (connection->wants_drained) {
        connection->wants_drained = false;
        session_drained(connection->session);
    }
}

static void unlist(connection *connection) {
    if (connection->prev) {
        DL_DELETE(writer_of(connection)->waiting, connection);
        connection->prev = NULL;
    }
}

// With thousands of connections, a write would mostly wait for their state to come from memory.
// Each level of that state is asked for one write before the level that it points to.
static void prefetch_behind(const connection *first) {
    const connection *next = first->next;
    if (!next) {
        return;
    }
    tls_footprint_prefetch(&next->peer->tls.footprint, TLS_WRITE);
    if (!(next = next->next)) {
        return;
    }
    memory_prefetch(&next->peer->tls, sizeof next->peer->tls);
    memory_prefetch(next->outbox.first, 1);
    memory_prefetch(next->next, sizeof *next);
}

static void flush(void *context) {
    writer *writer = context;
    for (int visits = 0; writer->waiting && !timer_is_running(writer->rest); visits++) {
        connection *connection = writer->waiting;
        prefetch_behind(connection);
        unlist(connection);
        visit(connection);
        if (visits == VISITS_PER_TURN) {
            timer_start(writer->rest, 0, 0);
        }
    }
}

// Going to the back of the queue lets this turn's other tasks add their output, and lets Redis get
// its commands and work on them while we write.
static void flush_later(void *context) {
    writer *writer = context;
    loop_defer(writer->loop, &writer->flush);
}

writer *writer_new(loop *loop) {
    writer *writer = memory_new(sizeof *writer);
    writer->loop = loop;
    writer->yield = (task){.run = flush_later, .context = writer};
    writer->flush = (task){.run = flush, .context = writer};
    writer->rest = timer_new(loop, flush_later, writer);
    return writer;
}

void writer_free(writer *writer) {
    loop_cancel(writer->loop, &writer->yield);
    loop_cancel(writer->loop, &writer->flush);
    timer_free(writer->rest);
    buffer_free(&writer->scratch);
    free(writer);
}

void connection_await_answer(connection *connection, bool is_awaiting) {
    connection->awaits_answer = is_awaiting;
    if (!is_awaiting && connection->outbox.first) {
        writer_visit_later(connection);
    }
}

void connection_prefetch(const connection *connection) {
    memory_prefetch(connection, sizeof *connection);
}

void writer_visit_later(connection *connection) {
    if (!connection->prev) {
        writer *writer = writer_of(connection);
        DL_APPEND(writer->waiting, connection);
        loop_defer(writer->loop, &writer->yield);
    }
}

void writer_give_up(connection *connection) {
    stats_of(connection)->counters.slow_readers_closed += !connection->is_broken;
    drop_outbox(connection);
    connection_close(connection, CLOSE_TOO_SLOW);
}

// A burst is written as it grows, so only a full socket can make the outbox reach its limit.
static void after_adding(connection *connection, size_t backlog_before) {
    account(connection, backlog_before);
    if (!connection->awaits_answer || connection->outbox.length >= WRITE_SIZE) {
        writer_visit_later(connection);
    }
    if (connection->outbox.length < WRITE_SIZE) {
        return;
    }
    write_out(connection);
    if (connection->outbox.length > BACKLOG_MAX) {
        writer_give_up(connection);
    }
}

static void send_frame(connection *connection, enum opcode opcode, const char *payload,
                       size_t length) {
    if (!connection->close_code) {
        size_t before = connection_backlog(connection);
        outbox_add(&connection->outbox, opcode, payload, length);
        after_adding(connection, before);
    }
}

void connection_send(connection *connection, const char *text, size_t length) {
    send_frame(connection, OPCODE_TEXT, text, length);
}

// libwebsockets does not report an empty pong, so the ping has a payload.
void writer_ping(connection *connection) {
    send_frame(connection, OPCODE_PING, "?", 1);
}

void connection_send_broadcast(connection *connection, broadcast *broadcast) {
    if (!connection->close_code) {
        size_t before = connection_backlog(connection);
        outbox_add_broadcast(&connection->outbox, broadcast);
        after_adding(connection, before);
    }
}

void connection_await_drain(connection *connection) {
    connection->wants_drained = true;
    writer_visit_later(connection);
}

void connection_pause(connection *connection, bool is_paused) {
    connection->wants_pause = is_paused;
    if (is_paused != connection->is_paused) {
        writer_visit_later(connection);
    }
}

static void forget_unsent(connection *connection) {
    stats_of(connection)->gauges.queued_bytes -= (int64_t)connection->unsent;
    connection->unsent = 0;
}

void writer_resume(connection *connection) {
    if (!tls_socket_is_full(connection->peer)) {
        forget_unsent(connection);
        writer_visit_later(connection);
    }
}

void writer_forget(connection *connection) {
    drop_outbox(connection);
    forget_unsent(connection);
    unlist(connection);
}
