#include "secure.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <signal.h>
#include <string.h>

#include "fanwire/log.h"

static const char *first_error(void) {
    unsigned long error = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
    ERR_clear_error();
    return reason ? reason : "the connection was closed";
}

static bool load_files(SSL_CTX *context, const struct redis_url *url) {
    if (!url->ca_file) {
        SSL_CTX_set_default_verify_paths(context);
    } else if (!SSL_CTX_load_verify_locations(context, url->ca_file, NULL)) {
        return log_fatal("cannot use %s as the CA of Redis: %s", url->ca_file, first_error());
    }
    if (url->cert_file &&
        (!SSL_CTX_use_certificate_chain_file(context, url->cert_file) ||
         !SSL_CTX_use_PrivateKey_file(context, url->key_file, SSL_FILETYPE_PEM))) {
        return log_fatal("cannot use %s and %s as the client certificate for Redis: %s",
                         url->cert_file, url->key_file, first_error());
    }
    return true;
}

SSL_CTX *secure_context_new(const struct redis_url *url) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    if (!context) {
        log_fatal("cannot set up TLS for Redis: %s", first_error());
        return NULL;
    }
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    if (!load_files(context, url)) {
        SSL_CTX_free(context);
        return NULL;
    }
    // OpenSSL writes without MSG_NOSIGNAL.
    signal(SIGPIPE, SIG_IGN);
    return context;
}

SSL *secure_session_new(SSL_CTX *context, int fd, const char *host) {
    SSL *session = SSL_new(context);
    if (!session) {
        return NULL;
    }
    SSL_set_fd(session, fd);
    SSL_set_connect_state(session);
    ASN1_OCTET_STRING *address = a2i_IPADDRESS(host);
    if (!address) {
        SSL_set_tlsext_host_name(session, host);
    }
    ASN1_OCTET_STRING_free(address);
    return session;
}

static bool names_host(X509 *certificate, const char *host) {
    const int not_an_address = -2;
    int match = X509_check_ip_asc(certificate, host, 0);
    if (match == not_an_address) {
        match = X509_check_host(certificate, host, 0, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS, NULL);
    }
    return match == 1;
}

bool secure_is_expected_peer(SSL *session, const char *host, const struct redis_url *url) {
    X509 *certificate = SSL_get0_peer_certificate(session);
    return certificate &&
           (names_host(certificate, host) || names_host(certificate, url->endpoints[0].host));
}

void secure_describe_failure(SSL *session, char *text, size_t size) {
    const char *reason = first_error();
    long verdict = SSL_get_verify_result(session);
    if (verdict == X509_V_OK) {
        snprintf(text, size, "TLS failed: %s", reason);
    } else {
        snprintf(text, size, "its certificate is not trusted: %s (name a private CA with ?ca=FILE)",
                 X509_verify_cert_error_string(verdict));
    }
}
