// The option table, printed for people and for their shells. All of it goes to standard output.
#pragma once

#include "option_table.h"

// For one command, or for all of them with NULL.
void help_print(const struct command *command);
// The man page, in roff.
void manual_print(void);
// Returns false after log_fatal for a shell other than bash, zsh or fish.
bool completion_print(const char *shell);

// An option's help with its default and its least length, as one sentence. The caller frees it.
char *help_describe(const struct option_row *row);
