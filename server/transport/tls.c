#include "tls.h"

#include <openssl/err.h>
#include <sodium.h>
#include <string.h>

#include "fanwire/folder.h"
#include "fanwire/log.h"
#include "self_signed.h"

#define TICKET_KEYS_SIZE 80
// Left alone, OpenSSL also agrees to larger groups that triple the cost of a handshake.
#define GROUPS "X25519:P-256"
#define TLS12_CIPHERS "ECDHE+AES128+AESGCM:ECDHE+CHACHA20:ECDHE+AESGCM"
#define TLS13_CIPHERS "TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256:TLS_AES_256_GCM_SHA384"

struct tls {
    char *cert_path;
    char *key_path;
    // Holds the checked pair. Each handshake takes it from here, so a reload is one swap and can
    // change the type of key.
    SSL_CTX *pair;
    unsigned char ticket_keys[TICKET_KEYS_SIZE];
};

static int refuse_to_prompt(char *passphrase, int size, int is_writing, void *context) {
    (void)passphrase, (void)size, (void)is_writing, (void)context;
    return -1;
}

static char *describe_failure(const char *what, const char *path, const char *expected) {
    unsigned long error = ERR_peek_error();
    if (ERR_SYSTEM_ERROR(error)) {
        return text_format("cannot read the TLS %s %s: %s", what, path,
                           strerror(ERR_GET_REASON(error)));
    }
    const char *reason = ERR_reason_error_string(error);
    return text_format("cannot use the TLS %s %s: it must be %s (%s)", what, path, expected,
                       reason ? reason : "unreadable");
}

// Returns what is wrong, or NULL.
static char *fill_pair(const tls *tls, SSL_CTX *pair) {
    SSL_CTX_set_default_passwd_cb(pair, refuse_to_prompt);
    // The key goes first: a certificate that does not match then drops it without an error.
    if (!SSL_CTX_use_PrivateKey_file(pair, tls->key_path, SSL_FILETYPE_PEM)) {
        return describe_failure("key", tls->key_path, "a PEM private key with no passphrase");
    }
    if (!SSL_CTX_use_certificate_chain_file(pair, tls->cert_path)) {
        return describe_failure("certificate", tls->cert_path, "a PEM certificate chain");
    }
    if (!SSL_CTX_check_private_key(pair)) {
        return text_format("the TLS key %s does not match the certificate %s", tls->key_path,
                           tls->cert_path);
    }
    return NULL;
}

static char *load_pair(tls *tls) {
    ERR_clear_error();
    SSL_CTX *pair = SSL_CTX_new(TLS_server_method());
    char *problem = pair ? fill_pair(tls, pair) : text_copy("cannot start OpenSSL");
    ERR_clear_error();
    SSL_CTX_free(problem ? pair : tls->pair);
    if (!problem) {
        tls->pair = pair;
    }
    return problem;
}

static bool find_files(tls *tls, const options *options, const char *host) {
    if (options->tls_cert && options->tls_key) {
        tls->cert_path = text_copy(options->tls_cert);
        tls->key_path = text_copy(options->tls_key);
        return true;
    }
    if (options->tls_cert || options->tls_key) {
        return log_fatal("--tls-cert and --tls-key go together");
    }
    tls->cert_path = text_format("%s/tls-cert.pem", options->data_dir);
    tls->key_path = text_format("%s/tls-key.pem", options->data_dir);
    return folder_make(options->data_dir) &&
           self_signed_ensure(tls->cert_path, tls->key_path, host);
}

static bool load_first_pair(tls *tls) {
    char *problem = load_pair(tls);
    if (problem) {
        log_fatal("%s", problem);
        free(problem);
        return false;
    }
    if (X509_cmp_current_time(X509_get0_notAfter(SSL_CTX_get0_certificate(tls->pair))) < 0) {
        log_warn("the TLS certificate %s has expired", tls->cert_path);
    }
    return true;
}

tls *tls_new(const options *options, const char *host) {
    tls *tls = memory_new(sizeof *tls);
    randombytes_buf(tls->ticket_keys, sizeof tls->ticket_keys);
    if (!find_files(tls, options, host) || !load_first_pair(tls)) {
        tls_free(tls);
        return NULL;
    }
    return tls;
}

void tls_free(tls *tls) {
    if (tls) {
        SSL_CTX_free(tls->pair);
        free(tls->cert_path);
        free(tls->key_path);
        free(tls);
    }
}

bool tls_reload(tls *tls) {
    char *problem = load_pair(tls);
    if (!problem) {
        return true;
    }
    log_error("keeping the old certificate: %s", problem);
    free(problem);
    return false;
}

static int give_certificate(SSL *ssl, void *context) {
    SSL_CTX *pair = ((tls *)context)->pair;
    STACK_OF(X509) *chain = NULL;
    SSL_CTX_get0_chain_certs(pair, &chain);
    return SSL_use_cert_and_key(ssl, SSL_CTX_get0_certificate(pair), SSL_CTX_get0_privatekey(pair),
                                chain, 1);
}

bool tls_configure(tls *tls, SSL_CTX *context) {
    SSL_CTX_set_cert_cb(context, give_certificate, tls);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_PRIORITIZE_CHACHA);
    // Tickets carry the whole session, so a worker remembers nothing.
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    return SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) &&
           SSL_CTX_set1_groups_list(context, GROUPS) &&
           SSL_CTX_set_cipher_list(context, TLS12_CIPHERS) &&
           SSL_CTX_set_ciphersuites(context, TLS13_CIPHERS) &&
           SSL_CTX_set_num_tickets(context, 1) &&
           SSL_CTX_set_tlsext_ticket_keys(context, tls->ticket_keys, sizeof tls->ticket_keys);
}
