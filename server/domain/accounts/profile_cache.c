#include "profile_cache.h"

#include <stdlib.h>
#include <utlist.h>

#include "fanwire/batch.h"
#include "fanwire/clock.h"
#include "profile_row.h"

#define ENTRIES_MAX 100000
#define BYTES_MAX ((size_t)32 * 1024 * 1024)
// What the map and the allocator add to an entry, about.
#define ENTRY_OVERHEAD 128
#define EXPIRED_AT_ONCE 5000

struct entry {
    struct profile profile; // first, so that a profile leads back to its entry
    size_t references;
    int64_t read_ms;
    int64_t refreshed;
    char json[];
};

// One caller's ids.
struct lookup {
    size_t count;
    size_t missing;
    bool has_failed;
    profiles_callback done;
    void *context;
    struct entry **entries;
    struct waiter {
        struct lookup *lookup;
        size_t index;
        struct waiter *prev, *next;
    } waiters[];
};

// One id on its way from Redis.
struct load {
    bool is_current;
    struct waiter *waiters;
    struct entry *entry;
};

struct reading {
    profiles_cache *cache;
    size_t count;
    struct load loads[];
};

static size_t entry_size(const struct entry *entry) {
    return sizeof *entry + entry->profile.length + ENTRY_OVERHEAD;
}

static void entry_release(void *context) {
    struct entry *entry = context;
    if (entry && --entry->references == 0) {
        free(entry);
    }
}

static struct entry *entry_new(profiles_cache *cache, const char *id, const reply *row) {
    buffer *json = &cache->scratch;
    json->length = 0;
    profile_row_write(json, id, row);
    buffer_add_text(json, "}");
    struct entry *entry = memory_new(sizeof *entry + json->length + 1);
    memcpy(entry->json, json->data, json->length);
    entry->references = 1;
    entry->read_ms = clock_steady_ms();
    entry->refreshed = reply_int(reply_at(row, ROW_REFRESHED));
    entry->profile = (struct profile){
        .json = entry->json,
        .length = json->length,
        .exists = profile_row_has(row, ROW_STATE, "live"),
        .is_deleted = profile_row_has(row, ROW_STATE, "gone"),
        .is_private = profile_row_has(row, ROW_PRIVATE, "1"),
        .is_suspended = profile_row_has(row, ROW_SUSPENDED, "1"),
        .is_provisional = reply_int(reply_at(row, ROW_IS_LACKING)) != 0,
    };
    return entry;
}

static void drop(profiles_cache *cache, const char *id) {
    struct entry *entry = map_remove(&cache->entries, id);
    if (entry) {
        cache->bytes -= entry_size(entry);
        cache->app->stats->gauges.cached_profiles--;
        entry_release(entry);
    }
}

// The oldest goes first, however popular: a hit then costs no upkeep, and a miss is one read.
static void keep(profiles_cache *cache, const char *id, struct entry *entry) {
    map_put(&cache->entries, id, entry);
    entry->references++;
    cache->bytes += entry_size(entry);
    cache->app->stats->gauges.cached_profiles++;
    while (map_count(&cache->entries) > ENTRIES_MAX || cache->bytes > BYTES_MAX) {
        drop(cache, map_key(map_first(&cache->entries)));
        cache->has_evicted = true;
    }
}

static void hand_over(struct lookup *lookup) {
    lookup->done(lookup->context,
                 lookup->has_failed ? NULL : (const struct profile *const *)lookup->entries);
    for (size_t index = 0; index < lookup->count; index++) {
        entry_release(lookup->entries[index]);
    }
    free((void *)lookup->entries);
    free(lookup);
}

static void wake_waiters(const struct load *load) {
    struct waiter *waiter, *next;
    DL_FOREACH_SAFE(load->waiters, waiter, next) {
        struct lookup *lookup = waiter->lookup;
        lookup->entries[waiter->index] = load->entry;
        if (load->entry) {
            load->entry->references++;
        } else {
            lookup->has_failed = true;
        }
        if (--lookup->missing == 0) {
            hand_over(lookup);
        }
    }
}

static void on_read(void *context, const batch *batch, const reply *failure) {
    (void)failure;
    struct reading *reading = context;
    profiles_cache *cache = reading->cache;
    for (size_t index = 0; index < reading->count; index++) {
        struct load *load = &reading->loads[index];
        const char *id = batch_id(batch, index);
        const reply *row = batch_result(batch, index);
        load->entry = row ? entry_new(cache, id, row) : NULL;
        if (load->is_current) {
            map_remove(&cache->loads, id);
        }
        if (load->is_current && load->entry) {
            keep(cache, id, load->entry);
        }
    }
    for (size_t index = 0; index < reading->count; index++) {
        wake_waiters(&reading->loads[index]);
        entry_release(reading->loads[index].entry);
    }
    free(reading);
}

// Reads what is not cached and not yet on its way.
static void read_missing(profiles_cache *cache, struct lookup *lookup, const char *const *ids) {
    struct reading *reading = memory_new(sizeof *reading + lookup->missing * sizeof(struct load));
    reading->cache = cache;
    batch *batch = batch_new(cache->app->store, "accounts/profiles");
    batch_arg_int(batch, cache->backend != NULL);
    for (size_t index = 0; index < lookup->count; index++) {
        if (lookup->entries[index]) {
            continue;
        }
        struct load *load = map_get(&cache->loads, ids[index]);
        if (!load) {
            load = &reading->loads[reading->count++];
            load->is_current = cache->is_feed_live;
            if (load->is_current) {
                map_put(&cache->loads, ids[index], load);
            }
            batch_item(batch, ids[index]);
        }
        lookup->waiters[index] = (struct waiter){lookup, index};
        DL_APPEND(load->waiters, &lookup->waiters[index]);
    }
    batch_run(batch, cache->app->loop, on_read, reading);
}

void profile_cache_load(profiles_cache *cache, const char *const *ids, size_t count,
                        profiles_callback done, void *context) {
    struct lookup *lookup = memory_new(sizeof *lookup + count * sizeof(struct waiter));
    *lookup = (struct lookup){.count = count, .done = done, .context = context};
    lookup->entries = (struct entry **)memory_new((count + 1) * sizeof(struct entry *));
    for (size_t index = 0; index < count; index++) {
        struct entry *entry = map_get(&cache->entries, ids[index]);
        lookup->entries[index] = entry;
        if (entry) {
            entry->references++;
        } else {
            lookup->missing++;
        }
    }
    if (lookup->missing == 0) {
        hand_over(lookup);
    } else {
        read_missing(cache, lookup, ids);
    }
}

int64_t profile_refreshed(const struct profile *profile) {
    return ((const struct entry *)profile)->refreshed;
}

void profile_cache_expire(profiles_cache *cache, int64_t age_ms) {
    int64_t limit_ms = clock_steady_ms() - age_ms;
    for (int dropped = 0; dropped < EXPIRED_AT_ONCE; dropped++) {
        map_entry *oldest = map_first(&cache->entries);
        if (!oldest || ((struct entry *)map_value(oldest))->read_ms > limit_ms) {
            return;
        }
        drop(cache, map_key(oldest));
        cache->generation++;
    }
}

const struct profile *profiles_peek(profiles_cache *cache, const char *id) {
    const struct entry *entry = map_get(&cache->entries, id);
    return entry && !entry->profile.is_provisional ? &entry->profile : NULL;
}

static void overtake(void *load) {
    if (load) {
        ((struct load *)load)->is_current = false;
    }
}

void profiles_forget(profiles_cache *cache, const char *id) {
    void *load = map_remove(&cache->loads, id);
    // A profile that this worker has never read, such as a new user's, is in no text of its own.
    if (load || cache->has_evicted || map_get(&cache->entries, id)) {
        cache->generation++;
        cache->has_evicted = false;
    }
    drop(cache, id);
    overtake(load);
}

void profiles_set_feed_live(profiles_cache *cache, bool is_live) {
    map_clear(&cache->entries, entry_release);
    map_clear(&cache->loads, overtake);
    cache->bytes = 0;
    cache->app->stats->gauges.cached_profiles = 0;
    cache->is_feed_live = is_live;
    cache->generation++;
}

uint64_t profiles_generation(const profiles_cache *cache) {
    return cache->generation;
}
