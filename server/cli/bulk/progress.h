// One line on standard error that is rewritten as work goes on; nothing unless that is a terminal.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "fanwire/memory.h"

// A zeroed progress is ready.
typedef struct progress {
    int64_t next_ms;
    bool is_shown;
} progress;

// Cheap to call often: it draws a few times a second.
void progress_show(progress *progress, const char *format, ...) PRINTF_LIKE(2);
// Before anything else is printed.
void progress_clear(progress *progress);
// Prints one line in place of the progress. Control characters become spaces, so that text from a
// file or the store can neither forge a line nor drive the terminal.
void progress_print(progress *progress, FILE *out, const char *format, ...) PRINTF_LIKE(3);
