#include "fanwire/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fanwire/log.h"

static void *or_abort(void *block) {
    if (!block) {
        log_fatal("out of memory");
        abort();
    }
    return block;
}

void *memory_new(size_t size) {
    return or_abort(calloc(1, MAX_OF(size, 1)));
}

void *memory_resize(void *block, size_t size) {
    return or_abort(realloc(block, MAX_OF(size, 1)));
}

char *text_copy(const char *text) {
    return or_abort(strdup(text));
}

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_abort(length < 0 ? NULL : text);
}
