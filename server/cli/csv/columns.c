#include "columns.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#define WORD_MAX 48
#define NO_MATCH INT_MAX

// Beside a column whose role is plain, such a one has the other role: user_id,follower_id.
#define EITHER_SIDE "user account uid profile member person"
#define NO_SIDE                                                                                    \
    "id name username friend other contact peer left right first second node follows followers "   \
    "fans friends users"

struct word {
    char text[WORD_MAX];
};

// "Created At (UTC)" is "createdat".
static struct word simplify(const char *name) {
    struct word word = {0};
    size_t length = 0;
    for (; *name && *name != '(' && *name != '[' && length + 1 < WORD_MAX; name++) {
        if (isalnum((unsigned char)*name)) {
            word.text[length++] = (char)tolower((unsigned char)*name);
        }
    }
    return word;
}

static bool is_id_ending(const char *ending) {
    static const char *const endings[] = {"id",      "uid",       "uuid",   "user",      "userid",
                                          "account", "accountid", "nodeid", "profileid", "node"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (strcmp(ending, endings[i]) == 0) {
            return true;
        }
    }
    return false;
}

// The place of the word among the spellings, or NO_MATCH.
static int find_spelling(const char *spellings, const char *word, bool is_id) {
    for (int place = 0; *spellings; place++) {
        size_t length = strcspn(spellings, " ");
        if (strncmp(word, spellings, length) == 0 &&
            (!word[length] || (is_id && is_id_ending(word + length)))) {
            return place;
        }
        spellings += length + strspn(spellings + length, " ");
    }
    return NO_MATCH;
}

static int match(const struct field *field, const char *name) {
    return find_spelling(field->spellings, simplify(name).text, field->type == FIELD_ID);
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
        if ((field->type == FIELD_ID || field->type == FIELD_NAME) &&
            columns->of_field[i] == NO_COLUMN) {
            return field;
        }
    }
    return NULL;
}

bool columns_include(const struct layout *layout, const struct columns *columns, size_t column) {
    for (size_t i = 0; i < layout->count; i++) {
        if (columns->of_field[i] == column) {
            return true;
        }
    }
    return false;
}

bool columns_is_header_word(const struct layout *layout, const char *cell) {
    for (size_t i = 0; i < layout->count; i++) {
        if (match(&layout->fields[i], cell) != NO_MATCH) {
            return true;
        }
    }
    const char *ending = cell + strlen(cell) - MIN_OF(strlen(cell), strlen("_id"));
    return strcasecmp(ending, "_id") == 0 || strcasecmp(ending, " id") == 0 ||
           strcasestr(cell, "_username") ||
           find_spelling(EITHER_SIDE " " NO_SIDE, simplify(cell).text, true) != NO_MATCH;
}

void columns_add_names(buffer *out, const struct layout *layout) {
    for (size_t i = 0; i < layout->count; i++) {
        buffer_printf(out, "%s%s", i > 0 ? "," : "", layout->fields[i].name);
    }
}
