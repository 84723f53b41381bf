// A cursor is "ORDER SCORE MEMBER" after a checksum of that and of the list, in base64url. It needs
// no secret: any place in a list that the caller may read is a fair place to start.
#include <errno.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>

#include "fanwire/list.h"

#define CHECKSUM_SIZE 6
#define ENCODING sodium_base64_VARIANT_URLSAFE_NO_PADDING

static void checksum(unsigned char *sum, const char *scope, const char *place, size_t length) {
    unsigned char key[crypto_shorthash_KEYBYTES] = {0};
    unsigned char hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, (const unsigned char *)scope, strlen(scope), key);
    memcpy(key, hash, sizeof hash);
    crypto_shorthash(hash, (const unsigned char *)place, length, key);
    memcpy(sum, hash, CHECKSUM_SIZE);
}

void cursor_write(buffer *out, const list_query *place) {
    buffer raw = {0};
    buffer_printf(&raw, "%*s%c%" PRId64 " %s", CHECKSUM_SIZE, "",
                  place->is_oldest_first ? 'o' : 'n', place->after_score, place->after_member);
    checksum((unsigned char *)raw.data, place->scope, raw.data + CHECKSUM_SIZE,
             raw.length - CHECKSUM_SIZE);
    size_t size = sodium_base64_encoded_len(raw.length, ENCODING);
    buffer_reserve(out, size);
    sodium_bin2base64(out->data + out->length, size, (unsigned char *)raw.data, raw.length,
                      ENCODING);
    out->length += size - 1;
    buffer_free(&raw);
}

bool cursor_read(const char *text, list_query *query, arena *arena) {
    char raw[CHECKSUM_SIZE + LIST_MEMBER_MAX + 32];
    size_t length = 0;
    if (sodium_base642bin((unsigned char *)raw, sizeof raw - 1, text, strlen(text), NULL, &length,
                          NULL, ENCODING) != 0 ||
        length <= CHECKSUM_SIZE) {
        return false;
    }
    raw[length] = '\0';
    const char *place = raw + CHECKSUM_SIZE;
    unsigned char expected[CHECKSUM_SIZE];
    checksum(expected, query->scope, place, length - CHECKSUM_SIZE);
    if (memcmp(expected, raw, CHECKSUM_SIZE) != 0 || (place[0] != 'o' && place[0] != 'n')) {
        return false;
    }
    char *end = NULL;
    errno = 0;
    query->after_score = strtoll(place + 1, &end, 10);
    if (errno || *end != ' ' || !end[1]) {
        return false;
    }
    query->is_oldest_first = place[0] == 'o';
    query->after_member = arena_text(arena, end + 1);
    return true;
}
