// Removes every trace of a deleted account from the graph, a little at a time. The script that
// deletes an account, author or topic calls erase.begin(id) of lib/erase.lua, which hides it at
// once and journals the rest, so any worker resumes after a crash.
#pragma once

#include "fanwire/app.h"

typedef struct eraser eraser;

// Starts the work now. `done` runs once, never inside this function: when the account is erased,
// or after a moment if that takes longer or the store fails.
void eraser_start(eraser *eraser, const char *id, callback done, void *context);
