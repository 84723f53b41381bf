// Profiles, cached in the worker ready encoded. The cache is bounded, and an entry is dropped when
// a script calls feed.profile(id).
#pragma once

#include "fanwire/app.h"

typedef struct profiles profiles_cache;

struct profile {
    // {"id":...,"username":...,"name":...,"avatar":...} and "data" if any; for every id, with
    // nulls.
    const char *json;
    size_t length;
    bool exists; // and is not deleted
    bool is_deleted;
    bool is_private;
    bool is_suspended;
    bool is_provisional; // --profile-url did not answer in time, so this has null names
};

// In the order of the ids, and valid until the callback returns. NULL if the store failed.
typedef void (*profiles_callback)(void *context, const struct profile *const *profiles);

// NULL if not cached. Valid until the caller returns to the loop.
const struct profile *profiles_peek(profiles_cache *cache, const char *id);
// The ids must stay valid until `done`, which runs at once if all are cached. With --profile-url,
// asks the app's backend for what is missing, and waits only briefly.
void profiles_fetch(profiles_cache *cache, const char *const *ids, size_t count,
                    profiles_callback done, void *context);
// With --profile-url: asks the backend about ids that the store does not know, and creates those
// that it does. `was_answered` is false if the backend could not say.
void profiles_discover(profiles_cache *cache, const char *const *ids, size_t count,
                       void (*done)(void *context, bool was_answered), void *context);

// For the hub. A fetch that is under way must not put the old profile back.
void profiles_forget(profiles_cache *cache, const char *id);
// While the feed is not live, changes go unheard: the cache is emptied and nothing is kept.
void profiles_set_feed_live(profiles_cache *cache, bool is_live);
// Grows whenever text built from profiles may have become stale.
uint64_t profiles_generation(const profiles_cache *cache);
