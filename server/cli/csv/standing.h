// Columns that are not read, but may say that a row does not count: status, approved, deleted_at.
#pragma once

#include "columns.h"

// A zeroed one watches nothing.
struct standing {
    const struct layout *layout;
    const struct row *header;
    size_t count;
    struct watched_column {
        size_t column;
        enum { SAYS_STATE, SAYS_VALID, SAYS_VOID, SAYS_ANYTHING } says;
        bool is_skipped; // with - in --columns
        bool is_noted;
    } watched[ROW_CELLS_MAX];
};

// `header` has no cells if the file has none, and must outlive the standing.
void standing_watch(struct standing *standing, const struct layout *layout,
                    const struct columns *columns, const struct row *header);
// False if the row may not count, with the cause and the fix as `message`. For a column that was
// skipped on purpose, it only adds a line, once.
bool standing_check(struct standing *standing, const struct row *row, buffer *message);
