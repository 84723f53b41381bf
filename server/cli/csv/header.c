#include "header.h"

#include <strings.h>

#include "words.h"

static const struct row *row_of(const struct candidate *candidate) {
    return candidate->sample->rows[candidate->index];
}

static enum look look_below(const struct candidate *candidate, size_t column) {
    return sample_look(candidate->sample, candidate->index + 1, column);
}

static bool has_number(const struct row *row) {
    for (size_t column = 0; column < row->count; column++) {
        enum look look = cell_look(row->cells[column]);
        if (look == LOOK_TIME || look == LOOK_NUMBER) {
            return true;
        }
    }
    return false;
}

// A sentence such as "from Ada to Bob" is no header.
static bool is_prose(const struct candidate *candidate) {
    const struct sample *sample = candidate->sample;
    const struct row *row = row_of(candidate);
    if (sample->count == 1) {
        return false;
    }
    if (row->is_comment) {
        return candidate->index > 0 || row->count != sample_width(sample, 1);
    }
    return sample->delimiter == ' ' && row->count > sample_width(sample, candidate->index + 1);
}

// "user" may be a role and "nick" a username. So with --columns, such a word counts only where an
// id or a title should be, or as one of two in the columns that are read.
static bool has_header_words(const struct candidate *candidate) {
    const struct layout *layout = candidate->layout;
    const struct row *row = row_of(candidate);
    size_t in_optional_fields = 0;
    for (size_t column = 0; column < row->count; column++) {
        const char *cell = row->cells[column];
        if (!columns_is_header_word(layout, cell)) {
            continue;
        }
        if (!candidate->given || words_end_in(cell, "id")) {
            return true;
        }
        const struct field *field = columns_field(layout, candidate->given, column);
        if (field && (field_is_required(field) || ++in_optional_fields == 2)) {
            return true;
        }
    }
    return false;
}

bool header_is_named(const struct candidate *candidate, const struct columns *named) {
    const struct row *row = row_of(candidate);
    if (is_prose(candidate) || (named->found == 1 && has_number(row))) {
        return false;
    }
    return !candidate->given || has_header_words(candidate) ||
           (candidate->layout->is_pairs && !has_number(row));
}

bool header_has_sides(const struct candidate *candidate) {
    const struct field *sides = candidate->layout->fields;
    const struct row *row = row_of(candidate);
    bool is_seen[2] = {false, false};
    for (size_t column = 0; candidate->layout->is_pairs && column < row->count; column++) {
        bool first = columns_mentions(&sides[0], row->cells[column]);
        bool second = columns_mentions(&sides[1], row->cells[column]);
        if (first != second) {
            is_seen[second] = true;
        }
    }
    return is_seen[0] && is_seen[1] && !has_number(row) && !is_prose(candidate);
}

// "user1,user2" or "node_a,node_b", unless the ids below are spelled like that too.
static bool is_numbered_header(const struct sample *sample, size_t index) {
    static const char *const stems[] = {"user", "id", "node", "col", "field", "person", "account"};
    const struct row *row = sample->rows[index];
    for (size_t i = 0; i < COUNT_OF(stems) && index + 1 < sample->count; i++) {
        size_t length = strlen(stems[i]);
        bool is_header = strncasecmp(row_cell(row, 0), stems[i], length) == 0 &&
                         strncasecmp(row_cell(row, 1), stems[i], length) == 0 &&
                         strchr("1aA", row->cells[0][strlen(row->cells[0]) - 1]) &&
                         strchr("2bB", row->cells[1][strlen(row->cells[1]) - 1]);
        for (size_t at = index + 1; is_header && at < sample->count; at++) {
            is_header = strncasecmp(row_cell(sample->rows[at], 0), stems[i], length) != 0 &&
                        strncasecmp(row_cell(sample->rows[at], 1), stems[i], length) != 0;
        }
        if (is_header) {
            return true;
        }
    }
    return false;
}

// A header has no numbers, and either words that headers use, or words above numbers.
bool header_is_likely(const struct candidate *candidate) {
    const struct row *row = row_of(candidate);
    bool has_sign =
        is_numbered_header(candidate->sample, candidate->index) || has_header_words(candidate);
    size_t words_above_numbers = 0;
    for (size_t column = 0; column < row->count; column++) {
        if (cell_look(row->cells[column]) != LOOK_EMPTY) {
            enum look below = look_below(candidate, column);
            has_sign = has_sign || below == LOOK_TIME;
            words_above_numbers += below == LOOK_NUMBER;
        }
    }
    return !has_number(row) && (has_sign || words_above_numbers >= MIN_OF(row->count, 2));
}

static bool has_ids_like_those_below(const struct candidate *candidate, const struct row *row,
                                     const struct columns *columns) {
    for (size_t i = 0; candidate->layout->fields[i].type == FIELD_ID; i++) {
        size_t column = columns->of_field[i] == NO_COLUMN ? i : columns->of_field[i];
        enum look below = look_below(candidate, column);
        if (cell_look(row_cell(row, column)) != (below == LOOK_EMPTY ? LOOK_WORD : below)) {
            return false;
        }
    }
    return true;
}

bool header_follows_data(const struct candidate *candidate) {
    const struct row *header = row_of(candidate);
    struct columns named = columns_from_header(candidate->layout, header);
    // Any text could be a book's title, so there only a header with one known name is in doubt.
    if (layout_starts_with_text(candidate->layout) && (named.found > 1 || header->count == 1)) {
        return false;
    }
    for (size_t i = 0; i < candidate->index; i++) {
        const struct row *row = candidate->sample->rows[i];
        if (!row->is_comment && row->count >= header->count &&
            has_ids_like_those_below(candidate, row,
                                     candidate->given ? candidate->given : &named)) {
            return true;
        }
    }
    return false;
}
