// The name of an author or a topic.
#pragma once

#include <stdbool.h>

#include "fanwire/catalog.h"

// Folding can lengthen a name, which must still fit in a cursor.
#define HEADING_FOLDED_MAX 500
#define HEADING_NAME_RULE "at most 200 bytes of UTF-8 without control characters"

struct heading_name {
    // Without white space at its ends, and with one space for each run of it. May be empty.
    char shown[HEADING_NAME_MAX + 1];
    // Equal for names that differ only in case or in Unicode form.
    char folded[HEADING_FOLDED_MAX + 1];
};

// False if the text breaks HEADING_NAME_RULE.
bool heading_name_read(const char *text, struct heading_name *name);
