#include "fanwire/identity.h"

#include <stdlib.h>
#include <string.h>

#include "fanwire/memory.h"

void identity_free(identity *identity) {
    if (identity) {
        free(identity->subject);
        free(identity->digest);
        free(identity->claims);
        free(identity->grant);
        free(identity);
    }
}

identity *identity_copy(const identity *original) {
    identity *copy = memory_new(sizeof *copy);
    *copy = *original;
    copy->subject = original->subject ? text_copy(original->subject) : NULL;
    copy->digest = original->digest ? text_copy(original->digest) : NULL;
    copy->claims = NULL;
    copy->grant = NULL;
    return copy;
}

bool grant_names(const struct grant *grant, const char *id) {
    for (size_t i = 0; i < grant->users.count; i++) {
        if (strcmp(grant->users.items[i], id) == 0) {
            return true;
        }
    }
    return false;
}
