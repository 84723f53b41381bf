// CSV as people save it, read as records with known fields. Opening reads the whole file once, so
// whatever is ambiguous or broken is known before the first record is used.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "fanwire/buffer.h"

#define TABLE_FIELDS_MAX 12

enum field_type {
    FIELD_TEXT,
    FIELD_ID,   // required; its header may end in "id", "user_id" and the like
    FIELD_NAME, // required text
    FIELD_TIME, // at most one
};

struct field {
    const char *name;
    enum field_type type;
    // Headers that mean this field, in lower case without punctuation, best first.
    const char *spellings;
    // Those that may also mean something else, as "source" does. Or NULL.
    const char *vague_spellings;
};

struct layout {
    const struct field *fields;
    size_t count;
    // The first three fields are two ids and a time, and a file may do without a header.
    bool is_pairs;
};

// Valid until the next is read.
struct record {
    int64_t line;
    const char *problem;                 // why the row cannot be used, or NULL
    const char *cells[TABLE_FIELDS_MAX]; // by field; NULL where the file has no such column
    int64_t time;                        // 0 if absent
};

typedef struct table table;

// `file` must be seekable, and stays the caller's. `columns` is the value of --columns, or NULL.
// Returns NULL after putting the cause and the fix into `message`. With success, `message` has a
// line for anything left out that the user may have expected to be read.
table *table_open(FILE *file, const struct layout *layout, const char *columns, buffer *message);
void table_free(table *table);
int64_t table_record_count(const table *table);
// NULL at the end.
const struct record *table_next(table *table);
