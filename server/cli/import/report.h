// What became of each row of an import.
#pragma once

#include "../bulk/progress.h"
#include "fanwire/options.h"

enum fate { FATE_IMPORTED, FATE_UPDATED, FATE_PRESENT, FATE_REJECTED, FATE_COUNT };

// Where a row came from: a line of the file, or else a key of the other Redis.
struct origin {
    int64_t line;
    const char *key;
};

// Set `options`, and `expected` if it is known.
struct report {
    const options *options;
    int64_t expected;
    int64_t counts[FATE_COUNT];
    int64_t new_users; // made because an edge names them
    progress progress;
};

void report_row(struct report *report, enum fate fate);
// Prints the reason on standard error at once.
void report_reject(struct report *report, struct origin origin, const char *format, ...)
    PRINTF_LIKE(3);
// Prints the summary, and returns the exit code.
int report_finish(struct report *report, bool is_complete);
