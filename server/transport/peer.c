#include "peer.h"

#include <unistd.h>
#include <utlist.h>

#include "fanwire/clock.h"
#include "fanwire/log.h"

#define SCRAPERS_MAX 16
#define WARNING_INTERVAL_MS 10000

static void note_refusal(transport *transport, const char *client, const char *cause) {
    transport->app->stats->counters.connections_refused++;
    int64_t now = clock_steady_ms();
    if (now >= transport->next_warning_ms) {
        transport->next_warning_ms = now + WARNING_INTERVAL_MS;
        log_warn("refusing connections, such as one from %s: %s", client, cause);
    }
}

bool peer_count_as(peer *peer, const struct in6_addr *client) {
    transport *transport = peer->transport;
    peer_uncount(peer);
    address_name_client(client, peer->client);
    peer->is_counted = census_enter(transport->listeners->census, transport->worker, peer->client,
                                    transport->app->options->max_connections_per_address);
    if (!peer->is_counted) {
        note_refusal(transport, peer->client,
                     "it is at --max-connections-per-address (a proxy needs --trusted-proxy)");
    }
    return peer->is_counted;
}

void peer_uncount(peer *peer) {
    transport *transport = peer->transport;
    if (peer->is_counted) {
        peer->is_counted = false;
        census_leave(transport->listeners->census, transport->worker, peer->client,
                     transport->app->options->max_connections_per_address);
    }
}

static peer *peer_new(transport *transport, const struct in6_addr *address) {
    peer *peer = memory_new(sizeof *peer);
    peer->transport = transport;
    peer->address = *address;
    peer->alarm.context = peer;
    DL_APPEND(transport->peers, peer);
    return peer;
}

void peer_free(peer *peer) {
    transport *transport = peer->transport;
    if (peer->is_scraper) {
        transport->scrapers--;
    } else {
        transport->app->stats->gauges.connections--;
        census_leave(transport->listeners->census, transport->worker, NULL,
                     transport->app->options->max_connections);
    }
    peer_uncount(peer);
    wheel_cancel(transport->wheel, &peer->alarm);
    DL_DELETE(transport->peers, peer);
    free(peer);
}

static void adopt(peer *peer, struct lws_vhost *vhost, int fd) {
    peer->wsi = lws_adopt_socket_vhost(vhost, fd); // closes the socket if it fails
    if (!peer->wsi) {
        peer_free(peer);
        return;
    }
    lws_set_opaque_user_data(peer->wsi, peer);
    peer_abort_in(peer, peer_patience_ms(peer));
}

// Takes a place in the total, or returns why there is none.
static const char *take_place(transport *transport) {
    if (transport->app->stats->gauges.connections >= transport->listeners->connections_per_worker) {
        return "the descriptor limit (ulimit -Hn) is reached";
    }
    if (!census_enter(transport->listeners->census, transport->worker, NULL,
                      transport->app->options->max_connections)) {
        return "--max-connections is reached";
    }
    transport->app->stats->gauges.connections++;
    return NULL;
}

void peer_accept(void *context, int fd, const struct in6_addr *address) {
    transport *transport = context;
    const char *refusal = take_place(transport);
    if (refusal) {
        char client[CLIENT_NAME_SIZE];
        address_name_client(address, client);
        note_refusal(transport, client, refusal);
        close(fd);
        return;
    }
    peer *peer = peer_new(transport, address);
    peer->is_proxy = network_list_has(&transport->listeners->proxies, address);
    if (!peer->is_proxy && !peer_count_as(peer, address)) {
        peer_free(peer);
        close(fd);
        return;
    }
    transport->app->stats->counters.connections_accepted++;
    adopt(peer, transport->site_vhost, fd);
}

// Outside the caps, so that a full server can still be watched.
void peer_accept_scraper(void *context, int fd, const struct in6_addr *address) {
    transport *transport = context;
    if (transport->scrapers >= SCRAPERS_MAX) {
        close(fd);
        return;
    }
    transport->scrapers++;
    peer *peer = peer_new(transport, address);
    peer->is_scraper = true;
    adopt(peer, transport->metrics_vhost, fd);
}

void peer_service(peer *peer, short events) {
    struct lws_pollfd poll = {lws_get_socket_fd(peer->wsi), events, events};
    lws_service_fd(peer->transport->lws, &poll);
}

void peer_close(peer *peer) {
    lws_set_timeout(peer->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

// Any other way to close would first try, for seconds, to send what the client is not reading.
void peer_abort(peer *peer) {
    peer_service(peer, LWS_POLLHUP);
    peer_close(peer); // libwebsockets 4.3 waits after a hang-up if it holds input
}

static void abort_now(void *peer) {
    peer_abort(peer);
}

void peer_abort_in(peer *peer, int64_t delay_ms) {
    peer->alarm.ring = abort_now;
    wheel_set(peer->transport->wheel, &peer->alarm, delay_ms);
}

int64_t peer_patience_ms(const peer *peer) {
    int64_t seconds = peer->transport->app->options->auth_seconds;
    return (seconds > 0 ? MIN_OF(seconds, HANDSHAKE_SECONDS) : HANDSHAKE_SECONDS) * 1000;
}
