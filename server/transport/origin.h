// Which web pages may use this server.
#pragma once

#include "fanwire/options.h"

// "scheme://host[:port]", or "*" for every page.
bool origin_is_well_formed(const char *origin);
bool origin_is_listed(const struct text_list *allowed, const char *origin);
// Whether the page came from the server that `host`, a Host header, names. Without TLS of our own a
// proxy may have added it, so then either scheme counts.
bool origin_is_own(const char *origin, const char *host, bool has_tls);
