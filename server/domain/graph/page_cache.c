#include "fanwire/page_cache.h"

#include <stdlib.h>

#include "fanwire/map.h"

#define BYTES_MAX ((size_t)32 * 1024 * 1024)
#define PAGES_PER_ACCOUNT 4
// What an account's entry costs in the map, beyond its pages.
#define ENTRY_OVERHEAD 200

struct entry {
    uint64_t ticket;
    size_t bytes;
    size_t next_page; // to be replaced
    struct page {
        struct page_key key;
        buffer text;
    } pages[PAGES_PER_ACCOUNT];
};

struct page_cache {
    map entries;
    size_t bytes;
    uint64_t last_ticket;
    bool is_live;
};

page_cache *page_cache_new(void) {
    return memory_new(sizeof(page_cache));
}

static void entry_free(void *context) {
    struct entry *entry = context;
    for (size_t i = 0; i < PAGES_PER_ACCOUNT; i++) {
        buffer_free(&entry->pages[i].text);
    }
    free(entry);
}

void page_cache_set_live(page_cache *cache, bool is_live) {
    map_clear(&cache->entries, entry_free);
    cache->bytes = 0;
    cache->is_live = is_live;
}

void page_cache_free(page_cache *cache) {
    if (cache) {
        page_cache_set_live(cache, false);
        free(cache);
    }
}

void page_cache_forget(page_cache *cache, const char *id) {
    struct entry *entry = map_remove(&cache->entries, id);
    if (entry) {
        cache->bytes -= entry->bytes;
        entry_free(entry);
    }
}

static struct page *find_page(struct entry *entry, const struct page_key *key) {
    for (size_t i = 0; entry && i < PAGES_PER_ACCOUNT; i++) {
        const struct page_key *held = &entry->pages[i].key;
        if (held->list == key->list && held->limit == key->limit &&
            held->is_oldest_first == key->is_oldest_first) {
            return &entry->pages[i];
        }
    }
    return NULL;
}

const buffer *page_cache_get(const page_cache *cache, const struct page_key *key) {
    const struct page *page = find_page(map_get(&cache->entries, key->id), key);
    return page && page->key.profiles_generation == key->profiles_generation ? &page->text : NULL;
}

static void make_room(page_cache *cache) {
    while (cache->bytes > BYTES_MAX) {
        page_cache_forget(cache, map_key(map_first(&cache->entries)));
    }
}

uint64_t page_cache_ticket(page_cache *cache, const char *id) {
    if (!cache->is_live) {
        return 0;
    }
    struct entry *entry = map_get(&cache->entries, id);
    if (!entry) {
        make_room(cache);
        entry = memory_new(sizeof *entry);
        entry->ticket = ++cache->last_ticket;
        entry->bytes = sizeof *entry + ENTRY_OVERHEAD;
        cache->bytes += entry->bytes;
        map_put(&cache->entries, id, entry);
    }
    return entry->ticket;
}

void page_cache_put(page_cache *cache, const struct page_key *key, uint64_t ticket,
                    const buffer *text) {
    struct entry *entry = map_get(&cache->entries, key->id);
    if (!entry || entry->ticket != ticket) {
        return;
    }
    struct page *page = find_page(entry, key);
    if (!page) {
        page = &entry->pages[entry->next_page++ % PAGES_PER_ACCOUNT];
    }
    size_t old_size = page->text.capacity;
    page->key = *key;
    page->key.id = NULL;
    page->text.length = 0;
    buffer_add(&page->text, text->data, text->length);
    entry->bytes += page->text.capacity - old_size;
    cache->bytes += page->text.capacity - old_size;
    make_room(cache);
}
