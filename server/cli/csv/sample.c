#include "sample.h"

#include "fanwire/cell.h"
#include "fanwire/clock.h"
#include "fanwire/id.h"

#define YEAR_1995_MS INT64_C(788918400000)
#define YEAR_MS INT64_C(31536000000)
#define ODD_CELL_RATIO 4

static struct row *keep_row(arena *arena, const struct row *row) {
    struct row *copy = arena_alloc(arena, sizeof *copy);
    *copy = *row;
    for (size_t i = 0; i < row->count; i++) {
        copy->cells[i] = arena_text(arena, row->cells[i]);
    }
    return copy;
}

void sample_read(struct sample *sample, FILE *file, char delimiter, bool expects_text) {
    *sample = (struct sample){.delimiter = delimiter};
    rows *rows = rows_new(file, delimiter);
    if (expects_text) {
        rows_expect_text(rows);
    }
    arena comment_space = {0};
    const struct row *comment = NULL;
    for (const struct row *row; sample->count + 1 < SAMPLE_ROWS && (row = rows_next(rows));) {
        if (row->is_comment) {
            arena_free(&comment_space);
            comment = keep_row(&comment_space, row);
            continue;
        }
        if (comment) {
            sample->rows[sample->count++] = keep_row(&sample->arena, comment);
            comment = NULL;
        }
        sample->rows[sample->count++] = keep_row(&sample->arena, row);
    }
    arena_free(&comment_space);
    rows_free(rows);
}

void sample_free(struct sample *sample) {
    arena_free(&sample->arena);
}

enum look cell_look(const char *cell) {
    int64_t ms = 0;
    enum time_reading reading = cell_read_time(cell, DATE_ORDER_UNKNOWN, &ms);
    bool is_number = !cell[strspn(cell, "0123456789.+-")];
    if (!*cell || (reading == TIME_ABSENT && !is_number)) {
        return LOOK_EMPTY;
    }
    if (reading == TIME_NEEDS_ORDER || reading == TIME_ROUNDED ||
        (reading == TIME_READ && ms >= YEAR_1995_MS && ms < clock_now_ms() + YEAR_MS)) {
        return LOOK_TIME;
    }
    return is_number ? LOOK_NUMBER : id_is_valid(cell) ? LOOK_WORD : LOOK_TEXT;
}

enum look sample_look(const struct sample *sample, size_t first, size_t column) {
    size_t counts[LOOK_TEXT + 1] = {0};
    size_t filled = 0;
    for (size_t i = first; i < sample->count; i++) {
        enum look look = cell_look(row_cell(sample->rows[i], column));
        if (!sample->rows[i]->is_comment && look != LOOK_EMPTY) {
            counts[look]++;
            filled++;
        }
    }
    size_t wider = 0;
    for (int look = LOOK_TEXT; look > LOOK_EMPTY; look--) {
        wider += counts[look];
        if (wider * ODD_CELL_RATIO > filled) {
            return (enum look)look;
        }
    }
    return LOOK_EMPTY;
}

size_t sample_width(const struct sample *sample, size_t first) {
    size_t width = 0;
    for (size_t i = first; i < sample->count; i++) {
        width = sample->rows[i]->is_comment ? width : MAX_OF(width, sample->rows[i]->count);
    }
    return width;
}
