// Temporary files under TMPDIR, for what would make memory grow with the input. They have no name,
// and vanish with the process.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// NULL after log_fatal.
FILE *scratch_open(void);

// A set of texts, kept as 128-bit hashes in such a file.
typedef struct scratch_set scratch_set;

// NULL after log_fatal.
scratch_set *scratch_set_new(void);
void scratch_set_free(scratch_set *set);
// Returns whether "FIRST SECOND" is new. A full disk ends the process, as a lack of memory does.
bool scratch_set_add(scratch_set *set, const char *first, const char *second);
bool scratch_set_has(scratch_set *set, const char *first, const char *second);
