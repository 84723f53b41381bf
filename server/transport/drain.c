#include "drain.h"

#include <utlist.h>

#include "fanwire/clock.h"
#include "websocket.h"

// Also the longest wait between two closes: a handful of clients need not take the whole time.
#define STEP_MS 20
#define OVERTIME_MS 3000
#define FIRST_REQUEST_MS 500

struct drain {
    transport *transport;
    timer *timer;
    int64_t start_ms;
    int64_t spread_ms;
    int64_t total;
    int64_t dismissed;
    callback done;
    void *context;
};

// Each peer that was looked at goes to the back, so no step walks over the same ones again.
static void dismiss_up_to(drain *drain, int64_t target) {
    transport *transport = drain->transport;
    const peer *last = transport->peers ? transport->peers->prev : NULL;
    for (peer *peer = NULL; peer != last && drain->dismissed < target;) {
        peer = transport->peers;
        DL_DELETE(transport->peers, peer);
        DL_APPEND(transport->peers, peer);
        if (peer->connection && !peer->connection->is_deaf) {
            drain->dismissed++;
            websocket_dismiss(peer->connection, CLOSE_GOING_AWAY);
        }
    }
}

static void step(void *context) {
    drain *drain = context;
    int64_t elapsed_ms = clock_steady_ms() - drain->start_ms;
    bool is_spreading = elapsed_ms < drain->spread_ms;
    dismiss_up_to(drain,
                  is_spreading ? 1 + drain->total * elapsed_ms / drain->spread_ms : INT64_MAX);
    bool is_empty = !drain->transport->peers && app_is_idle(drain->transport->app);
    if (is_empty || elapsed_ms > drain->spread_ms + OVERTIME_MS) {
        timer_stop(drain->timer);
        drain->done(drain->context);
    }
}

// A new connection gets a moment, as its first request is probably on the way.
static void close_idle_http(transport *transport) {
    peer *peer = NULL;
    DL_FOREACH(transport->peers, peer) {
        if (!peer->is_upgrading && !peer->exchange) {
            peer_abort_in(peer, peer->is_reused ? 0 : FIRST_REQUEST_MS);
        }
    }
}

drain *drain_new(transport *transport, callback done, void *context) {
    const app *app = transport->app;
    drain *drain = memory_new(sizeof *drain);
    *drain = (struct drain){.transport = transport, .done = done, .context = context};
    drain->start_ms = clock_steady_ms();
    drain->total = app->stats->gauges.websockets;
    drain->spread_ms = MIN_OF(app->options->drain_seconds * 1000, drain->total * STEP_MS);
    drain->timer = timer_new(app->loop, step, drain);
    timer_start(drain->timer, 0, STEP_MS);
    close_idle_http(transport);
    return drain;
}

void drain_free(drain *drain) {
    if (drain) {
        timer_free(drain->timer);
        free(drain);
    }
}
