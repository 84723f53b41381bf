#include "exchange.h"

#include <errno.h>
#include <openssl/err.h>

#include "fanwire/connection.h"
#include "routes.h"

// Longer than the minute after which load balancers give up an idle connection themselves.
#define KEEP_ALIVE_MS 75000
#define ANSWER_MS 30000
// Closing a socket with unread input resets it, and the client may lose our answer. So a body that
// is too large is read and dropped up to a point, and beyond it the close is put off.
#define DISCARD_MAX ((uint64_t)8 * 1024 * 1024)
#define DROP_AT_CLOSE_MAX (4 * MESSAGE_MAX)
#define LINGER_MS 1000
#define FIRST_RETRY_MS 2
#define LAST_RETRY_MS 500
#define TLS_RECORD_MAX 16384

static loop *loop_of(const exchange *exchange) {
    return exchange->peer->transport->app->loop;
}

// Returns how much the socket took, or -1 if it is broken.
static ssize_t write_some(const peer *peer, const char *bytes, size_t length) {
    SSL *ssl = lws_get_ssl(peer->wsi);
    if (!ssl) {
        ssize_t taken = send(lws_get_socket_fd(peer->wsi), bytes, length, MSG_NOSIGNAL);
        return taken < 0 && errno == EAGAIN ? 0 : taken;
    }
    ERR_clear_error();
    int taken = SSL_write(ssl, bytes, (int)MIN_OF(length, TLS_RECORD_MAX));
    if (taken > 0) {
        return taken;
    }
    return SSL_get_error(ssl, taken) == SSL_ERROR_WANT_WRITE ? 0 : -1;
}

static void linger(peer *peer) {
    if (lws_get_ssl(peer->wsi)) {
        SSL_shutdown(lws_get_ssl(peer->wsi));
    }
    shutdown(lws_get_socket_fd(peer->wsi), SHUT_WR);
    peer_abort_in(peer, LINGER_MS);
}

// libwebsockets tells only whether some connection that is not paused has buffered input. By the
// end of a turn it has served all the others.
static bool holds_more_input(const peer *peer) {
    return lws_service_adjust_timeout(peer->transport->lws, 1, 0) == 0;
}

// Unread input would make the close a reset, which drops what the client has not received yet.
static void close_after_answer(peer *peer) {
    char dropped[HEAD_MAX];
    for (size_t total = 0; total < DROP_AT_CLOSE_MAX; total += sizeof dropped) {
        if (recv(lws_get_socket_fd(peer->wsi), dropped, sizeof dropped, 0) <= 0) {
            break;
        }
    }
    peer_close(peer);
}

static void finish(exchange *exchange) {
    peer *peer = exchange->peer;
    if (exchange->has_unread) {
        exchange_end(peer);
        linger(peer);
        return;
    }
    lws_rx_flow_control(peer->wsi, 1);
    if (exchange->is_last || peer->transport->drain || holds_more_input(peer) ||
        lws_http_transaction_completed(peer->wsi)) {
        close_after_answer(peer);
        return;
    }
    exchange_end(peer);
    peer->is_reused = true;
    if (peer->is_proxy) {
        peer_uncount(peer);
    }
    lws_set_timeout(peer->wsi, NO_PENDING_TIMEOUT, 0);
    peer_abort_in(peer, KEEP_ALIVE_MS);
    // libwebsockets now awaits a writeable socket, and would spin on input while it is full.
    peer_service(peer, LWS_POLLOUT);
}

static void send_later(void *context) {
    exchange *exchange = context;
    loop_defer(loop_of(exchange), &exchange->send);
}

// The socket belongs to libwebsockets, which is not watching it now, so a timer takes its place.
static void retry_later(exchange *exchange) {
    if (!exchange->retry) {
        exchange->retry = timer_new(loop_of(exchange), send_later, exchange);
    }
    exchange->retry_ms = MIN_OF(MAX_OF(exchange->retry_ms * 2, FIRST_RETRY_MS), LAST_RETRY_MS);
    timer_start(exchange->retry, exchange->retry_ms, 0);
}

static void send_answer(void *context) {
    exchange *exchange = context;
    while (exchange->sent < exchange->answer.length) {
        ssize_t taken = write_some(exchange->peer, exchange->answer.data + exchange->sent,
                                   exchange->answer.length - exchange->sent);
        if (taken < 0) {
            peer_abort(exchange->peer);
            return;
        }
        if (taken == 0) {
            retry_later(exchange);
            return;
        }
        exchange->sent += (size_t)taken;
        exchange->retry_ms = 0;
    }
    finish(exchange);
}

void exchange_send(exchange *exchange) {
    peer_abort_in(exchange->peer, ANSWER_MS);
    send_later(exchange);
}

static exchange *exchange_new(peer *peer) {
    exchange *exchange = memory_new(sizeof *exchange);
    exchange->peer = peer;
    exchange->send = (task){.run = send_answer, .context = exchange};
    head_read(&exchange->head, peer);
    exchange->is_last = exchange->head.wants_close;
    peer->exchange = exchange;
    return exchange;
}

void exchange_end(peer *peer) {
    exchange *exchange = peer->exchange;
    if (!exchange) {
        return;
    }
    if (exchange->call) {
        api_call_detach(exchange->call);
    }
    loop_cancel(loop_of(exchange), &exchange->send);
    timer_free(exchange->retry);
    head_clear(&exchange->head);
    buffer_free(&exchange->body);
    buffer_free(&exchange->answer);
    free(exchange);
    peer->exchange = NULL;
}

static void stop_reading(exchange *exchange) {
    exchange->is_read = true;
    lws_rx_flow_control(exchange->peer->wsi, 0);
    lws_set_timeout(exchange->peer->wsi, NO_PENDING_TIMEOUT, 0);
    peer_abort_in(exchange->peer, ANSWER_MS);
    routes_answer(exchange);
}

static bool wants_body(const struct head *head) {
    uint64_t most = head->expects_continue ? MESSAGE_MAX : DISCARD_MAX;
    return head->body_kind == BODY_SIZED && head->body_length <= most;
}

static int on_head(exchange *exchange) {
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    const struct head *head = &exchange->head;
    if (!wants_body(head)) {
        exchange->is_last = true;
        exchange->has_unread = head->body_kind != BODY_UNSTATED;
        stop_reading(exchange);
        return 0;
    }
    if (head->body_length == 0) {
        stop_reading(exchange);
        return 0;
    }
    peer_abort_in(exchange->peer, peer_patience_ms(exchange->peer));
    bool is_broken = head->expects_continue &&
                     write_some(exchange->peer, go_on, sizeof go_on - 1) != sizeof go_on - 1;
    return is_broken ? -1 : 0;
}

static void on_body(exchange *exchange, const char *bytes, size_t length) {
    size_t used = MIN_OF(length, exchange->head.body_length - exchange->received);
    exchange->received += used;
    if (exchange->head.body_length <= MESSAGE_MAX) {
        buffer_add(&exchange->body, bytes, used);
    }
    // libwebsockets 4.3 takes a pipelined request for more of the body, which then never ends.
    if (used < length) {
        exchange->is_last = true;
        stop_reading(exchange);
    }
}

static int on_upgrade(peer *peer, char *protocol) {
    if (strcasecmp(protocol, "websocket") != 0) {
        // An offer of h2c. With its name blanked, libwebsockets serves the request as HTTP/1.1.
        protocol[0] = '\0';
        return 0;
    }
    exchange *exchange = exchange_new(peer);
    exchange->is_last = true;
    peer->is_upgrading = routes_admit_websocket(exchange);
    if (!peer->is_upgrading) {
        write_some(peer, exchange->answer.data, exchange->answer.length);
    }
    exchange_end(peer);
    return peer->is_upgrading ? 0 : -1;
}

int exchange_handle(peer *peer, enum lws_callback_reasons reason, char *in, size_t length) {
    exchange *exchange = peer->exchange;
    bool is_reading = exchange && !exchange->is_read;
    switch (reason) {
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return exchange ? -1 : on_upgrade(peer, in);
    case LWS_CALLBACK_FILTER_HTTP_CONNECTION:
        return exchange || !exchange_new(peer) ? -1 : 0;
    case LWS_CALLBACK_HTTP_BIND_PROTOCOL:
        // With no request in hand, libwebsockets has refused one itself and would skip rule 3.
        return peer->is_reused && !exchange && !peer->is_upgrading ? -1 : 0;
    case LWS_CALLBACK_HTTP:
        return is_reading ? on_head(exchange) : -1;
    case LWS_CALLBACK_HTTP_BODY:
        if (is_reading) {
            on_body(exchange, in, length);
        }
        return 0;
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        if (is_reading) {
            stop_reading(exchange);
        }
        return 0;
    default:
        return 0;
    }
}
