#include "fanwire/arena.h"

#include <stdlib.h>
#include <string.h>

#include "fanwire/memory.h"

#define BLOCK_SIZE 1000
#define ALIGNMENT 8

struct arena_block {
    struct arena_block *next;
    _Alignas(ALIGNMENT) char space[];
};

void arena_seed(arena *arena, void *space, size_t size) {
    arena->next = space;
    arena->left = size;
}

static char *take(arena *arena, size_t size) {
    size = (MAX_OF(size, 1) + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > arena->left) {
        size_t room = MAX_OF(size, BLOCK_SIZE);
        struct arena_block *block = memory_resize(NULL, sizeof *block + room);
        block->next = arena->blocks;
        arena->blocks = block;
        if (size >= BLOCK_SIZE) {
            return block->space;
        }
        arena_seed(arena, block->space, room);
    }
    char *taken = arena->next;
    arena->next += size;
    arena->left -= size;
    return taken;
}

void *arena_alloc(arena *arena, size_t size) {
    return memset(take(arena, size), 0, size);
}

char *arena_copy(arena *arena, const char *bytes, size_t length) {
    char *copy = take(arena, length + 1);
    if (length > 0) {
        memcpy(copy, bytes, length);
    }
    copy[length] = '\0';
    return copy;
}

char *arena_text(arena *arena, const char *text) {
    return arena_copy(arena, text, strlen(text));
}

void arena_free(arena *arena) {
    struct arena_block *block = arena->blocks;
    *arena = (struct arena){0};
    while (block) {
        struct arena_block *next = block->next;
        free(block);
        block = next;
    }
}
