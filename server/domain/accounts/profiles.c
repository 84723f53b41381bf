// Profiles from the cache, and from the app's backend where the store lacks them.
#include <stdlib.h>

#include "fanwire/fetcher.h"
#include "fanwire/id.h"
#include "profile_backend.h"
#include "profile_cache.h"

#define HITS_MAX 256
// A list can do without names. Whether an id exists is worth a longer wait.
#define LIST_WAIT_MS 400
#define DISCOVERY_WAIT_MS 2000
// Reading a fetched profile again is what tells Redis that it is still in use.
#define FETCHED_AGE_MS 60000
#define EXPIRY_EVERY_MS 1000

struct errand {
    profiles_cache *cache;
    const char *const *ids;
    size_t count;
    profiles_callback fetched;
    profile_backend_callback discovered;
    void *context;
};

static struct errand *errand_new(struct errand model) {
    struct errand *errand = memory_new(sizeof *errand);
    *errand = model;
    return errand;
}

static struct errand errand_end(void *context) {
    struct errand errand = *(struct errand *)context;
    free(context);
    return errand;
}

static bool is_wanted(const struct errand *errand, const char *id, const struct profile *profile) {
    if (errand->fetched) {
        return profile->is_provisional;
    }
    return !profile->exists && !profile->is_deleted && id_kind_of(id) == ID_USER;
}

// False if there is nothing to ask.
static bool ask_backend(struct errand *errand, const struct profile *const *profiles,
                        int64_t wait_ms, profile_backend_callback done) {
    profile_inquiry *inquiry = NULL;
    for (size_t index = 0; index < errand->count; index++) {
        if (is_wanted(errand, errand->ids[index], profiles[index])) {
            if (!inquiry) {
                inquiry = profile_inquiry_new(errand->cache->backend, wait_ms, done, errand);
            }
            profile_inquiry_add(inquiry, errand->ids[index], profile_refreshed(profiles[index]),
                                profiles[index]->exists);
        }
    }
    return inquiry != NULL;
}

static void load_again(void *context, bool was_answered) {
    (void)was_answered;
    struct errand errand = errand_end(context);
    profile_cache_load(errand.cache, errand.ids, errand.count, errand.fetched, errand.context);
}

static void fetch_lacking(void *context, const struct profile *const *profiles) {
    if (!profiles || !ask_backend(context, profiles, LIST_WAIT_MS, load_again)) {
        struct errand errand = errand_end(context);
        errand.fetched(errand.context, profiles);
    }
}

void profiles_fetch(profiles_cache *cache, const char *const *ids, size_t count,
                    profiles_callback done, void *context) {
    const struct profile *hits[HITS_MAX];
    size_t found = 0;
    while (found < MIN_OF(count, HITS_MAX) && (hits[found] = profiles_peek(cache, ids[found]))) {
        found++;
    }
    if (found == count) {
        done(context, hits);
    } else if (cache->backend) {
        profile_cache_load(cache, ids, count, fetch_lacking,
                           errand_new((struct errand){cache, ids, count, done, NULL, context}));
    } else {
        profile_cache_load(cache, ids, count, done, context);
    }
}

static void end_discovery(void *context, bool was_answered) {
    struct errand errand = errand_end(context);
    errand.discovered(errand.context, was_answered);
}

static void discover_unknown(void *context, const struct profile *const *profiles) {
    if (!profiles || !ask_backend(context, profiles, DISCOVERY_WAIT_MS, end_discovery)) {
        end_discovery(context, profiles != NULL);
    }
}

void profiles_discover(profiles_cache *cache, const char *const *ids, size_t count,
                       void (*done)(void *context, bool was_answered), void *context) {
    if (!cache->backend) {
        done(context, true);
        return;
    }
    profile_cache_load(cache, ids, count, discover_unknown,
                       errand_new((struct errand){cache, ids, count, NULL, done, context}));
}

static void expire(void *cache) {
    profile_cache_expire(cache, FETCHED_AGE_MS);
}

static bool start(app *app) {
    profiles_cache *cache = memory_new(sizeof *cache);
    cache->app = app;
    app->profiles = cache;
    if (!app->is_serving) {
        return true;
    }
    app->fetcher = fetcher_new(app->loop, app->options);
    if (app->fetcher && app->options->profile_url) {
        cache->backend = profile_backend_new(app);
        cache->expiry = timer_new(app->loop, expire, cache);
        timer_start(cache->expiry, EXPIRY_EVERY_MS, EXPIRY_EVERY_MS);
    }
    return app->fetcher != NULL;
}

static void stop(app *app) {
    if (app->profiles && app->profiles->backend) {
        profile_backend_stop(app->profiles->backend);
    }
    if (app->fetcher) {
        fetcher_close(app->fetcher);
    }
}

static void free_profiles(app *app) {
    profiles_cache *cache = app->profiles;
    if (cache) {
        profiles_set_feed_live(cache, false);
        timer_free(cache->expiry);
        profile_backend_free(cache->backend);
        buffer_free(&cache->scratch);
        free(cache);
    }
    fetcher_free(app->fetcher);
    app->profiles = NULL;
    app->fetcher = NULL;
}

const struct domain profiles_domain = {NULL, start, stop, free_profiles};
