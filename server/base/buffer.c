#include "fanwire/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRST_CAPACITY 240

void buffer_reserve(buffer *out, size_t extra) {
    size_t needed = out->length + extra + 1;
    if (needed > out->capacity) {
        out->capacity = MAX_OF(needed, MAX_OF(out->capacity * 2, FIRST_CAPACITY));
        out->data = memory_resize(out->data, out->capacity);
    }
}

// Every time and count in an answer comes through here, and printf takes five times as long.
void buffer_add_int(buffer *out, int64_t number) {
    char digits[20];
    char *end = digits + sizeof digits;
    char *start = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (number < 0) {
        *--start = '-';
    }
    buffer_add(out, start, (size_t)(end - start));
}

void buffer_printf(buffer *out, const char *format, ...) {
    size_t length = 0;
    do {
        buffer_reserve(out, length);
        va_list arguments;
        va_start(arguments, format);
        length = (size_t)vsnprintf(out->data + out->length, out->capacity - out->length, format,
                                   arguments);
        va_end(arguments);
    } while (length >= out->capacity - out->length);
    out->length += length;
}

static int add_piece(const char *bytes, size_t length, void *out) {
    buffer_add(out, bytes, length);
    return 0;
}

void buffer_add_json_with(buffer *out, const json_t *value, size_t flags) {
    json_dump_callback(value ? value : json_null(), add_piece, out,
                       JSON_COMPACT | JSON_ENCODE_ANY | flags);
}

void buffer_add_json(buffer *out, const json_t *value) {
    buffer_add_json_with(out, value, 0);
}

void buffer_add_json_text(buffer *out, const char *text) {
    json_t *value = json_string(text);
    buffer_add_json(out, value);
    json_decref(value);
}

char *buffer_text(buffer *out) {
    buffer_reserve(out, 0);
    out->data[out->length] = '\0';
    return out->data;
}

void buffer_free(buffer *out) {
    free(out->data);
    *out = (buffer){0};
}
