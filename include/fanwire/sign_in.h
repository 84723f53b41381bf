#pragma once

#include "fanwire/request.h"

// For register and login: answers as `auth` does, with the new token, and signs the connection in.
void sign_in_with_new_token(request *request, const char *token);
