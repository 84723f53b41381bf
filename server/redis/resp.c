#include "resp.h"

#define MAX_DIGITS 20
#define MAX_HEADER (MAX_DIGITS + 3)

// Writes backwards from `end`, and returns where the digits start.
static char *put_digits(char *end, uint64_t number) {
    do {
        *--end = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return end;
}

// Leaves room for `extra` more bytes. Every argument of every call comes through here.
static void add_header(buffer *out, char type, size_t number, size_t extra) {
    if (out->capacity - out->length <= MAX_HEADER + extra) {
        buffer_reserve(out, MAX_HEADER + extra);
    }
    char *start = out->data + out->length;
    char *end = start + 2;
    for (size_t rest = number; rest >= 10; rest /= 10) {
        end++;
    }
    *start = type;
    put_digits(end, number);
    *end++ = '\r';
    *end++ = '\n';
    out->length += (size_t)(end - start);
}

void resp_begin(buffer *out, size_t word_count) {
    add_header(out, '*', word_count, 0);
}

void resp_bytes(buffer *out, const void *bytes, size_t length) {
    add_header(out, '$', length, length + 2);
    buffer_add(out, bytes, length);
    buffer_add(out, "\r\n", 2);
}

void resp_text(buffer *out, const char *text) {
    resp_bytes(out, text, strlen(text));
}

void resp_int(buffer *out, int64_t number) {
    char digits[MAX_DIGITS];
    char *end = digits + sizeof digits;
    char *start = put_digits(end, number < 0 ? -(uint64_t)number : (uint64_t)number);
    if (number < 0) {
        *--start = '-';
    }
    resp_bytes(out, start, (size_t)(end - start));
}
