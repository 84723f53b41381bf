// Where OpenSSL keeps what it touches for one connection's record. With thousands of connections,
// waiting for those 40 cache lines takes longer than the cryptography, so they are asked for early.
//
// OpenSSL does not publish the places. They are only ever hints: a wrong one costs time, no more.
#pragma once

#include <openssl/ssl.h>

enum tls_direction { TLS_READ, TLS_WRITE };

// A zeroed one asks for nothing.
struct tls_footprint {
    const char *ssl, *session, *bio;
    const char *cipher[2], *key[2]; // by direction
};

// After the handshake.
struct tls_footprint tls_footprint_of(const SSL *ssl);
void tls_footprint_prefetch(const struct tls_footprint *footprint, enum tls_direction direction);
