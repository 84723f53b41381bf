// The offsets are those of OpenSSL 3.0 with AES-GCM, from tracing SSL_read and SSL_write with
// `valgrind --tool=lackey --trace-mem=yes`.
#include "tls_footprint.h"

#include <stdint.h>
#include <sys/uio.h>
#include <unistd.h>

#include "fanwire/memory.h"

#define KNOWN_VERSION 0x300
#define KEY_IN_CIPHER 0xa8
#define USED_IN_SESSION 0x360
#define BIO_SIZE 0x70
#define CIPHER_SIZE 0xb8
#define KEY_SIZE 0x3c0

static const size_t cipher_in_ssl[] = {[TLS_READ] = 0x848, [TLS_WRITE] = 0x878};

// Through the kernel, which refuses a bad address where the processor would end the process.
static const char *pointer_at(const char *block, size_t offset) {
    const char *pointer = NULL;
    struct iovec to = {&pointer, sizeof pointer};
    struct iovec from = {(char *)block + offset, sizeof pointer};
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == sizeof pointer ? pointer : NULL;
}

struct tls_footprint tls_footprint_of(const SSL *ssl) {
    struct tls_footprint footprint = {0};
    if (OpenSSL_version_num() >> 20 != KNOWN_VERSION) {
        return footprint;
    }
    footprint.ssl = (const char *)ssl;
    footprint.session = (const char *)SSL_get_session(ssl);
    footprint.bio = (const char *)SSL_get_wbio(ssl);
    for (size_t way = 0; way < COUNT_OF(cipher_in_ssl); way++) {
        footprint.cipher[way] = pointer_at(footprint.ssl, cipher_in_ssl[way]);
        footprint.key[way] =
            footprint.cipher[way] ? pointer_at(footprint.cipher[way], KEY_IN_CIPHER) : NULL;
    }
    return footprint;
}

void tls_footprint_prefetch(const struct tls_footprint *footprint, enum tls_direction direction) {
    static const uint16_t used_in_ssl[][25] = {
        [TLS_READ] = {0x0,   0x40,  0x80,  0xa0,  0x190, 0x1b0,  0x2e0,  0x4c0,  0x840,  0x870,
                      0x910, 0x9e0, 0xa20, 0xc60, 0xc90, 0x12a0, 0x12e0, 0x1ca0, 0x1cd0, 0x1d00},
        [TLS_WRITE] = {0x0,   0x40,  0x80,   0xa0,   0x180,  0x1a0,  0x2e0, 0x4c0,
                       0x860, 0x890, 0x910,  0x9e0,  0xa20,  0xa90,  0xba0, 0xc70,
                       0xca0, 0xcd0, 0x1cb0, 0x1ce0, 0x1d00, 0x1d50, 0x1d60},
    };
    if (!footprint->ssl) {
        return;
    }
    memory_prefetch_line(footprint->session + USED_IN_SESSION);
    memory_prefetch(footprint->bio, BIO_SIZE);
    memory_prefetch(footprint->cipher[direction], CIPHER_SIZE);
    for (size_t i = 0; i < COUNT_OF(used_in_ssl[0]); i++) {
        memory_prefetch_line(footprint->ssl + used_in_ssl[direction][i]);
    }
    memory_prefetch(footprint->key[direction], KEY_SIZE);
}
