// Runs libwebsockets on our loop, and hands each of its callbacks to the part that it concerns.
#include <utlist.h>
#include <uv.h>

#include "acceptor.h"
#include "drain.h"
#include "exchange.h"
#include "fanwire/log.h"
#include "site.h"
#include "tls_socket.h"
#include "writer.h"

// Every WebSocket holds a buffer of this size, and a longer message arrives in pieces.
#define RECEIVE_SIZE 512
// Later versions drop a connection if ten reads of that size do not finish a TLS record.
#define TLS_RECEIVE_SIZE ((LWS_LIBRARY_VERSION_NUMBER) < 4002000 ? RECEIVE_SIZE : 1640)
// Shared by all connections. A whole TLS record fits, so none is left half read.
#define SHARED_BUFFER_SIZE (20 * 1024)
// Its handles close in a chain, one link in each turn of the loop.
#define TURNS_TO_CLOSE 4

static void end_peer(peer *peer) {
    exchange_end(peer);
    websocket_end(peer);
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                    size_t length) {
    if (reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS) {
        const transport *transport = lws_context_user(lws_get_context(wsi));
        return tls_configure(transport->listeners->tls, user) ? 0 : -1;
    }
    // Events of the whole context come with a stand-in, which is not a connection.
    bool is_global = !wsi || reason == LWS_CALLBACK_PROTOCOL_INIT ||
                     reason == LWS_CALLBACK_PROTOCOL_DESTROY ||
                     reason == LWS_CALLBACK_EVENT_WAIT_CANCELLED;
    peer *peer = is_global ? NULL : lws_get_opaque_user_data(wsi);
    if (!peer) {
        return 0;
    }
    switch (reason) {
    case LWS_CALLBACK_CLOSED:
    case LWS_CALLBACK_CLOSED_HTTP:
        end_peer(peer);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        lws_set_opaque_user_data(wsi, NULL);
        end_peer(peer);
        tls_socket_forget(peer);
        peer_free(peer);
        return 0;
    case LWS_CALLBACK_RAW_ADOPT: // a CONNECT request
        return -1;
    default:
        return peer->is_upgrading ? websocket_handle(peer, reason, in, length)
                                  : exchange_handle(peer, reason, in, length);
    }
}

// Clients can cause its errors at will, so they are only for debugging.
static void log_library_line(int level, const char *line) {
    (void)level;
    log_debug("libwebsockets: %.*s", (int)strcspn(line, "\n"), line);
}

#define PROTOCOL(receive_size)                                                                     \
    {                                                                                              \
        .name = "fanwire", .callback = on_event, .rx_buffer_size = (receive_size),                 \
        .tx_packet_size = 2 * BACKLOG_MAX                                                          \
    }

static struct lws_context_creation_info settings(transport *transport) {
    static const struct lws_protocols plain[] = {PROTOCOL(RECEIVE_SIZE), {0}};
    static const struct lws_protocols secure[] = {PROTOCOL(TLS_RECEIVE_SIZE), {0}};
    // Turns its own pings off; see wheel.h.
    static const lws_retry_bo_t no_pings = {0};
    return (struct lws_context_creation_info){
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_VALIDATE_UTF8 | LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT |
                   LWS_SERVER_OPTION_DISABLE_OS_CA_CERTS,
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = transport->listeners->tls ? secure : plain,
        .retry_and_idle_policy = &no_pings,
        .alpn = "http/1.1",
        .max_http_header_data = HEAD_MAX,
        .pt_serv_buf_size = SHARED_BUFFER_SIZE,
        .timeout_secs = HANDSHAKE_SECONDS,
        .uid = -1,
        .gid = -1,
        .user = transport,
        .pcontext = &transport->lws,
    };
}

static bool start_library(transport *transport) {
    lws_set_log_level(LLL_ERR, log_library_line);
    struct lws_context_creation_info info = settings(transport);
    void *loops[] = {loop_uv(transport->app->loop)};
    info.foreign_loops = loops;
    transport->lws = lws_create_context(&info);
    if (!transport->lws) {
        return log_fatal("cannot start libwebsockets; is its libuv plugin "
                         "(libwebsockets-evlib-uv) installed?");
    }
    info.vhost_name = "metrics";
    transport->metrics_vhost = lws_create_vhost(transport->lws, &info);
    // Another port number, so that no Host header can move a client from one vhost to the other.
    info.vhost_name = "site";
    info.port = CONTEXT_PORT_NO_LISTEN_SERVER;
    info.options |= transport->listeners->tls ? LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX : 0;
    transport->site_vhost = lws_create_vhost(transport->lws, &info);
    return (transport->metrics_vhost && transport->site_vhost) ||
           log_fatal("cannot set up libwebsockets; --log-level debug shows why");
}

// On a loop that is not its own, libwebsockets is destroyed in two steps.
static void stop_library(transport *transport) {
    peer *peer = NULL;
    DL_FOREACH(transport->peers, peer) {
        peer_abort(peer);
    }
    for (int step = 0; step < 2 && transport->lws; step++) {
        lws_context_destroy(transport->lws);
        for (int turn = 0; turn < TURNS_TO_CLOSE; turn++) {
            uv_run(loop_uv(transport->app->loop), UV_RUN_NOWAIT);
        }
    }
}

transport *transport_new(app *app, listeners *listeners, size_t worker) {
    transport *transport = memory_new(sizeof *transport);
    *transport = (struct transport){.app = app, .listeners = listeners, .worker = worker};
    transport->wheel = wheel_new(app->loop);
    transport->writer = writer_new(app->loop);
    transport->tls_sockets = tls_sockets_new(app->loop);
    transport->site = site_new(app->options);
    if (!start_library(transport)) {
        transport_free(transport);
        return NULL;
    }
    // A worker that replaces another must not go back to the certificate of the server's start.
    if (listeners->tls) {
        tls_reload(listeners->tls);
    }
    transport->site_acceptor =
        acceptor_new(app->loop, listeners->site.sockets[worker], peer_accept, transport);
    if (listeners->metrics.count > 0) {
        transport->metrics_acceptor =
            acceptor_new(app->loop, listeners->metrics.sockets[0], peer_accept_scraper, transport);
    }
    return transport;
}

void transport_reload(transport *transport) {
    if (transport->listeners->tls && tls_reload(transport->listeners->tls)) {
        log_info("reloaded the certificate");
    }
}

static void stop_accepting(transport *transport) {
    acceptor_free(transport->site_acceptor);
    acceptor_free(transport->metrics_acceptor);
    transport->site_acceptor = NULL;
    transport->metrics_acceptor = NULL;
}

void transport_drain(transport *transport, callback done, void *context) {
    if (!transport->drain) {
        stop_accepting(transport);
        listeners_close_sockets(transport->listeners);
        transport->drain = drain_new(transport, done, context);
    }
}

void transport_free(transport *transport) {
    if (!transport) {
        return;
    }
    stop_accepting(transport);
    drain_free(transport->drain);
    transport->drain = NULL;
    stop_library(transport);
    site_free(transport->site);
    tls_sockets_free(transport->tls_sockets);
    writer_free(transport->writer);
    wheel_free(transport->wheel);
    free(transport);
}
