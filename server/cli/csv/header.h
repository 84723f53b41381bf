// Whether a row of a sample is the header.
#pragma once

#include "columns.h"
#include "sample.h"

struct candidate {
    const struct layout *layout;
    const struct columns *given; // by --columns, or NULL
    const struct sample *sample;
    size_t index;
};

// For a row in which `named` has found every required field: false if that is chance or prose.
bool header_is_named(const struct candidate *candidate, const struct columns *named);
// Whether it names both sides in words that we cannot place, as in followee_key,follower_key.
bool header_has_sides(const struct candidate *candidate);
// For the first row of a file, when no row names the fields.
bool header_is_likely(const struct candidate *candidate);
// Whether a row above it, which would be skipped as a title, looks like those below it.
bool header_follows_data(const struct candidate *candidate);
