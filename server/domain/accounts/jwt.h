// The form and the claims of a JWT. keyring.h checks its signature.
#pragma once

#include <jansson.h>

#include "fanwire/credentials.h"
#include "fanwire/users.h"

typedef struct jwt {
    json_t *jws; // the three parts, as libjose takes them
    json_t *header;
    json_t *claims;
    char *digest; // of what is signed: an ES256 signature has two valid spellings
} jwt;

// NULL for text that is not a signed JWT in compact form.
jwt *jwt_parse(const char *token);
void jwt_free(jwt *jwt);
// NULL unless the header has a string of that name.
const char *jwt_header(const jwt *jwt, const char *name);
// Checks the claims. Returns NULL and sets the verdict if they do not hold.
identity *jwt_identity(const jwt *jwt, const options *options, int64_t now_ms,
                       struct verdict *verdict);

// The profile fields that claims can set.
#define JWT_FIELDS 3
extern const enum user_field jwt_fields[JWT_FIELDS];
// Points into an identity's `claims`, with NULL for what the token did not have.
void jwt_read_profile(const char *claims, struct user_change *change);
