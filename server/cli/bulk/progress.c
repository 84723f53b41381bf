#include "progress.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "fanwire/clock.h"

#define REDRAW_MS 200
#define ERASE_LINE "\r\033[K"

void progress_show(progress *progress, const char *format, ...) {
    int64_t now = clock_steady_ms();
    if (now < progress->next_ms) {
        return;
    }
    progress->next_ms = now + REDRAW_MS;
    progress->is_shown = isatty(STDERR_FILENO);
    if (progress->is_shown) {
        va_list arguments;
        va_start(arguments, format);
        fputs(ERASE_LINE, stderr);
        vfprintf(stderr, format, arguments);
        va_end(arguments);
    }
}

void progress_clear(progress *progress) {
    if (progress->is_shown) {
        fputs(ERASE_LINE, stderr);
        progress->is_shown = false;
    }
}

void progress_print(progress *progress, FILE *out, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *at = line; *at; at++) {
        *at = iscntrl((unsigned char)*at) ? ' ' : *at;
    }
    progress_clear(progress);
    fprintf(out, "%s\n", line);
}
