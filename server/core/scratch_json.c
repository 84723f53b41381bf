#include "scratch_json.h"

#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>

#define ALIGNMENT 16

// jansson's allocator is one for the whole process, and takes no context. Only the loop's thread
// uses jansson.
static struct {
    _Alignas(ALIGNMENT) char bytes[16 * 1024];
    size_t used;
} block;

static void *take(size_t size) {
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > sizeof block.bytes - block.used) {
        return malloc(size);
    }
    block.used += size;
    return block.bytes + block.used - size;
}

static void give_back(void *memory) {
    if ((uintptr_t)memory - (uintptr_t)block.bytes >= sizeof block.bytes) {
        free(memory);
    }
}

void scratch_json_begin(void) {
    block.used = 0;
    json_set_alloc_funcs(take, give_back);
}

void scratch_json_end(void) {
    json_set_alloc_funcs(malloc, free);
}
