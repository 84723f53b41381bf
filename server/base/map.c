#include "fanwire/map.h"

#include <sodium.h>
#include <stdbool.h>
#include <string.h>

#include "fanwire/memory.h"

static unsigned keyed_hash(const void *key, size_t length) {
    static unsigned char secret[crypto_shorthash_KEYBYTES];
    static bool has_secret;
    if (!has_secret) {
        randombytes_buf(secret, sizeof secret);
        has_secret = true;
    }
    unsigned hash[crypto_shorthash_BYTES / sizeof(unsigned)];
    crypto_shorthash((unsigned char *)hash, key, length, secret);
    return hash[0];
}

#define HASH_FUNCTION(key, length, hash) ((hash) = keyed_hash(key, length))
#include <uthash.h>
// Each entry in a chain is a cache miss, and by default chains grow to ten.
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 6U

struct map_entry {
    UT_hash_handle hh;
    void *value;
    char key[];
};

static map_entry *find(const map *map, const char *key) {
    map_entry *entry = NULL;
    HASH_FIND_STR(map->entries, key, entry);
    return entry;
}

void *map_get(const map *map, const char *key) {
    map_entry *entry = find(map, key);
    return entry ? entry->value : NULL;
}

void map_get_many(const map *map, const char *const *keys, size_t count, void **values) {
    if (!map->entries) {
        memset(values, 0, count * sizeof *values);
        return;
    }
    const UT_hash_table *table = map->entries->hh.tbl;
    unsigned hashes[MAP_MANY_MAX];
    const UT_hash_bucket *buckets[MAP_MANY_MAX];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = keyed_hash(keys[i], strlen(keys[i]));
        unsigned place = 0;
        HASH_TO_BKT(hashes[i], table->num_buckets, place);
        buckets[i] = &table->buckets[place];
        memory_prefetch_line(buckets[i]);
    }
    for (size_t i = 0; i < count; i++) {
        memory_prefetch(buckets[i]->hh_head, sizeof(map_entry));
    }
    for (size_t i = 0; i < count; i++) {
        const UT_hash_handle *head = buckets[i]->hh_head;
        memory_prefetch(head && head->hashv != hashes[i] ? head->hh_next : NULL, sizeof(map_entry));
    }
    for (size_t i = 0; i < count; i++) {
        map_entry *entry = NULL;
        HASH_FIND_BYHASHVALUE(hh, map->entries, keys[i], strlen(keys[i]), hashes[i], entry);
        values[i] = entry ? entry->value : NULL;
    }
}

const char *map_put(map *map, const char *key, void *value) {
    size_t length = strlen(key);
    map_entry *entry = memory_new(sizeof *entry + length + 1);
    memcpy(entry->key, key, length + 1);
    entry->value = value;
    HASH_ADD_KEYPTR(hh, map->entries, entry->key, length, entry);
    return entry->key;
}

void *map_remove(map *map, const char *key) {
    map_entry *entry = find(map, key);
    if (!entry) {
        return NULL;
    }
    void *value = entry->value;
    HASH_DEL(map->entries, entry);
    free(entry);
    return value;
}

size_t map_count(const map *map) {
    return HASH_COUNT(map->entries);
}

map_entry *map_first(const map *map) {
    return map->entries;
}

map_entry *map_next(const map_entry *entry) {
    return entry->hh.next;
}

const char *map_key(const map_entry *entry) {
    return entry->key;
}

void *map_value(const map_entry *entry) {
    return entry->value;
}

void map_clear(map *map, void (*free_value)(void *)) {
    map_entry *entry = map->entries;
    HASH_CLEAR(hh, map->entries);
    while (entry) {
        map_entry *next = map_next(entry);
        if (free_value) {
            free_value(entry->value);
        }
        free(entry);
        entry = next;
    }
}
