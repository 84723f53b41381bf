// The keys that sign the app's tokens: a secret, a JWKS, or both. The JWKS is read again now and
// then, and when a token needs a key that it lacks.
#pragma once

#include "jwt.h"

typedef struct keyring keyring;
typedef void (*keyring_callback)(void *context, struct verdict verdict);

// Returns NULL after log_fatal. A URL that does not answer is no reason to refuse to start.
keyring *keyring_new(app *app);
// Takes NULL.
void keyring_free(keyring *keyring);
// Checks the signature. The token must live until `done`, which may run at once.
void keyring_verify(keyring *keyring, const jwt *jwt, keyring_callback done, void *context);
