#include "fanwire/id.h"

#include <string.h>

bool id_is_valid(const char *text) {
    size_t length = 0;
    for (; text[length]; length++) {
        unsigned char byte = (unsigned char)text[length];
        if (byte <= ' ' || byte > '~' || byte == '{' || byte == '}' || byte == '"' ||
            byte == '\\') {
            return false;
        }
    }
    return length >= 1 && length <= ID_MAX;
}

static bool is_numbered(const char *id, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(id, prefix, length) == 0 && id[length] &&
           !id[length + strspn(id + length, "0123456789")];
}

enum id_kind id_kind_of(const char *id) {
    if (is_numbered(id, "author:")) {
        return ID_AUTHOR;
    }
    return is_numbered(id, "topic:") ? ID_TOPIC : ID_USER;
}
