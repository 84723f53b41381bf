// What the user asked for. A flag wins over its variable, which wins over the default.
#pragma once

#include "fanwire/arena.h"
#include "option_table.h"

enum intent { INTENT_RUN, INTENT_HELP, INTENT_VERSION, INTENT_MANUAL, INTENT_COMPLETION };

typedef struct invocation {
    enum intent intent;
    const struct command *command; // may be NULL unless the intent is to run
    options options;
    arena arena; // holds what the options point to
} invocation;

// Fills a zeroed invocation, and sets the log level. Returns false after log_fatal.
bool invocation_read(invocation *invocation, int argc, char **argv);
void invocation_free(invocation *invocation);
