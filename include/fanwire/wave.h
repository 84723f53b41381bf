// Gathers small writes into few script calls, and keeps their order. On one Redis, everything that
// waits leaves as one wave of calls, and the next wave leaves when that one has been answered. On
// Cluster each write is a call of its own.
//
// The script gets the settings and then the writes, one a line. It returns one integer for each.
#pragma once

#include "fanwire/store.h"

// How much work one call takes on; a plain follow weighs 1.
#define WAVE_CALL_WEIGHT 150

typedef struct wave wave;

struct wave_write {
    const char *id;   // routes the write on Cluster
    const char *line; // without a newline
    size_t length;
    unsigned weight;
    // An earlier write from the same source may be unanswered, and must not be overtaken.
    bool is_overlapping;
    // `result` counts only with REPLY_OK.
    void (*done)(void *context, enum reply_status status, int64_t result);
    void *context;
};

// `script` and `settings` must outlive the wave.
wave *wave_new(loop *loop, store *store, const char *script, const char *settings);
// Copies the write. Its `done` runs once, never inside this function.
void wave_add(wave *wave, const struct wave_write *write);
// Only when every write has been answered.
void wave_free(wave *wave);
