#include "share_token.h"

#include <sodium.h>

#include "fanwire/id.h"
#include "fanwire/shares.h"

#define TOKEN_PREFIX "fws_"
#define SECRET_BYTES 24
#define ENCODING sodium_base64_VARIANT_URLSAFE_NO_PADDING

static void add_encoded(buffer *out, const void *bytes, size_t length) {
    char text[sodium_base64_ENCODED_LEN(ID_MAX, ENCODING)];
    buffer_add_text(out, sodium_bin2base64(text, sizeof text, bytes, length, ENCODING));
}

char *share_token_new(arena *arena, const char *owner) {
    unsigned char secret[SECRET_BYTES];
    randombytes_buf(secret, sizeof secret);
    buffer text = {0};
    buffer_add_text(&text, TOKEN_PREFIX);
    add_encoded(&text, owner, strlen(owner));
    buffer_add_text(&text, ".");
    add_encoded(&text, secret, sizeof secret);
    char *token = arena_copy(arena, text.data, text.length);
    buffer_free(&text);
    return token;
}

share_id share_token_id(const char *token) {
    share_id id;
    unsigned char digest[sizeof id.text / 2];
    crypto_generichash(digest, sizeof digest, (const unsigned char *)token, strlen(token), NULL, 0);
    sodium_bin2hex(id.text, sizeof id.text, digest, sizeof digest);
    return id;
}

identity *shares_read_token(const char *token) {
    if (strncmp(token, TOKEN_PREFIX, strlen(TOKEN_PREFIX)) != 0) {
        return NULL;
    }
    const char *encoded = token + strlen(TOKEN_PREFIX);
    char owner[ID_MAX + 1] = {0};
    size_t length = 0;
    if (sodium_base642bin((unsigned char *)owner, ID_MAX, encoded, strcspn(encoded, "."), NULL,
                          &length, NULL, ENCODING) != 0 ||
        strlen(owner) != length || !id_is_valid(owner)) {
        return NULL;
    }
    identity *claimed = memory_new(sizeof *claimed);
    claimed->role = ROLE_SHARE;
    claimed->subject = text_copy(owner);
    claimed->digest = text_copy(share_token_id(token).text);
    return claimed;
}
