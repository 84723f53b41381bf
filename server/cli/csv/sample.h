// The first rows of a file, split at one delimiter, and what their columns look like.
#pragma once

#include "fanwire/arena.h"
#include "rows.h"

#define SAMPLE_ROWS 200

struct sample {
    char delimiter;
    struct row *rows[SAMPLE_ROWS]; // of several comments in a row, only the last
    size_t count;
    arena arena;
};

// From narrow to wide: a column has the widest look of its cells.
enum look {
    LOOK_EMPTY,
    LOOK_TIME, // a date, or an epoch number in recent years
    LOOK_NUMBER,
    LOOK_WORD, // could be an id
    LOOK_TEXT,
};

// For `expects_text`, see rows_expect_text.
void sample_read(struct sample *sample, FILE *file, char delimiter, bool expects_text);
void sample_free(struct sample *sample);

enum look cell_look(const char *cell);
// Of the rows from `first` on. A few odd cells, such as a total, do not count.
enum look sample_look(const struct sample *sample, size_t first, size_t column);
// The most columns that a row from `first` on has.
size_t sample_width(const struct sample *sample, size_t first);
