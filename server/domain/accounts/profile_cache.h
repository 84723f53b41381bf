// The cache behind profiles.h, which knows only Redis.
#pragma once

#include "fanwire/buffer.h"
#include "fanwire/map.h"
#include "fanwire/profiles.h"

struct profiles {
    app *app;
    struct profile_backend *backend; // NULL without --profile-url
    timer *expiry;
    map entries; // oldest first
    size_t bytes;
    map loads; // reads under way that no change has overtaken
    buffer scratch;
    uint64_t generation;
    bool has_evicted; // since the generation last grew
    bool is_feed_live;
};

// As profiles_fetch, but never asks the app's backend.
void profile_cache_load(profiles_cache *cache, const char *const *ids, size_t count,
                        profiles_callback done, void *context);
// The user's `refreshed` at the time that the profile was read.
int64_t profile_refreshed(const struct profile *profile);
// Drops some entries that are older than this.
void profile_cache_expire(profiles_cache *cache, int64_t age_ms);
