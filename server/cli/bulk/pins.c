#include "pins.h"

#include <string.h>

#include "fanwire/memory.h"

#define NO_PINS "none"

// A pin's letter is the first of its name.
static const char *const names[] = {"username", "name", "surname",
                                    "avatar",   "data", "fetched_username"};

static const char *name_of(char letter) {
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i][0] == letter) {
            return names[i];
        }
    }
    return NULL;
}

void pins_add_names(buffer *out, const char *letters) {
    size_t count = 0;
    for (; letters && *letters; letters++) {
        const char *name = name_of(*letters);
        if (name) {
            buffer_printf(out, "%s%s", count++ ? " " : "", name);
        }
    }
    buffer_add_text(out, count ? "" : NO_PINS);
}

const char *pins_read_names(arena *arena, const char *cell) {
    char letters[COUNT_OF(names) + 1] = {0};
    size_t count = 0;
    char *rest = strcmp(cell, NO_PINS) == 0 ? NULL : arena_text(arena, cell);
    for (const char *word; (word = strsep(&rest, " "));) {
        const char *name = name_of(word[0]);
        if (!name || strcmp(name, word) != 0) {
            return NULL;
        }
        if (!strchr(letters, word[0])) {
            letters[count++] = word[0];
        }
    }
    return arena_text(arena, letters);
}
