// Share tokens: read-only links.
#pragma once

#include "fanwire/credentials.h"
#include "fanwire/request.h"

// For credentials_read: the identity that a share token claims, or NULL for any other text.
identity *shares_read_token(const char *token);
// For credentials_confirm.
void shares_confirm(app *app, identity *identity,
                    void (*done)(void *context, struct verdict verdict), void *context);
// Calls `then`, at once for any caller but a share token, if the caller may read the profiles and
// counts of these accounts. Otherwise fails the request. The ids must live as long as the request.
void shares_guard(request *request, const char *const *ids, size_t count,
                  void (*then)(struct request *request));
// Fails the request as shares_guard does.
void shares_refuse(request *request);
