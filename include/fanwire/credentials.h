// Tokens of every kind: built-in, JWT, the API key and share tokens. Checking one has two steps,
// so that a connection can listen for revocation before the store is asked.
#pragma once

#include "fanwire/app.h"
#include "fanwire/errors.h"
#include "fanwire/identity.h"

// Valid until the callback returns. A 503 error says nothing about the token.
struct verdict {
    enum error error;
    const char *message;
};

// Finds whom the token claims to be, checking what needs no store: form, signature and time.
// `done` may run at once, and owns the identity, which is NULL with an error.
void credentials_read(app *app, const char *token,
                      void (*done)(void *context, identity *identity, struct verdict verdict),
                      void *context);

// Asks the store whether the token holds: not revoked, and its user neither deleted nor suspended.
// The first time, it also creates a JWT's user, stores its claims and fills in a share's grant.
// The caller keeps the identity alive until `done`, which may run at once.
void credentials_confirm(app *app, identity *identity,
                         void (*done)(void *context, struct verdict verdict), void *context);
