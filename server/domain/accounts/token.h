// Built-in tokens: "fwu_SECRET.EXPIRY.ID", with the secret and the id in base64url. The store holds
// only a digest of the whole text, so no part of it can be altered.
#pragma once

#include "fanwire/buffer.h"
#include "fanwire/identity.h"

void token_write_new(buffer *out, const char *id, int64_t expires_ms);
// Whom the token claims to be, or NULL for any other text.
identity *token_read(const char *token);
// A short text that stands for these bytes in the store; free it.
char *token_digest(const char *bytes, size_t length);
// Replaces the buffer's content with the bytes that the base64url stands for.
bool base64url_read(const char *text, size_t length, buffer *out);
