// A growing run of bytes. A zeroed buffer is empty and ready.
#pragma once

#include <jansson.h>
#include <stdint.h>
#include <string.h>

#include "fanwire/memory.h"

typedef struct buffer {
    char *data;
    size_t length;
    size_t capacity;
} buffer;

// Makes room for `extra` more bytes and a NUL.
void buffer_reserve(buffer *out, size_t extra);

static inline void buffer_add(buffer *out, const void *bytes, size_t length) {
    if (out->capacity - out->length <= length) {
        buffer_reserve(out, length);
    }
    if (length > 0) {
        memcpy(out->data + out->length, bytes, length);
        out->length += length;
    }
}

static inline void buffer_add_text(buffer *out, const char *text) {
    buffer_add(out, text, strlen(text));
}

void buffer_add_int(buffer *out, int64_t number);
void buffer_printf(buffer *out, const char *format, ...) PRINTF_LIKE(2);
// Compact, with keys in the order of insertion.
void buffer_add_json(buffer *out, const json_t *value);
// The same, with more of jansson's flags.
void buffer_add_json_with(buffer *out, const json_t *value, size_t flags);
// A quoted JSON string, or null for NULL and for invalid UTF-8.
void buffer_add_json_text(buffer *out, const char *text);
// The content with a NUL after it; valid until the buffer next changes.
char *buffer_text(buffer *out);
// Leaves the buffer empty and ready.
void buffer_free(buffer *out);
