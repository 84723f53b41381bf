// What no single row can say: options that need each other, and defaults that are worked out.
#pragma once

#include "invocation.h"

// Returns false after log_fatal.
bool option_rules_apply(invocation *invocation);
// For a Redis URL on the command line. With a password in it, returns false after log_fatal, which
// names `variable` as the way out.
bool url_may_be_shown(const char *url, const char *variable);
