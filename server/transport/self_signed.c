#include "self_signed.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

#include "address.h"
#include "fanwire/buffer.h"
#include "fanwire/log.h"

// The longest life that Apple's systems accept.
#define VALID_DAYS 825
#define CLOCK_SKEW_SECONDS 3600

static bool add_extension(X509 *cert, int kind, const char *value) {
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, kind, value);
    bool is_added = extension && X509_add_ext(cert, extension, -1);
    X509_EXTENSION_free(extension);
    return is_added;
}

static void add_name(buffer *names, const char *host) {
    struct network address;
    if (host[0] && strcmp(host, "localhost") != 0 && strcmp(host, "127.0.0.1") != 0) {
        buffer_printf(names, ",%s:%s", network_parse(host, &address) ? "IP" : "DNS", host);
    }
}

static bool add_names(X509 *cert, const char *host) {
    char machine[HOST_NAME_MAX + 1] = "";
    gethostname(machine, sizeof machine - 1);
    buffer names = {0};
    buffer_add_text(&names, "DNS:localhost,IP:127.0.0.1,IP:::1");
    add_name(&names, machine);
    add_name(&names, host);
    bool is_added = add_extension(cert, NID_subject_alt_name, buffer_text(&names));
    buffer_free(&names);
    return is_added;
}

static bool fill_and_sign(X509 *cert, EVP_PKEY *key, const char *host) {
    uint64_t serial;
    randombytes_buf(&serial, sizeof serial);
    X509_NAME *name = X509_get_subject_name(cert);
    return X509_set_version(cert, X509_VERSION_3) &&
           ASN1_INTEGER_set_uint64(X509_get_serialNumber(cert), serial) &&
           X509_time_adj_ex(X509_getm_notBefore(cert), 0, -CLOCK_SKEW_SECONDS, NULL) &&
           X509_time_adj_ex(X509_getm_notAfter(cert), VALID_DAYS, -CLOCK_SKEW_SECONDS, NULL) &&
           X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                      (const unsigned char *)"fanwire self-signed", -1, -1, 0) &&
           X509_set_issuer_name(cert, name) && X509_set_pubkey(cert, key) &&
           add_extension(cert, NID_basic_constraints, "critical,CA:FALSE") &&
           add_extension(cert, NID_ext_key_usage, "serverAuth") && add_names(cert, host) &&
           X509_sign(cert, key, EVP_sha256());
}

// Writes the key if there is one, or else the certificate. The file appears whole or not at all.
static bool save(const char *path, const EVP_PKEY *key, const X509 *cert) {
    char *draft = text_format("%s.new", path);
    unlink(draft);
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, key ? 0600 : 0644);
    BIO *file = fd < 0 ? NULL : BIO_new_fd(fd, BIO_CLOSE);
    bool is_saved = file &&
                    (key ? PEM_write_bio_PrivateKey(file, key, NULL, NULL, 0, NULL, NULL)
                         : PEM_write_bio_X509(file, cert)) &&
                    fsync(fd) == 0 && rename(draft, path) == 0;
    if (!is_saved) {
        log_fatal("cannot write %s: %s", path, strerror(errno));
    }
    BIO_free(file);
    free(draft);
    return is_saved;
}

static bool make_pair(const char *cert_path, const char *key_path, const char *host) {
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *cert = X509_new();
    bool is_made = key && cert && fill_and_sign(cert, key, host);
    if (!is_made) {
        log_fatal("cannot make a self-signed certificate; give --tls-cert and --tls-key");
    }
    // The certificate comes last, so that a crash cannot leave it beside another key.
    unlink(cert_path);
    is_made = is_made && save(key_path, key, NULL) && save(cert_path, NULL, cert);
    if (is_made) {
        log_info("made a self-signed certificate, which browsers will warn about: %s", cert_path);
    }
    X509_free(cert);
    EVP_PKEY_free(key);
    return is_made;
}

bool self_signed_ensure(const char *cert_path, const char *key_path, const char *host) {
    // Two servers may start on one data directory at once.
    char *lock_path = text_format("%s.lock", cert_path);
    int lock = open(lock_path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    free(lock_path);
    if (lock < 0) {
        return log_fatal("cannot write %s: %s", cert_path, strerror(errno));
    }
    flock(lock, LOCK_EX);
    bool is_there = (access(cert_path, F_OK) == 0 && access(key_path, F_OK) == 0) ||
                    make_pair(cert_path, key_path, host);
    close(lock);
    return is_there;
}
