// Built-in tokens, share tokens, JWTs and key sets: a token names a valid id, and a made-up
// signature never verifies.
#include <sodium.h>

#include "domain/accounts/jwks.h"
#include "domain/accounts/token.h"
#include "fanwire/id.h"
#include "fanwire/shares.h"
#include "fuzz.h"

#define ENCODING sodium_base64_VARIANT_URLSAFE_NO_PADDING
#define NOW_MS 1800000000000

static void check_identity(identity *identity) {
    assert(!identity || id_is_valid(identity->subject));
    identity_free(identity);
}

static void read_jwt(const char *token, const json_t *keys) {
    jwt *jwt = jwt_parse(token);
    if (jwt) {
        assert(jwks_verify(keys, jwt) != SIGNATURE_GOOD);
        const options options = {.jwt_id_claim = "sub", .jwt_issuer = "i", .jwt_audience = "a"};
        struct verdict verdict = {0};
        identity *identity = jwt_identity(jwt, &options, NOW_MS, &verdict);
        assert(identity || verdict.error);
        check_identity(identity);
        jwt_free(jwt);
    }
}

// Each line becomes one part, so that the fuzzer can change the JSON inside.
static char *encode_lines(char *text, arena *arena) {
    buffer token = {0};
    for (char *line; (line = strsep(&text, "\n"));) {
        size_t size = sodium_base64_encoded_len(strlen(line), ENCODING);
        buffer_add_text(&token, sodium_bin2base64(arena_alloc(arena, size), size,
                                                  (unsigned char *)line, strlen(line), ENCODING));
        buffer_add_text(&token, text ? "." : "");
    }
    char *copy = arena_text(arena, buffer_text(&token));
    buffer_free(&token);
    return copy;
}

void fuzz_one(char *text, size_t length, arena *arena) {
    check_identity(token_read(text));
    check_identity(shares_read_token(text));
    json_decref(jwks_parse(text, length));
    json_t *keys = jwks_from_secret("a secret of at least thirty-two bytes");
    read_jwt(text, keys);
    read_jwt(encode_lines(text, arena), keys);
    json_decref(keys);
}
