#include "fanwire/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "fanwire/clock.h"

#define MESSAGE_SIZE 900

static enum log_level threshold = LOG_LEVEL_INFO;

void log_set_level(enum log_level level) {
    threshold = level;
}

// One write for the whole line, so that workers do not interleave.
static void write_line(const char *head, const char *format, va_list arguments) {
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, arguments);
    char line[MESSAGE_SIZE * 4 + 100];
    int length = snprintf(line, sizeof line, "%s", head);
    for (const unsigned char *byte = (unsigned char *)message; *byte; byte++) {
        const char *form = *byte < ' ' || *byte == 0x7f ? "\\x%02x" : "%c";
        length += snprintf(line + length, sizeof line - (size_t)length, form, *byte);
    }
    line[length++] = '\n';
    fwrite(line, 1, (size_t)length, stderr);
}

void log_line(enum log_level level, const char *format, ...) {
    static const char *const names[] = {"error", "warn", "info", "debug"};
    if (level > threshold) {
        return;
    }
    int64_t now = clock_now_ms();
    time_t seconds = now / 1000;
    struct tm utc;
    char head[80];
    size_t length = strftime(head, sizeof head, "%FT%T", gmtime_r(&seconds, &utc));
    snprintf(head + length, sizeof head - length, ".%03dZ %s [%d] ", (int)(now % 1000),
             names[level], getpid());
    va_list arguments;
    va_start(arguments, format);
    write_line(head, format, arguments);
    va_end(arguments);
}

bool log_fatal(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line("fanwire: ", format, arguments);
    va_end(arguments);
    return false;
}
