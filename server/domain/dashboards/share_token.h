// A share token is "fws_", its owner's id, a dot and a secret. The store holds only its digest,
// which is also the share's id.
#pragma once

#include "fanwire/arena.h"

// The backend's shares are kept under an id that is reserved and never handed out.
#define SHARE_BACKEND_OWNER "author:0"

typedef struct share_id {
    char text[33];
} share_id;

char *share_token_new(arena *arena, const char *owner);
share_id share_token_id(const char *token);
