#include "scratch.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fanwire/buffer.h"
#include "fanwire/log.h"

#define HASH_BYTES crypto_shorthash_siphashx24_BYTES
#define BUCKET_SLOTS 64
#define FIRST_LEVEL_BUCKETS 4096
#define LEVEL_GROWTH 8

// The file is a series of hash tables, each larger than the one before. A text lives in the first
// whose bucket had room, so nothing ever moves.
struct scratch_set {
    FILE *file;
    unsigned char secret[crypto_shorthash_siphashx24_KEYBYTES];
    buffer text;
};

FILE *scratch_open(void) {
    const char *folder = getenv("TMPDIR");
    char *path = text_format("%s/fanwire-XXXXXX", folder && *folder ? folder : P_tmpdir);
    int descriptor = mkstemp(path);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (file) {
        unlink(path);
    } else {
        log_fatal("cannot make the temporary file %s: %s; set TMPDIR", path, strerror(errno));
    }
    free(path);
    return file;
}

scratch_set *scratch_set_new(void) {
    FILE *file = scratch_open();
    if (!file) {
        return NULL;
    }
    scratch_set *set = memory_new(sizeof *set);
    set->file = file;
    randombytes_buf(set->secret, sizeof set->secret);
    return set;
}

void scratch_set_free(scratch_set *set) {
    if (set) {
        fclose(set->file);
        buffer_free(&set->text);
        free(set);
    }
}

static void require_io(bool succeeded) {
    if (!succeeded) {
        log_fatal("cannot use a temporary file: %s; set TMPDIR", strerror(errno));
        exit(EXIT_FAILURE);
    }
}

static bool find(scratch_set *set, const char *first, const char *second, bool adds) {
    set->text.length = 0;
    buffer_printf(&set->text, "%s %s", first, second);
    uint64_t hash[HASH_BYTES / sizeof(uint64_t)];
    crypto_shorthash_siphashx24((unsigned char *)hash, (unsigned char *)set->text.data,
                                set->text.length, set->secret);
    hash[1] |= 1; // zero marks a free slot

    uint64_t start = 0;
    for (uint64_t buckets = FIRST_LEVEL_BUCKETS;; start += buckets, buckets *= LEVEL_GROWTH) {
        uint64_t slots[BUCKET_SLOTS][COUNT_OF(hash)] = {0};
        off_t offset = (off_t)((start + hash[0] % buckets) * sizeof slots);
        require_io(pread(fileno(set->file), slots, sizeof slots, offset) >= 0);
        for (size_t i = 0; i < BUCKET_SLOTS; i++, offset += (off_t)sizeof hash) {
            if (memcmp(slots[i], hash, sizeof hash) == 0) {
                return true;
            }
            if (slots[i][1] == 0) {
                require_io(!adds ||
                           pwrite(fileno(set->file), hash, sizeof hash, offset) == sizeof hash);
                return false;
            }
        }
    }
}

bool scratch_set_add(scratch_set *set, const char *first, const char *second) {
    return !find(set, first, second, true);
}

bool scratch_set_has(scratch_set *set, const char *first, const char *second) {
    return find(set, first, second, false);
}
