// Many small allocations that are freed together. A zeroed arena is empty and ready.
#pragma once

#include <stddef.h>

typedef struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
} arena;

// Lets the arena use `space`, which its owner frees, before it allocates any.
void arena_seed(arena *arena, void *space, size_t size);
// Zeroed.
void *arena_alloc(arena *arena, size_t size) __attribute__((returns_nonnull));
// The copy ends in a NUL.
char *arena_copy(arena *arena, const char *bytes, size_t length);
char *arena_text(arena *arena, const char *text);
void arena_free(arena *arena);
