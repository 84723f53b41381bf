#include "standing.h"

#include "fanwire/cell.h"
#include "words.h"

#define PREFIXES "is has was request follow"
#define WHEN "at on date time"
#define VALID "accepted approved confirmed active enabled"
#define DELETED "deleted removed discarded"
#define ENDED                                                                                      \
    DELETED " archived ended expired expires revoked rejected declined denied canceled cancelled " \
            "unfollowed unblocked unmuted blocked"
#define STATE "status state"
#define WAITING "pending requested"

// As in deleted, is_deleted and deleted_at.
static bool is_named(const char *name, const char *list) {
    return words_match(name, list, WHEN) ||
           (words_match(name, PREFIXES, list) && !words_match(name, PREFIXES, NULL));
}

static bool read_name(const struct layout *layout, const char *name,
                      struct watched_column *watched) {
    if (!layout->is_pairs) {
        watched->says = SAYS_VOID;
        return is_named(name, DELETED);
    }
    if (is_named(name, VALID) || is_named(name, layout->fields[1].name)) {
        watched->says = SAYS_VALID;
        return true;
    }
    // requested_at is only a time.
    if (is_named(name, ENDED) || (is_named(name, WAITING) && !words_end_in(name, WHEN))) {
        watched->says = SAYS_VOID;
        return true;
    }
    watched->says = SAYS_STATE;
    return words_end_in(name, STATE) || words_match(name, STATE, "id code") ||
           is_named(name, STATE);
}

void standing_watch(struct standing *standing, const struct layout *layout,
                    const struct columns *columns, const struct row *header) {
    *standing = (struct standing){layout, header};
    bool is_nameless = header->count == 0 && layout->is_pairs;
    for (size_t column = 0; column < (is_nameless ? ROW_CELLS_MAX : header->count); column++) {
        struct watched_column watched = {column, SAYS_ANYTHING, column < columns->listed};
        if (!columns_field(layout, columns, column) &&
            (is_nameless || read_name(layout, header->cells[column], &watched))) {
            standing->watched[standing->count++] = watched;
        }
    }
}

// True, or a time. MySQL writes no time as 0000-00-00.
static bool is_set(const char *cell) {
    bool flag = false;
    return cell_read_flag(cell, &flag)
               ? flag
               : cell[strspn(cell, "0-: ")] && !words_match(cell, "null", NULL);
}

static bool lets_row_count(const struct layout *layout, const struct watched_column *watched,
                           const char *cell) {
    switch (watched->says) {
    case SAYS_STATE:
        return !*cell || words_match(cell, VALID, NULL) ||
               words_match(cell, layout->fields[1].spellings, NULL);
    case SAYS_VALID:
        return is_set(cell);
    case SAYS_VOID:
        return !is_set(cell);
    default:
        return !words_match(cell, WAITING " " ENDED, NULL) ||
               words_match(cell, layout->fields[1].name, NULL);
    }
}

static void describe(const struct standing *standing, const struct row *row, size_t column,
                     buffer *message) {
    buffer_printf(message, "line %lld has \"%.40s\" in column %zu", (long long)row->line,
                  row_cell(row, column), column + 1);
    if (standing->header->count > 0) {
        buffer_printf(message, " (\"%.40s\")", standing->header->cells[column]);
    }
}

bool standing_check(struct standing *standing, const struct row *row, buffer *message) {
    for (size_t i = 0; i < standing->count; i++) {
        struct watched_column *watched = &standing->watched[i];
        if (watched->says == SAYS_ANYTHING && watched->column >= row->count) {
            break;
        }
        if (watched->is_noted || lets_row_count(standing->layout, watched,
                                                cell_read_text(row_cell(row, watched->column)))) {
            continue;
        }
        if (watched->is_skipped) {
            describe(standing, row, watched->column, message);
            buffer_add_text(message, ", which --columns skips, so such rows are imported\n");
            watched->is_noted = true;
            continue;
        }
        message->length = 0;
        describe(standing, row, watched->column, message);
        buffer_printf(
            message,
            ", which is not read, so the row may not count. Leave such rows out%s; "
            "or to import every row, skip the column with - in --columns",
            standing->layout->is_pairs
                ? ", or for follow requests replace the column with requested (true or false)"
                : "");
        return false;
    }
    return true;
}
