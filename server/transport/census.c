#include "census.h"

#include <errno.h>
#include <sodium.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "fanwire/log.h"

#define ROWS 2
#define COLUMNS 65536
#define TOTAL ((size_t)ROWS * COLUMNS)

struct tally {
    atomic_int counters[TOTAL + 1];
};

struct census {
    size_t workers;
    unsigned char secret[crypto_shorthash_KEYBYTES];
    struct tally tallies[];
};

struct places {
    size_t count;
    size_t items[ROWS];
};

static size_t size_for(size_t workers) {
    return sizeof(census) + workers * sizeof(struct tally);
}

census *census_new(size_t workers) {
    census *census =
        mmap(NULL, size_for(workers), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (census == MAP_FAILED) {
        log_fatal("cannot share connection counts among workers: %s", strerror(errno));
        return NULL;
    }
    census->workers = workers;
    randombytes_buf(census->secret, sizeof census->secret);
    return census;
}

void census_free(census *census) {
    if (census) {
        munmap(census, size_for(census->workers));
    }
}

void census_forget_worker(census *census, size_t worker) {
    for (size_t place = 0; place <= TOTAL; place++) {
        census->tallies[worker].counters[place] = 0;
    }
}

static struct places places_of(const census *census, const char *client) {
    if (!client) {
        return (struct places){1, {TOTAL}};
    }
    uint32_t hash[crypto_shorthash_BYTES / sizeof(uint32_t)];
    crypto_shorthash((unsigned char *)hash, (const unsigned char *)client, strlen(client),
                     census->secret);
    return (struct places){ROWS, {hash[0] % COLUMNS, COLUMNS + hash[1] % COLUMNS}};
}

static void add(struct tally *tally, const struct places *places, int change) {
    for (size_t i = 0; i < places->count; i++) {
        tally->counters[places->items[i]] += change;
    }
}

static int64_t sum(const census *census, size_t place) {
    int64_t total = 0;
    for (size_t worker = 0; worker < census->workers; worker++) {
        total += census->tallies[worker].counters[place];
    }
    return total;
}

bool census_enter(census *census, size_t worker, const char *client, int64_t cap) {
    if (cap == 0) {
        return true;
    }
    // Counting before looking keeps two workers from both taking the last place.
    struct places places = places_of(census, client);
    add(&census->tallies[worker], &places, 1);
    for (size_t i = 0; i < places.count; i++) {
        if (sum(census, places.items[i]) <= cap) {
            return true;
        }
    }
    add(&census->tallies[worker], &places, -1);
    return false;
}

void census_leave(census *census, size_t worker, const char *client, int64_t cap) {
    if (cap > 0) {
        struct places places = places_of(census, client);
        add(&census->tallies[worker], &places, -1);
    }
}
