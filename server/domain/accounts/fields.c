#include "fields.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

#include "fanwire/memory.h"
#include "hasher.h"

#define BRAILLE_BLANK 0x2800
#define QUOTED(number) #number
#define LONGER_THAN(limit) "is longer than " QUOTED(limit) " bytes"

const char *const user_field_names[USER_FIELD_COUNT] = {
    "username", "name", "surname", "avatar", "data", "private", "suspended", "password",
};

// Whether the text is UTF-8, and `accepts` each character.
static bool has_only(const char *text, bool (*accepts)(int32_t point, bool is_first)) {
    for (const char *at = text; *at;) {
        int32_t point = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)at, -1, &point);
        if (size <= 0 || (accepts && !accepts(point, at == text))) {
            return false;
        }
        at += size;
    }
    return true;
}

static bool is_visible(int32_t point, bool is_first) {
    const utf8proc_property_t *property = utf8proc_get_property(point);
    switch (property->category) {
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_CN:
    case UTF8PROC_CATEGORY_CO:
    case UTF8PROC_CATEGORY_CS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return false;
    case UTF8PROC_CATEGORY_ZS:
        return point == ' ' && !is_first;
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
    case UTF8PROC_CATEGORY_MN:
        return !is_first && !property->ignorable;
    default:
        return !property->ignorable && point != BRAILLE_BLANK;
    }
}

static bool is_all_visible(const char *text) {
    return *text && has_only(text, is_visible) && text[strlen(text) - 1] != ' ' &&
           !strstr(text, "  ");
}

char *text_folded(const char *text) {
    char *folded = (char *)utf8proc_NFKC_Casefold((const uint8_t *)text);
    return folded ? folded : text_copy("");
}

char *username_handle(const char *username) {
    if (strlen(username) > USERNAME_MAX || !is_all_visible(username)) {
        return NULL;
    }
    char *handle = text_folded(username);
    if (strlen(handle) > HANDLE_MAX || !is_all_visible(handle)) {
        free(handle);
        return NULL;
    }
    return handle;
}

static const char *username_problem(const char *value) {
    if (strlen(value) > USERNAME_MAX) {
        return LONGER_THAN(USERNAME_MAX);
    }
    char *handle = username_handle(value);
    bool is_valid = handle != NULL;
    free(handle);
    return is_valid ? NULL : "is not allowed to hold invisible characters or stray spaces";
}

static bool is_not_control(int32_t point, bool is_first) {
    return point > ' ' || (point == ' ' && !is_first);
}

// Keeps out "javascript:" and its kind, for clients that put an avatar in a link.
static const char *avatar_problem(const char *value) {
    if (strlen(value) > AVATAR_MAX) {
        return LONGER_THAN(AVATAR_MAX);
    }
    static const char *const starts[] = {"https://", "http://", "data:image/"};
    bool is_allowed = value[strcspn(value, ":/?#")] != ':';
    for (size_t index = 0; index < COUNT_OF(starts); index++) {
        is_allowed |= strncasecmp(value, starts[index], strlen(starts[index])) == 0;
    }
    return is_allowed && has_only(value, is_not_control)
               ? NULL
               : "is not an http, https, data:image or relative URL";
}

static const char *data_problem(const char *value) {
    if (strlen(value) > PROFILE_DATA_MAX) {
        return LONGER_THAN(PROFILE_DATA_MAX);
    }
    json_t *parsed = json_loads(value, JSON_DECODE_ANY, NULL);
    bool is_json = parsed != NULL;
    json_decref(parsed);
    return is_json ? NULL : "is not JSON";
}

const char *user_field_problem(enum user_field field, const char *value) {
    if (!value || !*value) {
        return NULL;
    }
    if (!has_only(value, NULL)) {
        return "is not UTF-8";
    }
    switch (field) {
    case USER_USERNAME:
        return username_problem(value);
    case USER_AVATAR:
        return avatar_problem(value);
    case USER_DATA:
        return data_problem(value);
    case USER_PRIVATE:
    case USER_SUSPENDED:
        return strcmp(value, "1") == 0 ? NULL : "is neither 1 nor empty";
    case USER_PASSWORD:
        return hasher_is_hash(value) ? NULL : "is not an Argon2id hash";
    default:
        return strlen(value) > PERSON_NAME_MAX ? LONGER_THAN(PERSON_NAME_MAX) : NULL;
    }
}

const char *field_from_json(enum user_field field, const json_t *value) {
    const char *text = json_string_value(value);
    return text && *text && !user_field_problem(field, text) ? text : NULL;
}

bool person_id_from_json(const json_t *value, char id[ID_MAX + 1]) {
    const char *text = json_string_value(value);
    if (json_is_integer(value)) {
        snprintf(id, ID_MAX + 1, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (text && id_is_valid(text)) {
        snprintf(id, ID_MAX + 1, "%s", text);
    } else {
        return false;
    }
    return id_kind_of(id) == ID_USER;
}
