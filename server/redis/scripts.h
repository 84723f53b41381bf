// The embedded Lua scripts, with the digests that EVALSHA knows them by.
#pragma once

#include "fanwire/assets.h"
#include "fanwire/map.h"

struct script {
    const struct asset *source;
    char digest[41];
};

// Fills an empty map from names to scripts. Clear it with `free`.
void scripts_index(map *scripts);
