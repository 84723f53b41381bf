// First pages of lists that anyone may read, kept in the worker as finished JSON. It stays exact:
// on one Redis every worker hears of every change, and a reader first waits until it has heard all
// that came before its call (hub_catch_up). On Cluster it is never live, and so holds nothing.
#pragma once

#include "fanwire/buffer.h"

#include <stdbool.h>

typedef struct page_cache page_cache;

struct page_key {
    const char *id;
    const void *list; // compared as a pointer
    int64_t limit;
    bool is_oldest_first;
    uint64_t profiles_generation;
};

page_cache *page_cache_new(void);
void page_cache_free(page_cache *cache);
// While the feed is not live, changes go unheard: the cache is emptied and nothing is kept.
void page_cache_set_live(page_cache *cache, bool is_live);
void page_cache_forget(page_cache *cache, const char *id);

// NULL if absent. Valid until the cache is next changed.
const buffer *page_cache_get(const page_cache *cache, const struct page_key *key);
// Before reading a page from the store. A change to the account makes the ticket void.
uint64_t page_cache_ticket(page_cache *cache, const char *id);
void page_cache_put(page_cache *cache, const struct page_key *key, uint64_t ticket,
                    const buffer *text);
