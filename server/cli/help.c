#include "help.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fanwire/memory.h"

#define HELP_COLUMN 30
#define LINE_WIDTH 80

char *help_describe(const struct option_row *row) {
    if (row->kind == OPTION_SECRET && row->min > 0) {
        return text_format("%s (%" PRId64 " characters or more)", row->help, row->min);
    }
    return row->fallback ? text_format("%s (default: %s)", row->help, row->fallback)
                         : text_copy(row->help);
}

// Finishes a line on which `column` characters stand.
static void print_wrapped(int column, const char *text) {
    if (column > HELP_COLUMN - 2) {
        column = LINE_WIDTH;
    }
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", MAX_OF(HELP_COLUMN - column, 1), "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_option(const struct option_row *row) {
    int column = row->kind == OPTION_SECRET ? printf("  %s", option_variable(row, "").text)
                                            : printf("  --%s", row->name);
    if (row->value_name) {
        column += printf(" %s", row->value_name);
    }
    char *description = help_describe(row);
    print_wrapped(column, description);
    free(description);
}

static void print_forms(const struct command *command) {
    for (const struct command_form *form = command->forms; form->words; form++) {
        print_wrapped(
            printf("  fanwire %s%s%s", command->name, *form->words ? " " : "", form->words),
            form->help);
    }
}

static void print_flags(const char *whose, unsigned commands) {
    bool has_heading = false;
    for (const struct option_row *row = option_table; row->name; row++) {
        if (row->commands == commands && row->kind != OPTION_SECRET) {
            if (!has_heading) {
                printf("\nFlags of %s:\n", whose);
                has_heading = true;
            }
            print_option(row);
        }
    }
}

static void print_environment(unsigned commands) {
    puts("\nEach flag is also a variable: --data-dir is FANWIRE_DATA_DIR. Secrets are only\n"
         "variables, and NAME_FILE reads one from a file:");
    print_wrapped(printf("  FANWIRE_REDIS"), "The URL for --redis, when it holds a password");
    for (const struct option_row *row = option_table; row->name; row++) {
        if (row->kind == OPTION_SECRET && (row->commands & commands)) {
            print_option(row);
        }
    }
}

void help_print(const struct command *command) {
    unsigned commands = command ? command->bit : FOR_ALL;
    puts("Usage: fanwire COMMAND [FLAGS]\n" FANWIRE_DESCRIPTION ".\n");
    for (const struct command *each = command_table; each->name; each++) {
        if (each->bit & commands) {
            print_forms(each);
        }
    }
    if (!command) {
        print_wrapped(printf("  fanwire completion SHELL"),
                      "Print completion for bash, zsh or fish");
        print_wrapped(printf("  fanwire manual"), "Print the man page");
    }
    print_flags("every command", FOR_ALL);
    print_wrapped(printf("  -h, --help"), "Show this help");
    print_wrapped(printf("  -V, --version"), "Show the version");
    for (const struct command *each = command_table; each->name; each++) {
        if (each->bit & commands) {
            print_flags(each->name, each->bit);
        }
    }
    print_environment(commands);
    puts("\nExit status: 0 success, 1 failure, 2 wrong usage.");
}
