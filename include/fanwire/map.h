// Text keys to pointers, in the order of insertion. The hash is keyed, so clients may choose keys.
// A zeroed map is empty and ready.
#pragma once

#include <stddef.h>

#define MAP_MANY_MAX 32

typedef struct map_entry map_entry;

typedef struct map {
    map_entry *entries;
} map;

void *map_get(const map *map, const char *key);
// The same for up to MAP_MANY_MAX keys, whose cache misses then overlap.
void map_get_many(const map *map, const char *const *keys, size_t count, void **values);
// Copies the key, which must be absent, and returns the copy: valid until the key is removed.
const char *map_put(map *map, const char *key, void *value);
// Returns the value that the key had, or NULL.
void *map_remove(map *map, const char *key);
size_t map_count(const map *map);
// Oldest first. Take the next entry before removing the current one.
map_entry *map_first(const map *map);
map_entry *map_next(const map_entry *entry);
const char *map_key(const map_entry *entry);
void *map_value(const map_entry *entry);
// `free_value` may be NULL.
void map_clear(map *map, void (*free_value)(void *));
