// Each NAME_fuzz.c is one libFuzzer program. Beyond surviving its input, it asserts what must hold
// of anything that its parser accepts.
#pragma once

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "fanwire/arena.h"

// Defined by each target. `text` ends in a NUL and may be changed; the arena is freed afterwards.
void fuzz_one(char *text, size_t length, arena *arena);
