#include "heading_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "fanwire/memory.h"

static bool tidy(const char *text, char *out) {
    size_t length = 0;
    bool is_after_space = false;
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (isspace(*next)) {
            is_after_space = length > 0;
            continue;
        }
        if (iscntrl(*next) || length + is_after_space >= HEADING_NAME_MAX) {
            return false;
        }
        if (is_after_space) {
            out[length++] = ' ';
        }
        out[length++] = (char)*next;
        is_after_space = false;
    }
    out[length] = '\0';
    return true;
}

bool heading_name_read(const char *text, struct heading_name *name) {
    if (!tidy(text, name->shown)) {
        return false;
    }
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)name->shown);
    bool is_valid = folded && strlen(folded) <= HEADING_FOLDED_MAX;
    if (is_valid) {
        memcpy(name->folded, folded, strlen(folded) + 1);
    }
    free(folded);
    return is_valid;
}

char *catalog_fold_name(const char *name) {
    struct heading_name read;
    return heading_name_read(name, &read) ? text_copy(read.folded) : NULL;
}
