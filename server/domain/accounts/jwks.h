// Sets of keys, as JSON arrays of JWKs. Each key allows one algorithm, whatever a token says.
#pragma once

#include "jwt.h"

enum signature { SIGNATURE_GOOD, SIGNATURE_BAD, SIGNATURE_NO_KEY };

json_t *jwks_from_secret(const char *secret);
// The RS256 and ES256 signing keys of a JWKS document. NULL if the text is not such a document.
json_t *jwks_parse(const char *text, size_t length);
// `keys` may be NULL.
enum signature jwks_verify(const json_t *keys, const jwt *jwt);
