#pragma once

#include <stdbool.h>

// Makes a self-signed ECDSA pair for this machine and `host`, unless both files exist. Returns
// false after log_fatal.
bool self_signed_ensure(const char *cert_path, const char *key_path, const char *host);
