// Argon2id beside the loop, a few at a time, from a bounded queue.
#pragma once

#include "fanwire/request.h"

#define PASSWORD_MIN 8
#define PASSWORD_MAX 1024

typedef struct hasher hasher;
// The hash lives as long as the request. It is NULL for a password that did not match.
typedef void (*hasher_callback)(request *request, const char *hash);

hasher *hasher_new(loop *loop);
// Fails every request that waits, and every later one.
void hasher_stop(hasher *hasher);
void hasher_free(hasher *hasher);

// Each calls `then` later, or fails the request as overloaded.
void hasher_hash(hasher *hasher, request *request, const char *password, hasher_callback then);
// Takes as long without a hash as with one, so the time does not tell whether an account exists.
void hasher_verify(hasher *hasher, request *request, const char *password, const char *hash,
                   hasher_callback then);
bool hasher_is_hash(const char *text);
