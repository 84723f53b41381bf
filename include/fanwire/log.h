// One line on standard error for each event. Control characters are escaped, so users' text cannot
// forge a line. Never pass a token or a password.
#pragma once

#include <stdbool.h>

#include "fanwire/memory.h"

enum log_level { LOG_LEVEL_ERROR, LOG_LEVEL_WARN, LOG_LEVEL_INFO, LOG_LEVEL_DEBUG };

void log_set_level(enum log_level level);
void log_line(enum log_level level, const char *format, ...) PRINTF_LIKE(2);
// "fanwire: ..." with no time: why a command cannot go on. Returns false, for `return log_fatal()`.
bool log_fatal(const char *format, ...) PRINTF_LIKE(1);

#define log_error(...) log_line(LOG_LEVEL_ERROR, __VA_ARGS__)
#define log_warn(...) log_line(LOG_LEVEL_WARN, __VA_ARGS__)
#define log_info(...) log_line(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_debug(...) log_line(LOG_LEVEL_DEBUG, __VA_ARGS__)
