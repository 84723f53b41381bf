// The certificate and the TLS settings. Made before the workers are forked, so that they all hold
// the same ticket keys and any of them can resume a session.
#pragma once

#include <openssl/ssl.h>

#include "fanwire/options.h"

typedef struct tls tls;

// `host` goes into a self-signed certificate. Returns NULL after log_fatal.
tls *tls_new(const options *options, const char *host);
void tls_free(tls *tls);
bool tls_configure(tls *tls, SSL_CTX *context);
// Reads both files again, for the handshakes that follow. A bad pair is logged and not used.
bool tls_reload(tls *tls);
