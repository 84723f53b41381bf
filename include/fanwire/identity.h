// Who a token stands for.
#pragma once

#include "fanwire/method.h"
#include "fanwire/options.h"

// What a share token may read.
struct grant {
    struct text_list users;
    bool all; // and every public account
    bool alerts;
};

// Held by every signed-in connection, so it stays small.
typedef struct identity {
    enum role role;
    // The user's id. For a share token, the account whose `recheck` line announces its revocation.
    // NULL for the backend.
    char *subject;
    char *digest;        // of the token, to find it in the store
    int64_t issued_ms;   // 0 if unknown
    int64_t expires_ms;  // 0 if never
    char *claims;        // the profile from a JWT, until it is stored; one allocation
    struct grant *grant; // for a share token, once confirmed; one allocation
} identity;

// Frees each pointer with free(). Takes NULL.
void identity_free(identity *identity);
// Without the claims and the grant: enough to confirm the token again.
identity *identity_copy(const identity *original);
bool grant_names(const struct grant *grant, const char *id);
