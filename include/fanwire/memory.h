// Allocation that cannot fail: running out of memory ends the process, and its supervisor
// replaces it.
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// Starts to bring a line into the processor's cache, without waiting for it. Takes any address.
static inline void memory_prefetch_line(const void *address) {
    __builtin_prefetch(address);
    // Or else GCC finds that a function of prefetches has no effect, and drops its calls.
    __asm__ volatile("");
}

// The same for a block. Takes NULL.
static inline void memory_prefetch(const void *block, size_t size) {
    for (size_t offset = 0; block && offset < size + 63; offset += 64) {
        memory_prefetch_line((const char *)block + offset);
    }
}

// Zeroed.
void *memory_new(size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t size) __attribute__((returns_nonnull));
char *text_copy(const char *text) __attribute__((returns_nonnull));
char *text_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
