#include "report.h"

#include <stdarg.h>
#include <stdlib.h>

#include "fanwire/log.h"

static long long row_count(const struct report *report) {
    int64_t rows = 0;
    for (size_t fate = 0; fate < FATE_COUNT; fate++) {
        rows += report->counts[fate];
    }
    return rows;
}

void report_row(struct report *report, enum fate fate) {
    report->counts[fate]++;
    long long rows = row_count(report);
    if (report->expected > 0) {
        progress_show(&report->progress, "%lld of %lld rows (%lld%%)", rows,
                      (long long)report->expected, rows * 100 / report->expected);
    } else {
        progress_show(&report->progress, "%lld rows", rows);
    }
}

void report_reject(struct report *report, struct origin origin, const char *format, ...) {
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    if (origin.key) {
        progress_print(&report->progress, stderr, "%s: %s", origin.key, reason);
    } else {
        progress_print(&report->progress, stderr, "line %lld: %s", (long long)origin.line, reason);
    }
    report_row(report, FATE_REJECTED);
}

int report_finish(struct report *report, bool is_complete) {
    const int64_t *counts = report->counts;
    long long rows = row_count(report);
    progress_clear(&report->progress);
    printf("%s%lld %s: %lld imported, ",
           report->options->dry_run ? "dry run, nothing changed. " : "", rows,
           rows == 1 ? "row" : "rows", (long long)counts[FATE_IMPORTED]);
    if (counts[FATE_UPDATED] > 0) {
        printf("%lld updated, ", (long long)counts[FATE_UPDATED]);
    }
    printf("%lld already there, %lld rejected", (long long)counts[FATE_PRESENT],
           (long long)counts[FATE_REJECTED]);
    if (report->new_users > 0) {
        printf("; %lld new %s", (long long)report->new_users,
               report->new_users == 1 ? "user" : "users");
    }
    putchar('\n');
    fflush(stdout);
    if (!is_complete) {
        log_fatal("the import stopped early; it is safe to run it again");
        return EXIT_FAILURE;
    }
    return rows > 0 && counts[FATE_REJECTED] == rows ? EXIT_FAILURE : EXIT_SUCCESS;
}
