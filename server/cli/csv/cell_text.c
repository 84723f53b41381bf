#include <csv.h>
#include <strings.h>

#include "fanwire/cell.h"
#include "fanwire/id.h"

#define GUARD '\''
#define DIGITS "0123456789"

// Apostrophes in front do not count, so that text which looks guarded gets a guard of its own.
static const char *past_guards(const char *text) {
    return text + strspn(text, "'");
}

static bool is_formula(const char *text) {
    text = past_guards(text);
    char first = text[strspn(text, " ")];
    return first && strchr("=+-@\t\r\n", first);
}

// How databases write that there is no value. "Null" is a surname.
static bool is_null(const char *text) {
    return strcmp(text, "NULL") == 0 || strcmp(text, "\\N") == 0;
}

static bool text_needs_guard(const char *text) {
    return is_formula(text) || is_null(past_guards(text));
}

static size_t group_mark_length(const char *text) {
    static const char *const marks[] = {",", ".", " ", "'", "\u00A0", "\u202F"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        size_t length = strlen(marks[i]);
        if (strncmp(text, marks[i], length) == 0 && strspn(text + length, DIGITS) == 3) {
            return length;
        }
    }
    return 0;
}

const char *cell_read_groups(const char *text, char *digits, size_t size) {
    size_t length = strspn(text, DIGITS);
    if (length == 0 || length > 3 || length >= size) {
        return NULL;
    }
    memcpy(digits, text, length);
    text += length;
    char mark = *text;
    for (size_t skip; *text == mark && (skip = group_mark_length(text)) && length + 3 < size;) {
        memcpy(digits + length, text + skip, 3);
        length += 3;
        text += skip + 3;
    }
    digits[length] = '\0';
    return length > 3 ? text : NULL;
}

static bool has_thousands(const char *text) {
    char digits[CELL_DIGITS_MAX];
    const char *rest = strchr(text, ',') ? cell_read_groups(text, digits, sizeof digits) : NULL;
    return rest && !*rest;
}

// What spreadsheets and data frames make of a whole number: 42.0, 9.0072E+15 or 1,234.
static bool is_reformatted_number(const char *text) {
    const char *rest = text + strspn(text, DIGITS);
    if (rest == text || !*rest) {
        return false;
    }
    if (rest[0] == '.' && rest[1] && !rest[1 + strspn(rest + 1, "0")]) {
        return true;
    }
    rest += strspn(rest, DIGITS ".,");
    return (strncasecmp(rest, "e+", 2) == 0 && rest[2] && !rest[2 + strspn(rest + 2, DIGITS)]) ||
           has_thousands(text);
}

bool cell_starts_with_error(const char *text) {
    static const char *const errors[] = {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"};
    for (size_t i = 0; text[0] == '#' && i < COUNT_OF(errors); i++) {
        if (strncmp(text, errors[i], strlen(errors[i])) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_missing_value(const char *text) {
    return strcasecmp(text, "null") == 0 || strcasecmp(text, "n/a") == 0 ||
           strcmp(text, "NaN") == 0 || cell_starts_with_error(text);
}

static bool id_needs_guard(const char *id) {
    return is_formula(id) || is_reformatted_number(past_guards(id)) ||
           is_missing_value(past_guards(id));
}

static bool needs_quotes(const char *text, size_t length) {
    return strpbrk(text, ",;\t\"\r\n") ||
           (length > 0 && (strchr("#%/`", text[0]) || text[0] == ' ' || text[length - 1] == ' '));
}

static void add_field(buffer *out, const char *text, bool is_guarded) {
    char *guarded = is_guarded ? text_format("%c%s", GUARD, text) : NULL;
    const char *field = guarded ? guarded : text;
    size_t length = strlen(field);
    if (needs_quotes(field, length)) {
        size_t most = 2 * length + 2;
        buffer_reserve(out, most);
        out->length += csv_write(out->data + out->length, most, field, length);
    } else {
        buffer_add(out, field, length);
    }
    free(guarded);
}

void cell_add_text(buffer *out, const char *text) {
    if (text) {
        add_field(out, text, text_needs_guard(text));
    }
}

void cell_add_id(buffer *out, const char *id) {
    add_field(out, id, id_needs_guard(id));
}

void cell_add_names(buffer *out, struct text_list names) {
    buffer joined = {0};
    for (size_t i = 0; i < names.count; i++) {
        buffer_add_text(&joined, i > 0 ? ";" : "");
        for (const char *at = names.items[i]; *at; at++) {
            buffer_add_text(&joined, *at == ';' || *at == '\\' ? "\\" : "");
            buffer_add(&joined, at, 1);
        }
    }
    cell_add_text(out, buffer_text(&joined));
    buffer_free(&joined);
}

struct text_list cell_read_names(arena *arena, const char *cell) {
    if (!cell) {
        return (struct text_list){0};
    }
    size_t most = 1;
    for (const char *at = cell; (at = strchr(at, ';')); at++) {
        most++;
    }
    struct text_list names = {arena_alloc(arena, most * sizeof(char *))};
    // Zeroed, so a name ends wherever a byte is skipped.
    char *out = arena_alloc(arena, strlen(cell) + 2);
    for (const char *at = cell; *at; at += *at == ';', out++) {
        names.items[names.count++] = out;
        for (; *at && *at != ';'; at++) {
            at += at[0] == '\\' && (at[1] == ';' || at[1] == '\\');
            *out++ = *at;
        }
    }
    return names;
}

const char *cell_read_text(const char *cell) {
    if (is_null(cell)) {
        return "";
    }
    return cell[0] == GUARD && text_needs_guard(cell) ? cell + 1 : cell;
}

const char *cell_read_id(const char *cell, const char **id) {
    if (!*cell || is_missing_value(cell)) {
        return "is missing";
    }
    if (is_reformatted_number(cell)) {
        return "is a number that a spreadsheet has reformatted; save the column as text";
    }
    *id = cell[0] == GUARD && id_needs_guard(cell) ? cell + 1 : cell;
    return id_is_valid(*id) ? NULL : "is not an id (" ID_RULE ")";
}

bool cell_read_flag(const char *cell, bool *flag) {
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "f", "t", "n", "y"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(cell, words[i]) == 0) {
            *flag = i % 2 == 1;
            return true;
        }
    }
    return false;
}
