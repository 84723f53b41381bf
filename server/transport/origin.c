#include "origin.h"

#include <string.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

bool origin_is_well_formed(const char *origin) {
    size_t scheme = strspn(origin, ALPHANUMERIC "+-.");
    if (scheme == 0 || strncmp(origin + scheme, "://", 3) != 0) {
        return strcmp(origin, "*") == 0;
    }
    const char *host = origin + scheme + 3;
    return host[0] != '\0' && host[strspn(host, ALPHANUMERIC "-._:[]")] == '\0';
}

// Browsers leave the scheme's own port out, but a flag or a proxy may spell it.
static bool is_same_but_for_port(const char *bare, const char *spelled, bool is_https) {
    size_t length = strlen(bare);
    return strncasecmp(bare, spelled, length) == 0 &&
           (spelled[length] == '\0' || strcmp(spelled + length, is_https ? ":443" : ":80") == 0);
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool origin_is_listed(const struct text_list *allowed, const char *origin) {
    for (size_t i = 0; i < allowed->count; i++) {
        if (strcmp(allowed->items[i], "*") == 0 ||
            is_same_but_for_port(origin, allowed->items[i], after(origin, "https://") != NULL)) {
            return true;
        }
    }
    return false;
}

bool origin_is_own(const char *origin, const char *host, bool has_tls) {
    const char *secure = after(origin, "https://");
    const char *authority = secure || has_tls ? secure : after(origin, "http://");
    return authority && is_same_but_for_port(authority, host, secure != NULL);
}
