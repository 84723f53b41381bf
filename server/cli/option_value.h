// Turns the text of a flag, a variable or a default into its field of `options`.
#pragma once

#include "fanwire/arena.h"
#include "option_table.h"

// `source` names the flag or variable in an error. A list gains one item. The text must outlive the
// options. Returns false after log_fatal.
bool option_set(options *options, arena *arena, const struct option_row *row, const char *source,
                const char *text);
// Sets the option from its variable or that variable's _FILE form, if either is there.
bool option_read_environment(options *options, arena *arena, const struct option_row *row);
void text_list_add(struct text_list *list, arena *arena, const char *text);
