#include "fanwire/table.h"

#include <stdlib.h>

#include "fanwire/arena.h"
#include "fanwire/cell.h"
#include "shape.h"
#include "standing.h"

#define WRITE_ISO "write times as 2024-02-01T09:30:00Z, or as epoch seconds with every digit"

struct table {
    FILE *file;
    const struct layout *layout;
    struct shape shape;
    size_t time_column;
    enum date_order date_order;
    int64_t record_count;
    size_t width;           // of the latest row
    int64_t commented_line; // the first comment that may be a row that starts with #

    arena header_space;
    struct row header;
    struct standing standing;
    rows *rows;
    struct record record;
    buffer problem;
};

// What the dates of a file say about the order of day and month.
struct order_evidence {
    char *first_open; // a message about the first date that depends on it
    bool is_proven[DATE_MONTH_FIRST + 1];
};

static bool require_text(FILE *file, buffer *message) {
    static const struct {
        const char *magic, *advice;
    } formats[] = {
        {"\x1F\x8B", "compressed with gzip; pipe it in with zcat, and give - as the file"},
        {"\x28\xB5\x2F\xFD",
         "compressed with zstd; pipe it in with zstdcat, and give - as the file"},
        {"\xFD\x37zXZ", "compressed with xz; pipe it in with xzcat, and give - as the file"},
        {"PK\x03\x04", "a zip archive or a workbook; unpack it, or save it as CSV"},
        {"\xFF\xFE", "UTF-16; save it as CSV UTF-8, or convert it with iconv -f UTF-16 -t UTF-8"},
        {"\xFE\xFF", "UTF-16; save it as CSV UTF-8, or convert it with iconv -f UTF-16 -t UTF-8"},
        {"{\"", "JSON; convert it to CSV"},
        {"[{", "JSON; convert it to CSV"},
    };
    char start[256] = {0};
    rewind(file);
    size_t length = fread(start, 1, sizeof start - 1, file);
    if (length == 0) {
        buffer_add_text(message, "it is empty, without even a header");
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strncmp(start, formats[i].magic, strlen(formats[i].magic)) == 0) {
            buffer_printf(message, "this is not CSV text: it is %s", formats[i].advice);
            return false;
        }
    }
    // Any other control character may be part of a name.
    if (strlen(start) < length) {
        buffer_add_text(message,
                        "this is not CSV text: it holds binary data; save it as CSV UTF-8");
        return false;
    }
    return true;
}

static void keep_header(table *table, const struct row *row) {
    arena_free(&table->header_space);
    table->header.count = row->count;
    for (size_t i = 0; i < row->count; i++) {
        table->header.cells[i] = arena_text(&table->header_space, row->cells[i]);
    }
}

// Files that were joined together have their header more than once.
static bool repeats_header(const table *table, const struct row *row) {
    bool is_same = row->count == table->header.count;
    for (size_t i = 0; is_same && i < row->count; i++) {
        is_same = strcmp(row->cells[i], table->header.cells[i]) == 0;
    }
    return is_same;
}

static void start_data(table *table, size_t width) {
    table->width = width;
    if (layout_starts_with_text(table->layout)) {
        rows_expect_text(table->rows);
    }
    standing_watch(&table->standing, table->layout, &table->shape.columns, &table->header);
}

static const struct row *next_data_row(table *table) {
    for (const struct row *row; (row = rows_next(table->rows));) {
        if (row->line == table->shape.header_line) {
            keep_header(table, row);
            start_data(table, row->count);
        } else if (row->line > table->shape.header_line && !row->is_comment &&
                   !repeats_header(table, row)) {
            table->width = row->count;
            return row;
        } else if (row->is_comment && row->count == table->width && !table->commented_line) {
            table->commented_line = row->line;
        }
    }
    return NULL;
}

static void start_reading(table *table) {
    rows_free(table->rows);
    table->rows = rows_new(table->file, table->shape.delimiter);
    if (table->shape.header_line == 0) {
        start_data(table, table->shape.width);
    }
}

static bool survey_time(const struct row *row, const char *cell, struct order_evidence *evidence,
                        buffer *message) {
    int64_t ms = 0;
    enum time_reading reading = cell_read_time(cell, DATE_ORDER_UNKNOWN, &ms);
    if (reading == TIME_NEEDS_ORDER) {
        evidence->is_proven[cell_date_order(cell)] = true;
        if (!evidence->first_open) {
            evidence->first_open = text_format("line %lld: the date \"%.40s\" is ambiguous, as the "
                                               "file does not show whether days or months come "
                                               "first; " WRITE_ISO,
                                               (long long)row->line, cell);
        }
    } else if (reading == TIME_MAY_BE_DATE || reading == TIME_ROUNDED) {
        message->length = 0;
        buffer_printf(message, "line %lld: the time \"%.40s\" %s; " WRITE_ISO, (long long)row->line,
                      cell,
                      reading == TIME_ROUNDED ? "was rounded by a spreadsheet"
                                              : "is ambiguous: it may be seconds or a date");
        return false;
    }
    return true;
}

static bool survey(table *table, buffer *message) {
    struct order_evidence evidence = {0};
    bool is_sound = true;
    start_reading(table);
    for (const struct row *row; is_sound && (row = next_data_row(table)); table->record_count++) {
        is_sound = standing_check(&table->standing, row, message) &&
                   survey_time(row, row_cell(row, table->time_column), &evidence, message);
    }
    const char *problem = rows_problem(table->rows);
    if (evidence.is_proven[DATE_DAY_FIRST] != evidence.is_proven[DATE_MONTH_FIRST]) {
        table->date_order = evidence.is_proven[DATE_DAY_FIRST] ? DATE_DAY_FIRST : DATE_MONTH_FIRST;
    } else if (!problem) {
        problem = evidence.first_open;
    }
    if (is_sound && problem) {
        message->length = 0;
        buffer_add_text(message, problem);
    }
    free(evidence.first_open);
    return is_sound && !problem;
}

table *table_open(FILE *file, const struct layout *layout, const char *columns, buffer *message) {
    table *table = memory_new(sizeof *table);
    table->file = file;
    table->layout = layout;
    table->time_column = NO_COLUMN;
    bool is_open =
        require_text(file, message) && shape_find(file, layout, columns, &table->shape, message);
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->fields[i].type == FIELD_TIME) {
            table->time_column = table->shape.columns.of_field[i];
        }
    }
    if (!is_open || !survey(table, message)) {
        table_free(table);
        return NULL;
    }
    if (table->commented_line) {
        buffer_printf(
            message,
            "lines such as %lld are taken as comments; if they are rows, quote the first cell\n",
            (long long)table->commented_line);
    }
    start_reading(table);
    return table;
}

void table_free(table *table) {
    if (table) {
        rows_free(table->rows);
        arena_free(&table->header_space);
        buffer_free(&table->problem);
        free(table);
    }
}

int64_t table_record_count(const table *table) {
    return table->record_count;
}

static const char *read_time(table *table, const char *cell) {
    enum time_reading reading = cell_read_time(cell, table->date_order, &table->record.time);
    if (reading != TIME_READ && reading != TIME_ABSENT) {
        return "is neither an epoch number nor a date such as 2024-02-01T09:30:00Z";
    }
    return time_is_future(table->record.time) ? "is in the future" : NULL;
}

static void read_field(table *table, size_t index, const char *cell) {
    const struct field *field = &table->layout->fields[index];
    const char *problem = NULL;
    table->record.cells[index] = cell_read_text(cell);
    if (field->type == FIELD_ID) {
        problem = cell_read_id(cell, &table->record.cells[index]);
    } else if (field->type == FIELD_TIME) {
        problem = read_time(table, cell);
    }
    if (problem && table->problem.length == 0) {
        buffer_printf(&table->problem, *cell ? "%s \"%.60s\" %s" : "%s%s %s", field->name, cell,
                      problem);
    }
}

const struct record *table_next(table *table) {
    const struct row *row = next_data_row(table);
    if (!row) {
        return NULL;
    }
    table->record = (struct record){.line = row->line};
    table->problem.length = 0;
    // A delimiter in text without quotes has moved the rest into the wrong columns.
    if (!table->layout->is_pairs && table->header.count > 0 && row->count > table->header.count) {
        buffer_printf(&table->problem, "has %zu columns and the header %zu; put text in quotes",
                      row->count, table->header.count);
    }
    for (size_t i = 0; i < table->layout->count; i++) {
        if (table->shape.columns.of_field[i] != NO_COLUMN) {
            read_field(table, i, row_cell(row, table->shape.columns.of_field[i]));
        }
    }
    table->record.problem = table->problem.length > 0 ? buffer_text(&table->problem) : NULL;
    return &table->record;
}
