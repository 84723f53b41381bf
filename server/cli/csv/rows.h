// A file's rows, split at one delimiter by libcsv. Empty rows are left out.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Further columns are ignored.
#define ROW_CELLS_MAX 256

// Valid until the next is read.
struct row {
    int64_t line;    // where it starts
    bool is_comment; // its cells are what follows the mark
    size_t count;    // up to the last that is not empty
    const char *cells[ROW_CELLS_MAX];
};

typedef struct rows rows;

// Reads from the start of the file.
rows *rows_new(FILE *file, char delimiter);
void rows_free(rows *rows);
// From now on a row may start with text such as "#1 Fan": only "# " starts a comment.
void rows_expect_text(rows *rows);
// NULL at the end, or with a problem.
const struct row *rows_next(rows *rows);
// Why the rest of the file cannot be read, with the line, or NULL.
const char *rows_problem(const rows *rows);

static inline const char *row_cell(const struct row *row, size_t column) {
    return column < row->count ? row->cells[column] : "";
}
