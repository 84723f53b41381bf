#include "option_value.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "fanwire/log.h"

#define SECRET_FILE_MAX 4096

void text_list_add(struct text_list *list, arena *arena, const char *text) {
    const char **items = arena_alloc(arena, (list->count + 1) * sizeof *items);
    for (size_t i = 0; i < list->count; i++) {
        items[i] = list->items[i];
    }
    items[list->count++] = text;
    list->items = items;
}

static bool set_switch(bool *field, const char *source, const char *text) {
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *field = i % 2 == 1;
            return true;
        }
    }
    return log_fatal("%s must be true or false, not '%s'", source, text);
}

static bool set_number(int64_t *field, const struct option_row *row, const char *source,
                       const char *text) {
    char *end = NULL;
    *field = strtoll(text, &end, 10);
    if (*end || *field < row->min || *field > row->max) {
        return log_fatal("%s must be a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                         source, row->min, row->max, text);
    }
    return true;
}

bool option_set(options *options, arena *arena, const struct option_row *row, const char *source,
                const char *text) {
    void *field = (char *)options + row->offset;
    if (!*text) {
        return log_fatal("%s is empty", source);
    }
    if (row->kind == OPTION_SECRET && (int64_t)strlen(text) < row->min) {
        return log_fatal("%s is too short: it needs %" PRId64
                         " characters or more; make one with: openssl rand -base64 32",
                         source, row->min);
    }
    switch (row->kind) {
    case OPTION_SWITCH:
        return set_switch(field, source, text);
    case OPTION_NUMBER:
        return set_number(field, row, source, text);
    case OPTION_LIST:
        text_list_add(field, arena, text);
        return true;
    default:
        *(const char **)field = text;
        return true;
    }
}

// Without the line ending that editors and `echo` leave. Returns NULL after log_fatal.
static const char *read_secret_file(arena *arena, const char *variable, const char *path) {
    char *text = arena_alloc(arena, SECRET_FILE_MAX + 2);
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, SECRET_FILE_MAX + 1, file) : 0;
    const char *problem = !file || ferror(file) ? strerror(errno) : NULL;
    if (file) {
        fclose(file);
    }
    if (!problem && (length > SECRET_FILE_MAX || memchr(text, '\0', length))) {
        problem = "it is not a short text";
    }
    if (problem) {
        log_fatal("cannot read %s, which %s names: %s", path, variable, problem);
        return NULL;
    }
    while (length > 0 && (text[length - 1] == '\n' || text[length - 1] == '\r')) {
        length--;
    }
    text[length] = '\0';
    return text;
}

// Compose files and systemd units leave variables empty, and mean that they are unset.
static const char *variable_value(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool option_read_environment(options *options, arena *arena, const struct option_row *row) {
    variable_name name = option_variable(row, "");
    variable_name file_name = option_variable(row, "_FILE");
    const char *value = variable_value(name.text);
    const char *path = option_has_file_form(row) ? variable_value(file_name.text) : NULL;
    if (value && path) {
        return log_fatal("set %s or %s, not both", name.text, file_name.text);
    }
    if (path) {
        value = read_secret_file(arena, file_name.text, path);
        char source[sizeof file_name.text + 20];
        snprintf(source, sizeof source, "the secret in %s", file_name.text);
        return value && option_set(options, arena, row, source, value);
    }
    if (value && row->kind == OPTION_LIST) {
        char *rest = arena_text(arena, value);
        for (char *item; (item = strtok_r(rest, ", ", &rest));) {
            option_set(options, arena, row, name.text, item);
        }
        return true;
    }
    return !value || option_set(options, arena, row, name.text, value);
}
