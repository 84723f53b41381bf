#include "fanwire/app.h"

#include <stdlib.h>

#include "dispatch.h"
#include "fanwire/hub.h"

static bool start_domains(app *app) {
    for (const struct domain *const *domain = app_domains; *domain; domain++) {
        if ((*domain)->start && !(*domain)->start(app)) {
            return false;
        }
    }
    return true;
}

app *app_new(const options *options, loop *loop, stats *stats, bool is_serving) {
    redis *redis = redis_new(loop, options->redis_url, stats);
    if (!redis) {
        return NULL;
    }
    app *app = memory_new(sizeof *app);
    *app = (struct app){options, loop, stats, redis, .is_serving = is_serving};
    app->store = store_new(redis, options);
    app->journal = journal_new(loop, redis, app->store, stats);
    app->dispatcher = dispatcher_new();
    if (!redis_wait_until_ready(redis) || !store_check_format(app->store, loop, is_serving) ||
        !start_domains(app)) {
        app_free(app);
        return NULL;
    }
    if (is_serving) {
        journal_start(app->journal);
    }
    return app;
}

bool app_is_ready(const app *app) {
    return redis_is_up(app->redis) && hub_is_live(app->hub);
}

bool app_is_idle(const app *app) {
    return app->stats->gauges.calls_in_flight == 0;
}

void app_free(app *app) {
    size_t count = 0;
    journal_stop(app->journal);
    for (; app_domains[count]; count++) {
        if (app_domains[count]->stop) {
            app_domains[count]->stop(app);
        }
    }
    redis_close(app->redis);
    loop_settle(app->loop);
    while (count-- > 0) {
        if (app_domains[count]->free) {
            app_domains[count]->free(app);
        }
    }
    dispatcher_free(app->dispatcher);
    journal_free(app->journal);
    store_free(app->store);
    redis_free(app->redis);
    free(app);
}
