// Signs outgoing messages as Standard Webhooks specifies.
#pragma once

#include <stdbool.h>

#include "fanwire/buffer.h"

#define SIGNATURE_SIZE 48

// Adds the key that the secret stands for: base64, with or without "whsec_" before it, or else the
// text itself. False for "whsec_" and then anything but base64.
bool signature_read_secret(const char *secret, buffer *key);
// Writes "v1," and the MAC in base64.
void signature_write(char out[SIGNATURE_SIZE], const buffer *key, const char *message_id,
                     int64_t seconds, const char *body, size_t length);
