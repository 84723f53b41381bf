// Writes commands in Redis's protocol.
#pragma once

#include "fanwire/buffer.h"

// Starts a command of `word_count` words.
void resp_begin(buffer *out, size_t word_count);
void resp_bytes(buffer *out, const void *bytes, size_t length);
void resp_text(buffer *out, const char *text);
void resp_int(buffer *out, int64_t number);
