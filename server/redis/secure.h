// TLS towards Redis. The certificate is always verified; there is no way to turn that off.
#pragma once

#include <openssl/ssl.h>

#include "url.h"

// Returns NULL after log_fatal for a file that cannot be used.
SSL_CTX *secure_context_new(const struct redis_url *url);
SSL *secure_session_new(SSL_CTX *context, int fd, const char *host);
// After the handshake: whether the certificate names the host that was dialled, or the URL's first.
// A Cluster gives its nodes by address, while their certificates often hold only the common name.
bool secure_is_expected_peer(SSL *session, const char *host, const struct redis_url *url);
// Why the last operation failed.
void secure_describe_failure(SSL *session, char *text, size_t size);
