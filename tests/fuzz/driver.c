#include <sodium.h>

#include "fanwire/memory.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (sodium_init() < 0) {
        abort();
    }
    // Exactly as long as the input, so that the sanitizer sees a read past its end.
    char *text = memcpy(memory_new(size + 1), data, size);
    arena arena = {0};
    fuzz_one(text, size, &arena);
    arena_free(&arena);
    free(text);
    return 0;
}
