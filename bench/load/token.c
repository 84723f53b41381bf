#include "token.h"

#include <openssl/hmac.h>
#include <sodium.h>
#include <stdlib.h>
#include <time.h>

#include "fanwire/buffer.h"

#define LIFE_SECONDS 3600

static void add_base64(buffer *out, const void *bytes, size_t length) {
    int variant = sodium_base64_VARIANT_URLSAFE_NO_PADDING;
    size_t room = sodium_base64_encoded_len(length, variant);
    buffer_reserve(out, room);
    out->length += strlen(sodium_bin2base64(out->data + out->length, room, bytes, length, variant));
}

char *token_new(const char *secret, int user) {
    const char *header = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";
    long now = time(NULL);
    char *claims =
        text_format("{\"sub\":\"%d\",\"preferred_username\":\"user%d\",\"name\":\"User %d\","
                    "\"picture\":\"https://example.com/%d.png\",\"iat\":%ld,\"exp\":%ld}",
                    user, user, user, user, now, now + LIFE_SECONDS);
    buffer token = {0};
    add_base64(&token, header, strlen(header));
    buffer_add_text(&token, ".");
    add_base64(&token, claims, strlen(claims));
    free(claims);

    unsigned char signature[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    HMAC(EVP_sha256(), secret, (int)strlen(secret), (unsigned char *)token.data, token.length,
         signature, &length);
    buffer_add_text(&token, ".");
    add_base64(&token, signature, length);
    return buffer_text(&token);
}
