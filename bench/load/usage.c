#include "usage.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "dialect.h"

static int64_t add_up(const char *pids, int64_t (*measure)(pid_t pid)) {
    int64_t total = 0;
    for (char *end; *pids; pids = *end ? end + 1 : end) {
        total += measure((pid_t)strtol(pids, &end, 10));
    }
    return total;
}

static int64_t cpu_us(pid_t pid) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0) {
        errx(1, "process %d has gone", pid);
    }
    return used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

static int64_t memory_kib(pid_t pid) {
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/smaps_rollup", pid);
    FILE *file = fopen(line, "r");
    const char *value = NULL;
    while (file && !value && fgets(line, sizeof line, file)) {
        value = text_after(line, "Anonymous:");
    }
    if (!value) {
        errx(1, "cannot read the memory of process %d", pid);
    }
    fclose(file);
    return strtoll(value, NULL, 10);
}

int64_t usage_cpu_us(const char *pids) {
    return add_up(pids, cpu_us);
}

int64_t usage_memory_kib(const char *pids) {
    return add_up(pids, memory_kib);
}
