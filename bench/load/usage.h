// What other processes have used so far. `pids` is a list with commas.
#pragma once

#include <stdint.h>

// User and system time of all their threads. The pid 0 is this process.
int64_t usage_cpu_us(const char *pids);
// Resident memory that no file backs, so without the code of libraries.
int64_t usage_memory_kib(const char *pids);
