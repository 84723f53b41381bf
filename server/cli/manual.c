#include <stdio.h>
#include <stdlib.h>

#include "help.h"

static const char ending[] =
    ".SH SIGNALS\n"
    ".TP\n.BR SIGTERM \", \" SIGINT\n"
    "Stop accepting, let calls finish, close the sockets over the drain time, and exit.\n"
    "A second SIGINT ends the wait.\n"
    ".TP\n.B SIGHUP\nLoad the certificate again.\n"
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nSuccess.\n"
    ".TP\n.B 1\nFailure, or a store that check finds inconsistent.\n"
    ".TP\n.B 2\nWrong usage.\n"
    ".SH FILES\n"
    ".TP\n.I ~/.local/state/fanwire\nThe default data directory.\n"
    ".TP\n.I /etc/fanwire/fanwire.env\nSettings of the systemd service.\n"
    ".TP\n.I /var/lib/fanwire\nThe data directory of the systemd service.\n"
    ".TP\n.I /usr/share/doc/fanwire\nThe full manual.\n"
    ".SH SEE ALSO\n.BR redis\\-server (1)\n";

static void print_escaped(const char *text) {
    for (; *text; text++) {
        if (*text == '-') {
            putchar('\\');
        }
        putchar(*text);
    }
}

static void print_commands(void) {
    for (const struct command *command = command_table; command->name; command++) {
        for (const struct command_form *form = command->forms; form->words; form++) {
            printf(".TP\n\\fB%s\\fR ", command->name);
            print_escaped(form->words);
            printf("\n%s.\n", form->help);
        }
    }
    puts(".TP\n\\fBcompletion\\fR bash|zsh|fish\nPrint completion for that shell.\n"
         ".TP\n\\fBmanual\\fR\nPrint this page.");
}

static void print_description(const struct option_row *row) {
    char *description = help_describe(row);
    print_escaped(description);
    puts(".");
    free(description);
}

static void print_flags(unsigned commands) {
    for (const struct option_row *row = option_table; row->name; row++) {
        if (row->commands == commands && row->kind != OPTION_SECRET) {
            printf(".TP\n\\fB\\-\\-");
            print_escaped(row->name);
            printf("\\fR \\fI%s\\fR\n", row->value_name ? row->value_name : "");
            print_description(row);
        }
    }
}

static void print_environment(void) {
    puts(".SH ENVIRONMENT\n"
         "Each flag is also a variable: \\fB\\-\\-data\\-dir\\fR is \\fBFANWIRE_DATA_DIR\\fR.\n"
         "The flag wins. Commas part the values of a repeatable flag.\n"
         "Secrets, and a Redis URL with a password, are refused on the command line.");
    for (const struct option_row *row = option_table; row->name; row++) {
        if (option_has_file_form(row)) {
            printf(".TP\n.BR %s \", \" %s\n", option_variable(row, "").text,
                   option_variable(row, "_FILE").text);
            print_description(row);
        }
    }
}

void manual_print(void) {
    puts(".TH FANWIRE 1 \"\" \"fanwire " FANWIRE_VERSION "\" \"User Commands\"\n"
         ".SH NAME\nfanwire \\- " FANWIRE_DESCRIPTION "\n"
         ".SH SYNOPSIS\n.B fanwire\n.I COMMAND\n.RI [ FLAGS ]\n"
         ".SH DESCRIPTION\n"
         "fanwire keeps who follows whom in Redis, and tells people at once over a WebSocket.\n"
         "Every command works whether or not a server is running.\n"
         ".SH COMMANDS");
    print_commands();
    puts(".SH OPTIONS\n"
         ".TP\n.BR \\-h \", \" \\-\\-help\nShow a summary.\n"
         ".TP\n.BR \\-V \", \" \\-\\-version\nShow the version.");
    print_flags(FOR_ALL);
    for (const struct command *command = command_table; command->name; command++) {
        for (const struct option_row *row = option_table; row->name; row++) {
            if (row->commands == command->bit) {
                printf(".SS %s\n", command->name);
                print_flags(command->bit);
                break;
            }
        }
    }
    print_environment();
    fputs(ending, stdout);
}
