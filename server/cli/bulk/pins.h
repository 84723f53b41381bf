// A user's pins (scripts/lib/profile.lua), as the names that a file has and the letters of the
// store.
#pragma once

#include "fanwire/arena.h"
#include "fanwire/buffer.h"

#define PINS_COLUMN "pinned_fields"

// `letters` may be NULL. Never adds an empty cell, which would leave the pins to the import.
void pins_add_names(buffer *out, const char *letters);
// The letters, or NULL if a name is unknown.
const char *pins_read_names(arena *arena, const char *cell);
