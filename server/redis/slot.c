// Cluster's map from keys to slots, and back from slots to hash tags.
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "fanwire/redis.h"

// CRC-16/XMODEM, a byte at a time.
static unsigned slot_of_bytes(const char *bytes, size_t length) {
    unsigned crc = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned top = ((crc >> 8) ^ (unsigned char)bytes[i]) & 0xff;
        top ^= top >> 4;
        crc = ((crc << 8) ^ (top << 12) ^ (top << 5) ^ top) & 0xffff;
    }
    return crc % REDIS_SLOTS;
}

unsigned redis_slot_of(const char *key) {
    const char *open = strchr(key, '{');
    const char *close = open ? strchr(open, '}') : NULL;
    if (close && close > open + 1) {
        return slot_of_bytes(open + 1, (size_t)(close - open - 1));
    }
    return slot_of_bytes(key, strlen(key));
}

// A slot's tag is the smallest decimal number that falls in it. Stored keys hold these, so the rule
// can never change. Every slot has one of at most six digits.
const char *redis_slot_tag(unsigned slot) {
    static char tags[REDIS_SLOTS][8];
    static unsigned next_number;
    assert(slot < REDIS_SLOTS);
    while (tags[slot][0] == '\0') {
        char text[16];
        size_t length = (size_t)snprintf(text, sizeof text, "%u", next_number++);
        char *tag = tags[slot_of_bytes(text, length)];
        if (*tag == '\0') {
            memcpy(tag, text, length);
        }
    }
    return tags[slot];
}
