// Tells the app's backend of each change to the graph. Scripts record webhooks with the write
// (lib/outbox.lua), and the courier of one worker delivers them.
#include "courier.h"

static bool webhooks_start(app *app) {
    if (app->is_serving && app->options->webhook_url) {
        app->webhooks = courier_new(app);
    }
    return true;
}

static void webhooks_stop(app *app) {
    if (app->webhooks) {
        courier_stop(app->webhooks);
    }
}

static void webhooks_free(app *app) {
    if (app->webhooks) {
        courier_free(app->webhooks);
    }
}

const struct domain webhooks_domain = {
    .start = webhooks_start, .stop = webhooks_stop, .free = webhooks_free};
