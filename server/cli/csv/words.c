#include "words.h"

#include <ctype.h>
#include <string.h>

#define WORD_MAX 48

struct word {
    char text[WORD_MAX];
};

// "Created At (UTC)" is "createdat".
static struct word simplify(const char *name, size_t name_length) {
    struct word word = {0};
    size_t length = 0;
    for (size_t i = 0; i < name_length && !strchr("([", name[i]) && length + 1 < WORD_MAX; i++) {
        if (isalnum((unsigned char)name[i])) {
            word.text[length++] = (char)tolower((unsigned char)name[i]);
        }
    }
    return word;
}

// Returns the length of the list's first word, and moves the list past it.
static size_t take_listed(const char **list) {
    size_t length = strcspn(*list, " ");
    *list += length + strspn(*list + length, " ");
    return length;
}

static bool is_listed(const char *word, const char *list) {
    for (const char *listed; (listed = list) && *listed;) {
        size_t length = take_listed(&list);
        if (strncmp(word, listed, length) == 0 && !word[length]) {
            return true;
        }
    }
    return false;
}

int words_rank(const char *name, const char *list, const char *endings) {
    struct word word = simplify(name, strlen(name));
    for (int place = 0; list && *list; place++) {
        const char *listed = list;
        size_t length = take_listed(&list);
        if (strncmp(word.text, listed, length) == 0 &&
            (!word.text[length] || is_listed(word.text + length, endings))) {
            return place;
        }
    }
    return NO_MATCH;
}

// A word ends at punctuation, or where camelCase starts the next. False if there is no further one.
static bool take_word(const char **name, struct word *word) {
    const char *start = *name;
    while (*start && !isalnum((unsigned char)*start)) {
        start++;
    }
    if (!*start) {
        return false;
    }
    const char *end = start + 1;
    while (isalnum((unsigned char)*end) &&
           !(isupper((unsigned char)*end) && islower((unsigned char)end[-1]))) {
        end++;
    }
    *word = simplify(start, (size_t)(end - start));
    *name = end;
    return true;
}

bool words_include(const char *name, const char *list) {
    for (struct word word; take_word(&name, &word);) {
        if (is_listed(word.text, list)) {
            return true;
        }
    }
    return false;
}

bool words_end_in(const char *name, const char *list) {
    struct word last = {0};
    while (take_word(&name, &last)) {
    }
    return is_listed(last.text, list);
}
