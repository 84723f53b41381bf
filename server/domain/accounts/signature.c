#include "signature.h"

#include <sodium.h>
#include <stdio.h>

#define SECRET_PREFIX "whsec_"

bool signature_read_secret(const char *secret, buffer *key) {
    bool has_prefix = strncmp(secret, SECRET_PREFIX, strlen(SECRET_PREFIX)) == 0;
    const char *encoded = has_prefix ? secret + strlen(SECRET_PREFIX) : secret;
    size_t length = strlen(encoded);
    buffer_reserve(key, length);
    if (sodium_base642bin((unsigned char *)key->data, length, encoded, length, "=", &key->length,
                          NULL, sodium_base64_VARIANT_ORIGINAL_NO_PADDING) == 0) {
        return key->length > 0;
    }
    key->length = 0;
    buffer_add_text(key, secret);
    return !has_prefix;
}

void signature_write(char out[SIGNATURE_SIZE], const buffer *key, const char *message_id,
                     int64_t seconds, const char *body, size_t length) {
    buffer head = {0};
    buffer_printf(&head, "%s.%lld.", message_id, (long long)seconds);
    crypto_auth_hmacsha256_state state;
    unsigned char mac[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_init(&state, (const unsigned char *)key->data, key->length);
    crypto_auth_hmacsha256_update(&state, (const unsigned char *)head.data, head.length);
    crypto_auth_hmacsha256_update(&state, (const unsigned char *)body, length);
    crypto_auth_hmacsha256_final(&state, mac);
    buffer_free(&head);

    size_t used = (size_t)snprintf(out, SIGNATURE_SIZE, "v1,");
    sodium_bin2base64(out + used, SIGNATURE_SIZE - used, mac, sizeof mac,
                      sodium_base64_VARIANT_ORIGINAL);
}
