// The parts of one process, built once and handed to whoever needs them.
#pragma once

#include "fanwire/journal.h"
#include "fanwire/method.h"

typedef struct app {
    const options *options;
    loop *loop;
    stats *stats;
    redis *redis;
    store *store;
    journal *journal;
    bool is_serving; // false in import, export and check, where there is no hub

    struct hub *hub;
    struct dispatcher *dispatcher;
    struct fetcher *fetcher;
    // Each belongs to the domain that sets it.
    struct profiles *profiles;
    struct accounts *accounts;
    struct graph *graph;
    struct eraser *eraser;
    struct page_cache *page_cache;
    struct announcer *announcer;
    struct webhooks *webhooks;
    struct dashboards *dashboards;
    struct library *library;
} app;

// A part of the product. Any member may be NULL.
struct domain {
    const struct method *methods; // ends with a NULL name
    // Redis has answered. Returns false after log_fatal.
    bool (*start)(app *app);
    // Shutting down: end what waits for anything but Redis, such as timers, threads and HTTP.
    void (*stop)(app *app);
    // Every call has ended. Runs also if `start` never did.
    void (*free)(app *app);
};

// Ends with NULL.
extern const struct domain *const app_domains[];

// Connects to Redis, checks the store and starts the domains. Returns NULL after log_fatal.
app *app_new(const options *options, loop *loop, stats *stats, bool is_serving);
// Whether Redis answers and subscriptions are live.
bool app_is_ready(const app *app);
// Whether no call is running.
bool app_is_idle(const app *app);
// After the transport is gone. Calls that still run fail.
void app_free(app *app);
