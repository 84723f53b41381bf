#include "shape.h"

#include "fanwire/id.h"
#include "header.h"

// The first wins a tie.
#define DELIMITERS ",\t; "
#define DELIMITER_COUNT (sizeof DELIMITERS - 1)
#define TITLE_ROWS_MAX 12
#define NO_ROW SIZE_MAX

struct search {
    const struct layout *layout;
    const struct columns *given; // by --columns, or NULL
    FILE *file;
    struct sample samples[DELIMITER_COUNT];
    const struct sample *sample; // the one with the right delimiter
    size_t header;               // its row, or NO_ROW
    struct columns columns;
    bool has_unread_columns; // in a file without a header
    buffer *message;
};

static void read_samples(struct search *search, bool expects_text) {
    for (size_t i = 0; i < DELIMITER_COUNT; i++) {
        sample_free(&search->samples[i]);
        sample_read(&search->samples[i], search->file, DELIMITERS[i], expects_text);
    }
}

static struct candidate candidate_at(const struct search *search, const struct sample *sample,
                                     size_t index) {
    return (struct candidate){search->layout, search->given, sample, index};
}

// Finds the row that names every required field and most of the others, under any delimiter.
static void find_named_header(struct search *search) {
    for (size_t i = 0; i < TITLE_ROWS_MAX; i++) {
        for (const struct sample *sample = search->samples;
             sample < search->samples + DELIMITER_COUNT; sample++) {
            if (i >= sample->count) {
                continue;
            }
            struct columns columns = columns_from_header(search->layout, sample->rows[i]);
            struct candidate candidate = candidate_at(search, sample, i);
            if (columns.found > search->columns.found &&
                !columns_missing(search->layout, &columns) &&
                header_is_named(&candidate, &columns)) {
                search->sample = sample;
                search->header = i;
                search->columns = columns;
            }
        }
    }
}

// An id may hold a comma, but a split that leaves none in the ids is more likely right.
static size_t split_score(const struct search *search, const struct row *row) {
    size_t score = row->count > 1;
    for (size_t i = 0; i < search->layout->count; i++) {
        const char *cell = row_cell(row, search->columns.of_field[i]);
        bool is_id = search->layout->fields[i].type == FIELD_ID;
        if (is_id ? id_is_valid(cell) : *cell && !search->layout->is_pairs) {
            score += strpbrk(cell, ",;\t") ? 1 : 2;
        }
    }
    return score;
}

static void choose_delimiter(struct search *search) {
    size_t best = 0;
    search->sample = &search->samples[0];
    for (size_t i = 0; i < DELIMITER_COUNT; i++) {
        const struct sample *sample = &search->samples[i];
        size_t score = 0;
        for (size_t at = 0; at < sample->count; at++) {
            score += sample->rows[at]->is_comment ? 0 : split_score(search, sample->rows[at]);
        }
        // Spaces split names and titles, so only ids and times may stand between them.
        if (score > best && (sample->delimiter != ' ' || search->layout->is_pairs)) {
            best = score;
            search->sample = sample;
        }
    }
}

// A header whose names mean nothing to us can only be the first row that is as wide as the data.
static void find_other_header(struct search *search) {
    const struct sample *sample = search->sample;
    bool is_first = true;
    for (size_t i = 0; i < MIN_OF(sample->count, TITLE_ROWS_MAX); i++) {
        struct candidate candidate = candidate_at(search, sample, i);
        if (header_has_sides(&candidate)) {
            search->header = i;
            return;
        }
        if (is_first && !sample->rows[i]->is_comment && sample->rows[i]->count > 1) {
            search->header = header_is_likely(&candidate) ? i : NO_ROW;
            is_first = false;
        }
    }
}

static bool require_only_titles_above(const struct search *search) {
    struct candidate candidate = candidate_at(search, search->sample, search->header);
    if (!header_follows_data(&candidate)) {
        return true;
    }
    buffer_printf(search->message,
                  "line %lld may be the header or a row; start the file with its header",
                  (long long)search->sample->rows[search->header]->line);
    return false;
}

static bool ask_for_columns(const struct search *search) {
    const struct field *fields = search->layout->fields;
    buffer_printf(search->message,
                  ". Say what each column is, in order, with - for one to skip, as in --columns "
                  "%s,%s,-,%s; or add a header with names from ",
                  fields[0].name, fields[1].name, fields[2].name);
    columns_add_names(search->message, search->layout);
    return false;
}

// A second import changes no time, so times that are dropped now would be lost for good.
static bool require_no_stray_time(const struct search *search) {
    const struct row *header = search->sample->rows[search->header];
    if (!search->layout->is_pairs || search->columns.of_field[2] != NO_COLUMN) {
        return true;
    }
    for (size_t column = 0; column < sample_width(search->sample, search->header); column++) {
        if (!columns_field(search->layout, &search->columns, column) &&
            !columns_is_header_word(search->layout, row_cell(header, column)) &&
            sample_look(search->sample, search->header + 1, column) == LOOK_TIME) {
            buffer_printf(search->message,
                          "the columns are ambiguous: column %zu (\"%.40s\") may be the time",
                          column + 1, row_cell(header, column));
            return ask_for_columns(search);
        }
    }
    return true;
}

static bool place_by_header(struct search *search) {
    const struct row *row = search->sample->rows[search->header];
    search->columns = columns_from_header(search->layout, row);
    const struct field *missing = columns_missing(search->layout, &search->columns);
    if (missing) {
        buffer_printf(search->message,
                      "the columns are ambiguous: line %lld looks like a header (\"%.40s\", "
                      "\"%.40s\"), but does not say which column is the %s",
                      (long long)row->line, row_cell(row, 0), row_cell(row, 1), missing->name);
    } else if (search->columns.repeated) {
        buffer_printf(search->message,
                      "the columns are ambiguous: on line %lld, more than one could be the %s",
                      (long long)row->line, search->columns.repeated->name);
    } else {
        return require_no_stray_time(search);
    }
    return ask_for_columns(search);
}

// Without a header the ids come first, if no other column could be an id and only one the time.
static bool place_by_position(struct search *search) {
    enum look ids = MAX_OF(sample_look(search->sample, 0, 0), sample_look(search->sample, 0, 1));
    bool has_early_time = sample_look(search->sample, 0, 0) == LOOK_TIME ||
                          sample_look(search->sample, 0, 1) == LOOK_TIME;
    for (size_t column = 2; column < sample_width(search->sample, 0); column++) {
        enum look look = sample_look(search->sample, 0, column);
        if (look == LOOK_TIME && !has_early_time && search->columns.of_field[2] == NO_COLUMN) {
            search->columns.of_field[2] = column;
        } else if (look != LOOK_EMPTY && (look <= MAX_OF(ids, LOOK_NUMBER) || has_early_time)) {
            buffer_printf(search->message,
                          "the columns are ambiguous: there is no header, and column %zu could be "
                          "an id, a time or neither",
                          column + 1);
            return ask_for_columns(search);
        } else if (look != LOOK_EMPTY) {
            search->has_unread_columns = true;
        }
    }
    return true;
}

static bool settle_columns(struct search *search) {
    read_samples(search, false);
    find_named_header(search);
    if (search->given) {
        search->columns = *search->given;
    } else {
        search->columns.of_field[0] = 0;
        search->columns.of_field[1] = 1;
    }
    if (search->header == NO_ROW) {
        if (layout_starts_with_text(search->layout)) {
            read_samples(search, true);
        }
        choose_delimiter(search);
        find_other_header(search);
    }
    if (search->header != NO_ROW && !require_only_titles_above(search)) {
        return false;
    }
    if (search->given || search->sample->count == 0) {
        return true;
    }
    if (search->header != NO_ROW) {
        return place_by_header(search);
    }
    if (search->layout->is_pairs) {
        return place_by_position(search);
    }
    buffer_printf(search->message, "there is no header with a column for the %s",
                  search->layout->fields[0].name);
    return ask_for_columns(search);
}

static void note_what_is_skipped(const struct search *search) {
    const struct row *header = search->sample->rows[search->header];
    for (size_t i = 0; i < search->header; i++) {
        if (!search->sample->rows[i]->is_comment) {
            buffer_printf(search->message, "line %lld is above the header, and is skipped\n",
                          (long long)search->sample->rows[i]->line);
        }
    }
    struct columns named = columns_from_header(search->layout, header);
    if (columns_missing(search->layout, &named)) {
        buffer_printf(search->message, "line %lld is taken as a header\n", (long long)header->line);
        return;
    }
    size_t unused = 0;
    for (size_t column = 0; column < header->count; column++) {
        const char *name = header->cells[column];
        if (*name && !columns_field(search->layout, &search->columns, column)) {
            buffer_printf(search->message, "%s%.*s",
                          unused++ ? ", " : "columns not read: ", (int)strcspn(name, "\r\n"), name);
        }
    }
    buffer_add_text(search->message, unused ? "\n" : "");
}

bool shape_find(FILE *file, const struct layout *layout, const char *option, struct shape *shape,
                buffer *message) {
    struct columns given;
    if (option && !columns_from_option(layout, option, &given, message)) {
        return false;
    }
    struct search search = {.layout = layout,
                            .given = option ? &given : NULL,
                            .file = file,
                            .header = NO_ROW,
                            .columns = columns_none(),
                            .message = message};
    bool is_found = settle_columns(&search);
    *shape = (struct shape){.delimiter = search.sample->delimiter,
                            .width = sample_width(search.sample, 0),
                            .columns = search.columns};
    if (is_found && search.header != NO_ROW) {
        shape->header_line = search.sample->rows[search.header]->line;
        note_what_is_skipped(&search);
    } else if (is_found && search.has_unread_columns) {
        buffer_add_text(message, "columns that hold neither ids nor times are not read\n");
    }
    for (size_t i = 0; i < DELIMITER_COUNT; i++) {
        sample_free(&search.samples[i]);
    }
    return is_found;
}
