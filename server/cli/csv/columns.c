#include "columns.h"

#include <stdlib.h>
#include <strings.h>

#include "words.h"

#define ID_ENDINGS "id uid uuid user userid account accountid nodeid profileid node"
// What a column may hold in place of an id.
#define ALIASES "email name username handle login screenname nickname slug"
// Beside a column whose role is plain, such a one has the other role: user_id,follower_id.
#define EITHER_SIDE "user account uid profile member person"
#define NO_SIDE                                                                                    \
    "id name username friend other contact peer left right first second node follows followers "   \
    "fans friends users"

static int match(const struct field *field, const char *name) {
    const char *endings = field->type == FIELD_ID ? ID_ENDINGS : NULL;
    return MIN_OF(words_rank(name, field->spellings, endings),
                  words_rank(name, field->vague_spellings, endings));
}

struct columns columns_none(void) {
    struct columns columns = {0};
    for (size_t i = 0; i < TABLE_FIELDS_MAX; i++) {
        columns.of_field[i] = NO_COLUMN;
    }
    return columns;
}

// The better spelling wins, but between two ids or two times nothing is guessed.
static void place_field(const struct field *field, const struct row *header, size_t *place,
                        struct columns *columns) {
    int best = NO_MATCH;
    for (size_t column = 0; column < header->count; column++) {
        int rank = match(field, header->cells[column]);
        if (rank == NO_MATCH) {
            continue;
        }
        if (rank == best ||
            (best != NO_MATCH && (field->type == FIELD_ID || field->type == FIELD_TIME))) {
            columns->repeated = field;
        }
        if (rank < best) {
            best = rank;
            *place = column;
        }
    }
    columns->found += best != NO_MATCH;
}

// In user_id,following_id,source the follower is not the source. So a vague name is in doubt beside
// an unread column for either side; and on its own, as "source" is without "target", beside any
// that could hold ids.
static bool is_in_doubt(const struct layout *layout, const struct row *header,
                        const struct columns *columns, size_t side) {
    const char *name = row_cell(header, columns->of_field[side]);
    const char *vague = layout->fields[side].vague_spellings;
    if (!words_match(name, vague, ID_ENDINGS)) {
        return false;
    }
    bool is_on_its_own =
        words_match(name, vague, NULL) && !words_match(row_cell(header, columns->of_field[!side]),
                                                       layout->fields[!side].vague_spellings, NULL);
    for (size_t column = 0; column < header->count; column++) {
        const char *other = header->cells[column];
        if (!columns_field(layout, columns, column) &&
            (words_match(other, EITHER_SIDE, ID_ENDINGS) ||
             (is_on_its_own && columns_is_header_word(layout, other)))) {
            return true;
        }
    }
    return false;
}

struct columns columns_from_header(const struct layout *layout, const struct row *header) {
    struct columns columns = columns_none();
    for (size_t i = 0; i < layout->count; i++) {
        place_field(&layout->fields[i], header, &columns.of_field[i], &columns);
    }
    if (layout->is_pairs &&
        (columns.of_field[0] == NO_COLUMN) != (columns.of_field[1] == NO_COLUMN)) {
        size_t side = columns.of_field[0] == NO_COLUMN ? 0 : 1;
        const struct field *repeated = columns.repeated;
        const struct field other = {.type = FIELD_ID, .spellings = EITHER_SIDE};
        place_field(&other, header, &columns.of_field[side], &columns);
        columns.repeated = columns.repeated == &other ? &layout->fields[side] : repeated;
    }
    for (size_t side = 0; layout->is_pairs && side < 2 && !columns.repeated; side++) {
        columns.repeated =
            is_in_doubt(layout, header, &columns, side) ? &layout->fields[side] : NULL;
    }
    return columns;
}

static bool name_column(const struct layout *layout, const char *name, size_t column,
                        struct columns *columns, buffer *message) {
    for (size_t i = 0; i < layout->count; i++) {
        if (match(&layout->fields[i], name) == NO_MATCH) {
            continue;
        }
        if (columns->of_field[i] != NO_COLUMN) {
            buffer_printf(message, "--columns names %s twice", layout->fields[i].name);
            return false;
        }
        columns->of_field[i] = column;
        columns->found++;
        return true;
    }
    buffer_printf(message, "--columns has \"%s\"; write - to skip a column, or one of ", name);
    columns_add_names(message, layout);
    return false;
}

bool columns_from_option(const struct layout *layout, const char *option, struct columns *columns,
                         buffer *message) {
    *columns = columns_none();
    char *names = text_copy(option);
    char *rest = names;
    bool is_valid = true;
    for (size_t column = 0; is_valid && rest; column++) {
        const char *name = strsep(&rest, ",");
        is_valid =
            !name[strspn(name, "-_ ")] || name_column(layout, name, column, columns, message);
        columns->listed++;
    }
    free(names);
    const struct field *missing = is_valid ? columns_missing(layout, columns) : NULL;
    if (missing) {
        buffer_printf(message, "--columns must name %s", missing->name);
    }
    return is_valid && !missing;
}

const struct field *columns_missing(const struct layout *layout, const struct columns *columns) {
    for (size_t i = 0; i < layout->count; i++) {
        const struct field *field = &layout->fields[i];
        if (field_is_required(field) && columns->of_field[i] == NO_COLUMN) {
            return field;
        }
    }
    return NULL;
}

const struct field *columns_field(const struct layout *layout, const struct columns *columns,
                                  size_t column) {
    for (size_t i = 0; i < layout->count; i++) {
        if (columns->of_field[i] == column) {
            return &layout->fields[i];
        }
    }
    return NULL;
}

// Ids such as fan_1 and ada@example.name are made of the same words as headers.
static bool is_only_words(const char *cell) {
    return !strpbrk(cell, "0123456789@");
}

bool columns_mentions(const struct field *field, const char *cell) {
    return is_only_words(cell) &&
           (words_include(cell, field->spellings) || words_include(cell, field->vague_spellings) ||
            words_match(cell, field->spellings, ALIASES) ||
            words_match(cell, field->vague_spellings, ALIASES));
}

bool columns_is_header_word(const struct layout *layout, const char *cell) {
    for (size_t i = 0; i < layout->count; i++) {
        if (match(&layout->fields[i], cell) != NO_MATCH) {
            return true;
        }
    }
    const char *ending = cell + strlen(cell) - MIN_OF(strlen(cell), strlen("_id"));
    // Beside people and books, such a word may be part of a name or a title.
    bool may_be_alias = layout->is_pairs && is_only_words(cell);
    return strcasecmp(ending, "_id") == 0 || strcasecmp(ending, " id") == 0 ||
           strcasestr(cell, "_username") || (may_be_alias && words_end_in(cell, ALIASES)) ||
           words_match(cell, EITHER_SIDE " " NO_SIDE, ID_ENDINGS);
}

void columns_add_names(buffer *out, const struct layout *layout) {
    for (size_t i = 0; i < layout->count; i++) {
        buffer_printf(out, "%s%s", i > 0 ? "," : "", layout->fields[i].name);
    }
}
