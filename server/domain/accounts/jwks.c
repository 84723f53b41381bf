#include "jwks.h"

#include <jose/b64.h>
#include <jose/jws.h>
#include <string.h>

#include "fanwire/memory.h"

#define KEYS_MAX 100
// Bounds the work for a token without a kid.
#define TRIES_MAX 8

json_t *jwks_from_secret(const char *secret) {
    return json_pack("[{s:s,s:s,s:o}]", "kty", "oct", "alg", "HS256", "k",
                     jose_b64_enc(secret, strlen(secret)));
}

static bool has(const json_t *key, const char *name, const char *text) {
    const char *value = json_string_value(json_object_get(key, name));
    return value && strcmp(value, text) == 0;
}

static bool allows(const json_t *key, const char *name, const char *text) {
    return !json_object_get(key, name) || has(key, name, text);
}

// Only the public parts, with the algorithm that the key's type implies.
static json_t *pin_key(const json_t *key) {
    static const char *const kept[] = {"kty", "kid", "crv", "x", "y", "n", "e"};
    bool is_p256 = has(key, "kty", "EC") && has(key, "crv", "P-256");
    const char *algorithm = is_p256 ? "ES256" : "RS256";
    if (!(is_p256 || has(key, "kty", "RSA")) || !allows(key, "alg", algorithm) ||
        !allows(key, "use", "sig")) {
        return NULL;
    }
    json_t *pinned = json_pack("{s:s}", "alg", algorithm);
    for (size_t index = 0; index < COUNT_OF(kept); index++) {
        json_t *value = json_object_get(key, kept[index]);
        if (json_is_string(value)) {
            json_object_set(pinned, kept[index], value);
        }
    }
    return pinned;
}

json_t *jwks_parse(const char *text, size_t length) {
    json_t *document = json_loadb(text, length, 0, NULL);
    const json_t *listed = json_object_get(document, "keys");
    json_t *keys = json_is_array(listed) ? json_array() : NULL;
    for (size_t index = 0; index < MIN_OF(json_array_size(listed), KEYS_MAX); index++) {
        json_t *key = pin_key(json_array_get(listed, index));
        if (key) {
            json_array_append_new(keys, key);
        }
    }
    json_decref(document);
    return keys;
}

// libjose would print about each bad token.
static void say_nothing(void *context, const char *file, int line, uint64_t error,
                        const char *format, va_list arguments) {
    (void)context, (void)file, (void)line, (void)error, (void)format, (void)arguments;
}

static bool is_signed_by(const json_t *key, const jwt *jwt) {
    jose_cfg_t *config = jose_cfg();
    jose_cfg_set_err_func(config, say_nothing, NULL);
    bool is_good = jose_jws_ver(config, jwt->jws, NULL, key, false);
    jose_cfg_decref(config);
    return is_good;
}

enum signature jwks_verify(const json_t *keys, const jwt *jwt) {
    const char *kid = jwt_header(jwt, "kid");
    int tries = 0;
    for (size_t index = 0; index < json_array_size(keys) && tries < TRIES_MAX; index++) {
        const json_t *key = json_array_get(keys, index);
        if (has(key, "alg", jwt_header(jwt, "alg")) && (!kid || allows(key, "kid", kid))) {
            if (is_signed_by(key, jwt)) {
                return SIGNATURE_GOOD;
            }
            tries++;
        }
    }
    return tries > 0 ? SIGNATURE_BAD : SIGNATURE_NO_KEY;
}
