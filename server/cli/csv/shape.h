// Works out from a file's first rows how it is written, and refuses to guess.
#pragma once

#include "columns.h"

struct shape {
    char delimiter;
    int64_t header_line; // the data follows it; 0 if there is no header
    size_t width;        // of the first rows
    struct columns columns;
};

// `option` and `message` are as for table_open.
bool shape_find(FILE *file, const struct layout *layout, const char *option, struct shape *shape,
                buffer *message);
