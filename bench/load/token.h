#pragma once

// An HS256 JWT, with a profile, for the user whose id is this number. The caller frees it.
char *token_new(const char *secret, int user);
