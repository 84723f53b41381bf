// fanwire's keys and scripts on top of Redis. docs/storage.md has the layout.
//
// A script works in one place: on the keys of one account, of the site, or of the library. On one
// Redis it may reach any. Scripts name their own keys through lib/store.lua, whose header arguments
// are added here, so a script's own arguments are store.arg(1) onwards.
#pragma once

#include "fanwire/options.h"
#include "fanwire/redis.h"

#define STORE_FORMAT 1
#define STORE_KEY_MAX 256

typedef struct store store;

typedef struct store_key {
    char text[STORE_KEY_MAX];
} store_key;

store *store_new(redis *redis, const options *options);
void store_free(store *store);
// Runs the loop, and returns false after log_fatal for a store of a newer format. With `may_write`,
// a new store gets its format recorded.
bool store_check_format(store *store, loop *loop, bool may_write);
// For commands that only read, to which a mistyped place looks like an empty store.
void store_warn_if_new(const store *store);
bool store_is_cluster(const store *store);

// fw:{ID}:NAME. With "*" for the id, a pattern for redis_scan.
store_key store_account_key(const store *store, const char *id, const char *name);
// Copies the id out of an account's key. False for any other key.
bool store_key_id(const store *store, const char *key, char *id, size_t size);
// fw:AREA:{AREA}:NAME, where the area is "site" or "library".
store_key store_area_key(const store *store, const char *area, const char *name);
// fw:slot:{TAG}:NAME lives beside the accounts of a Cluster slot. One Redis has only slot 0.
store_key store_slot_key(const store *store, unsigned slot, const char *name);
unsigned store_slot_count(const store *store);
unsigned store_slot_of(const store *store, const char *id);

// The channel that every worker hears. On one Redis it carries the accounts' lines too.
store_key store_feed_channel(const store *store);
// On Cluster, the sharded channel with one account's lines.
store_key store_account_channel(const store *store, const char *id);

redis_call *store_account_script(store *store, const char *script, const char *id);
redis_call *store_area_script(store *store, const char *script, const char *area);
redis_call *store_slot_script(store *store, const char *script, unsigned slot);
