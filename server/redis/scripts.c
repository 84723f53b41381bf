#include "scripts.h"

#include <openssl/sha.h>
#include <sodium.h>

#include "fanwire/memory.h"

void scripts_index(map *scripts) {
    for (const struct asset *source = script_assets; source->name; source++) {
        struct script *script = memory_new(sizeof *script);
        unsigned char digest[SHA_DIGEST_LENGTH];
        SHA1((const unsigned char *)source->bytes, source->length, digest);
        sodium_bin2hex(script->digest, sizeof script->digest, digest, sizeof digest);
        script->source = source;
        map_put(scripts, source->name, script);
    }
}
