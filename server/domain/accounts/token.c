#include "token.h"

#include <sodium.h>
#include <stdlib.h>

#include "fanwire/id.h"

#define PREFIX "fwu_"
#define SECRET_BYTES 32
#define DIGEST_BYTES 18
#define BASE64URL sodium_base64_VARIANT_URLSAFE_NO_PADDING

static void add_base64url(buffer *out, const void *bytes, size_t length) {
    size_t size = sodium_base64_encoded_len(length, BASE64URL);
    buffer_reserve(out, size);
    sodium_bin2base64(out->data + out->length, size, bytes, length, BASE64URL);
    out->length += size - 1;
}

bool base64url_read(const char *text, size_t length, buffer *out) {
    out->length = 0;
    buffer_reserve(out, length);
    return sodium_base642bin((unsigned char *)out->data, length, text, length, NULL, &out->length,
                             NULL, BASE64URL) == 0;
}

char *token_digest(const char *bytes, size_t length) {
    unsigned char digest[DIGEST_BYTES];
    crypto_generichash(digest, sizeof digest, (const unsigned char *)bytes, length, NULL, 0);
    buffer text = {0};
    add_base64url(&text, digest, sizeof digest);
    char *copy = text_copy(buffer_text(&text));
    buffer_free(&text);
    return copy;
}

void token_write_new(buffer *out, const char *id, int64_t expires_ms) {
    unsigned char secret[SECRET_BYTES];
    randombytes_buf(secret, sizeof secret);
    buffer_add_text(out, PREFIX);
    add_base64url(out, secret, sizeof secret);
    buffer_printf(out, ".%lld.", (long long)expires_ms);
    add_base64url(out, id, strlen(id));
}

identity *token_read(const char *token) {
    const char *dot = strchr(token, '.');
    if (strncmp(token, PREFIX, strlen(PREFIX)) != 0 || !dot) {
        return NULL;
    }
    char *end = NULL;
    int64_t expires_ms = strtoll(dot + 1, &end, 10);
    buffer id = {0};
    identity *identity = NULL;
    if (expires_ms > 0 && *end == '.' && base64url_read(end + 1, strlen(end + 1), &id) &&
        id_is_valid(buffer_text(&id))) {
        identity = memory_new(sizeof *identity);
        *identity = (struct identity){ROLE_USER, text_copy(buffer_text(&id)),
                                      token_digest(token, strlen(token)), .expires_ms = expires_ms};
    }
    buffer_free(&id);
    return identity;
}
