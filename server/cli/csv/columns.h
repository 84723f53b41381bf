// Which column holds which field, going by names.
#pragma once

#include "fanwire/table.h"
#include "rows.h"

#define NO_COLUMN SIZE_MAX

struct columns {
    size_t of_field[TABLE_FIELDS_MAX];
    size_t found;                 // how many fields have a column
    const struct field *repeated; // one that two columns could be, or NULL
    size_t listed;                // how many columns --columns names or skips
};

static inline bool field_is_required(const struct field *field) {
    return field->type == FIELD_ID || field->type == FIELD_NAME;
}

static inline bool layout_starts_with_text(const struct layout *layout) {
    return layout->fields[0].type != FIELD_ID;
}

struct columns columns_none(void);
struct columns columns_from_header(const struct layout *layout, const struct row *header);
// From --columns. False after saying why in `message`.
bool columns_from_option(const struct layout *layout, const char *option, struct columns *columns,
                         buffer *message);
// A required field that has no column, or NULL.
const struct field *columns_missing(const struct layout *layout, const struct columns *columns);
// The field that a column holds, or NULL if it is not read.
const struct field *columns_field(const struct layout *layout, const struct columns *columns,
                                  size_t column);
// Whether the field's name is part of the cell, as in follower_email.
bool columns_mentions(const struct field *field, const char *cell);
// Whether a cell is a word that people put in headers, even one that gives no direction.
bool columns_is_header_word(const struct layout *layout, const char *cell);
// "follower,followed,time"
void columns_add_names(buffer *out, const struct layout *layout);
