#include "fanwire/store.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "declare.h"
#include "fanwire/log.h"

// Scripts build their own key names, which is cheaper than passing them. Cluster must still be told
// of every key, or a script could run on a slot that has half moved.
static const char *const account_keys[] = {
    "user",     "follow",   "fans",    "mutual", "requests", "sent",    "blocked",
    "muted",    "blockers", "muters",  "ties",   "intents",  "inbox",   "notices",
    "notified", "tokens",   "history", "shares", "grants",   "profile",
};
static const char *const slot_keys[] = {"pending", "recent", "outbox"};

struct store {
    redis *redis;
    const char *prefix;
    bool is_private;
    bool is_new;
    int64_t webhook_backlog;
};

store *store_new(redis *redis, const options *options) {
    store *store = memory_new(sizeof *store);
    store->redis = redis;
    store->prefix = options->prefix;
    store->is_private = options->has_private_redis;
    if (options->webhook_url) {
        store->webhook_backlog = options->webhook_backlog ? options->webhook_backlog : INT32_MAX;
    }
    return store;
}

void store_free(store *store) {
    free(store);
}

bool store_is_cluster(const store *store) {
    return redis_is_cluster(store->redis);
}

// Joins parts up to a NULL.
static store_key join(const char *const *parts) {
    store_key key;
    char *end = key.text;
    for (; *parts; parts++) {
        size_t length = strlen(*parts);
        assert(end + length < key.text + sizeof key.text);
        end = mempcpy(end, *parts, length);
    }
    *end = '\0';
    return key;
}

#define JOIN(...) join((const char *const[]){__VA_ARGS__, NULL})

store_key store_account_key(const store *store, const char *id, const char *name) {
    return JOIN(store->prefix, ":{", id, "}:", name);
}

bool store_key_id(const store *store, const char *key, char *id, size_t size) {
    store_key start = JOIN(store->prefix, ":{");
    size_t skipped = strlen(start.text);
    if (strncmp(key, start.text, skipped) != 0) {
        return false;
    }
    size_t length = strcspn(key + skipped, "}");
    if (length >= size || key[skipped + length] != '}') {
        return false;
    }
    *(char *)mempcpy(id, key + skipped, length) = '\0';
    return true;
}

store_key store_area_key(const store *store, const char *area, const char *name) {
    return JOIN(store->prefix, ":", area, ":{", area, "}:", name);
}

store_key store_slot_key(const store *store, unsigned slot, const char *name) {
    return JOIN(store->prefix, ":slot:{", redis_slot_tag(slot), "}:", name);
}

unsigned store_slot_count(const store *store) {
    return store_is_cluster(store) ? REDIS_SLOTS : 1;
}

unsigned store_slot_of(const store *store, const char *id) {
    return store_is_cluster(store) ? redis_slot_of(id) : 0;
}

// Channels are shared by all of a Redis's databases, so the name carries the number.
store_key store_feed_channel(const store *store) {
    char database[12];
    snprintf(database, sizeof database, "%d", redis_database(store->redis));
    return JOIN(store->prefix, ":feed:", database);
}

store_key store_account_channel(const store *store, const char *id) {
    return store_account_key(store, id, "feed");
}

redis_call *store_slot_script(store *store, const char *script, unsigned slot) {
    redis_call *call = redis_script(store->redis, script);
    bool is_cluster = store_is_cluster(store);
    for (size_t i = 0; is_cluster && i < COUNT_OF(slot_keys); i++) {
        redis_key(call, store_slot_key(store, slot, slot_keys[i]).text);
    }
    redis_arg(call, store->prefix);
    redis_arg(call, store_slot_key(store, slot, "").text);
    redis_arg(call, store_feed_channel(store).text);
    redis_arg(call, is_cluster ? "1" : store->is_private ? "private" : "0");
    redis_arg_int(call, store->webhook_backlog);
    return call;
}

void store_declare_account(const store *store, redis_call *call, const char *id) {
    for (size_t i = 0; store_is_cluster(store) && i < COUNT_OF(account_keys); i++) {
        redis_key(call, store_account_key(store, id, account_keys[i]).text);
    }
}

redis_call *store_account_script(store *store, const char *script, const char *id) {
    redis_call *call = store_slot_script(store, script, store_slot_of(store, id));
    store_declare_account(store, call, id);
    return call;
}

redis_call *store_area_script(store *store, const char *script, const char *area) {
    redis_call *call = store_slot_script(store, script, store_slot_of(store, area));
    if (store_is_cluster(store)) {
        // Never exists, so Redis holds the call back for as long as the area's slot is moving.
        redis_key(call, store_area_key(store, area, "absent").text);
    }
    return call;
}

struct format_check {
    store *store;
    bool is_done;
    bool is_good;
};

static void on_format(void *context, const reply *reply) {
    struct format_check *check = context;
    check->is_done = true;
    if (reply_failed(reply)) {
        log_fatal("cannot read the store's format from Redis: %s", reply_text(reply));
    } else if (!reply_is_nil(reply) && reply_int(reply) != STORE_FORMAT) {
        log_fatal("the store has format %s, and this fanwire reads format %d; "
                  "use a newer fanwire, or another --prefix",
                  reply_text(reply), STORE_FORMAT);
    } else {
        check->is_good = true;
        check->store->is_new = reply_is_nil(reply);
    }
}

bool store_check_format(store *store, loop *loop, bool may_write) {
    struct format_check check = {store};
    redis_call *call = store_area_script(store, "store/format", "site");
    redis_arg_int(call, STORE_FORMAT);
    redis_arg_int(call, may_write);
    redis_send(call, on_format, &check);
    loop_run_until(loop, &check.is_done);
    return check.is_good;
}

void store_warn_if_new(const store *store) {
    if (store->is_new) {
        log_warn("nothing has been stored here under the prefix %s; are --data-dir, --redis and "
                 "--prefix right?",
                 store->prefix);
    }
}
