#include "websocket.h"

#include <uv.h>

#include "fanwire/clock.h"
#include "tls_socket.h"
#include "writer.h"

// How long a closing client has to read what came before the close frame.
#define CLOSING_MS 10000
#define NEVER_MS ((int64_t)24 * 3600 * 1000)

static app *app_of(const connection *connection) {
    return connection->transport->app;
}

// The loop's own clock, which costs nothing to read.
static int64_t turn_ms(const connection *connection) {
    return (int64_t)uv_now(loop_uv(app_of(connection)->loop));
}

static void note_life(connection *connection) {
    connection->quiet_since_ms = turn_ms(connection);
    connection->is_pinged = false;
}

static int64_t until_heartbeat_ms(const connection *connection) {
    int64_t interval_ms = app_of(connection)->options->heartbeat_seconds * 1000;
    return interval_ms ? connection->quiet_since_ms + interval_ms - turn_ms(connection) : NEVER_MS;
}

static int64_t until_deadline_ms(const connection *connection) {
    return connection->deadline_ms ? connection->deadline_ms - clock_now_ms() : NEVER_MS;
}

static void check_time(void *context);

// A frame only notes the time. The alarm finds that out when it rings, and is set again.
static void set_alarm(connection *connection) {
    if (!connection->close_code) {
        peer *peer = connection->peer;
        peer->alarm.ring = check_time;
        wheel_set(peer->transport->wheel, &peer->alarm,
                  MIN_OF(until_heartbeat_ms(connection), until_deadline_ms(connection)));
    }
}

static void beat(connection *connection) {
    if (connection->is_pinged && connection->unsent > 0) {
        writer_give_up(connection);
        return;
    }
    // While we do not read, we cannot see the answer.
    if (connection->is_pinged && !connection->is_paused) {
        connection_close(connection, CLOSE_NO_HEARTBEAT);
        return;
    }
    writer_ping(connection);
    connection->is_pinged = true;
    connection->quiet_since_ms = turn_ms(connection);
}

static void check_time(void *context) {
    connection *connection = ((peer *)context)->connection;
    if (until_deadline_ms(connection) <= 0) {
        connection_close(connection, connection->deadline_code);
    } else if (until_heartbeat_ms(connection) <= 0) {
        beat(connection);
    }
    set_alarm(connection);
}

void connection_close_at(connection *connection, int64_t at_ms, enum close_code code) {
    connection->deadline_ms = at_ms;
    connection->deadline_code = code;
    set_alarm(connection);
}

void connection_close(connection *connection, enum close_code code) {
    if (!connection->close_code) {
        connection->close_code = code;
        connection->is_deaf = true;
        peer_abort_in(connection->peer, CLOSING_MS);
        writer_visit_later(connection);
    }
}

void websocket_dismiss(connection *connection, enum close_code code) {
    if (!connection->is_deaf) {
        connection->is_deaf = true;
        session_close(connection->session, code);
    }
}

const char *connection_address(const connection *connection) {
    return connection->peer->client;
}

static void begin(peer *peer) {
    connection *connection = memory_new(sizeof *connection);
    connection->peer = peer;
    connection->transport = peer->transport;
    peer->connection = connection;
    app_of(connection)->stats->gauges.websockets++;
    tls_socket_install(peer);
    note_life(connection);
    set_alarm(connection);
    connection->session = session_new(app_of(connection), connection);
}

void websocket_end(peer *peer) {
    connection *connection = peer->connection;
    if (!connection) {
        return;
    }
    connection->close_code = CLOSE_GOING_AWAY;
    session_free(connection->session);
    app_of(connection)->stats->gauges.websockets--;
    peer_abort_in(peer, CLOSING_MS);
    writer_forget(connection);
    buffer_free(&connection->message);
    free(connection);
    peer->connection = NULL;
}

static void receive(connection *connection, const char *bytes, size_t length) {
    struct lws *wsi = connection->peer->wsi;
    buffer *message = &connection->message;
    size_t to_come = lws_remaining_packet_payload(wsi);
    if (lws_frame_is_binary(wsi)) {
        websocket_dismiss(connection, CLOSE_BINARY);
    } else if (to_come > MESSAGE_MAX || message->length + length + to_come > MESSAGE_MAX) {
        websocket_dismiss(connection, CLOSE_TOO_BIG);
    } else if (!lws_is_final_fragment(wsi)) {
        buffer_add(message, bytes, length);
    } else if (message->length == 0) {
        session_receive(connection->session, bytes ? bytes : "", length);
    } else {
        buffer_add(message, bytes, length);
        session_receive(connection->session, message->data, message->length);
        buffer_free(message);
    }
}

static const char *close_reason(enum close_code code) {
    switch (code) {
    case CLOSE_GOING_AWAY:
        return "the server is shutting down";
    case CLOSE_BINARY:
        return "only text frames are accepted";
    case CLOSE_BAD_TEXT:
        return "text must be UTF-8";
    case CLOSE_TOO_BIG:
        return "a message may have 64 KiB at most";
    case CLOSE_SIGNED_OUT:
        return "signed out";
    case CLOSE_TOKEN_EXPIRED:
        return "the token has expired";
    case CLOSE_NO_AUTH:
        return "not signed in in time";
    case CLOSE_TOO_SLOW:
        return "reading too slowly";
    case CLOSE_NO_HEARTBEAT:
        return "no answer to a ping";
    }
    return "";
}

// Not by returning -1 from a writeable callback: a debug build of libwebsockets, such as Debian's,
// then closes twice, and the second time drops the frame.
void websocket_send_close(connection *connection) {
    peer *peer = connection->peer;
    enum close_code code = connection->close_code;
    const char *reason = close_reason(code);
    websocket_end(peer);
    lws_close_reason(peer->wsi, (enum lws_close_status)code, (unsigned char *)reason,
                     strlen(reason));
    peer_close(peer);
}

int websocket_handle(peer *peer, enum lws_callback_reasons reason, const char *in, size_t length) {
    connection *connection = peer->connection;
    if (!connection) {
        if (reason == LWS_CALLBACK_ESTABLISHED) {
            begin(peer);
        }
        return 0;
    }
    switch (reason) {
    case LWS_CALLBACK_RECEIVE:
        note_life(connection);
        if (!connection->is_deaf) {
            receive(connection, in, length);
        }
        return 0;
    case LWS_CALLBACK_RECEIVE_PONG:
        note_life(connection);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        // The socket has taken what was stuck, or libwebsockets has answered a ping.
        note_life(connection);
        writer_resume(connection);
        return 0;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        // libwebsockets answers with a close frame, and nothing may follow that.
        websocket_end(peer);
        return 0;
    default:
        return 0;
    }
}
