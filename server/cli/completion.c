#include <stdio.h>
#include <string.h>

#include "fanwire/log.h"
#include "help.h"

#define SHELLS "bash zsh fish"

enum value { VALUE_NONE, VALUE_FREE, VALUE_FILE, VALUE_DIRECTORY, VALUE_CHOICE };

static enum value value_of(const struct option_row *row) {
    if (!row->value_name) {
        return VALUE_NONE;
    }
    if (strstr(row->value_name, "FILE")) {
        return VALUE_FILE;
    }
    if (strcmp(row->value_name, "DIR") == 0) {
        return VALUE_DIRECTORY;
    }
    return strchr(row->value_name, '|') ? VALUE_CHOICE : VALUE_FREE;
}

// Prints the shell's text for the option's kind of value, then any choices and `after_choices`.
static void print_value(const struct option_row *row, const char *const texts[],
                        const char *after_choices) {
    fputs(texts[value_of(row)], stdout);
    if (value_of(row) == VALUE_CHOICE) {
        for (const char *letter = row->value_name; *letter; letter++) {
            putchar(*letter == '|' ? ' ' : *letter);
        }
        fputs(after_choices, stdout);
    }
}

static void print_command_names(void) {
    for (const struct command *command = command_table; command->name; command++) {
        printf("%s ", command->name);
    }
    printf("completion manual help");
}

static void print_bash_command(const struct command *command) {
    printf("    %s) subjects='%s' flags='--help", command->name,
           command->subjects ? command->subjects : "");
    for (const struct option_row *row = option_table; row->name; row++) {
        if (option_is_flag_of(row, command->bit)) {
            printf(" --%s", row->name);
        }
    }
    puts("' ;;");
}

static void print_bash(void) {
    static const char *const values[] = {"", "-W ''", "-f", "-d", "-W '"};
    puts("_fanwire_offer() { mapfile -t COMPREPLY < <(compgen \"$@\" -- \"$current\"); }\n"
         "_fanwire() {\n"
         "  local current=$2 previous=$3 subjects='' flags=''\n"
         "  case $previous in");
    for (const struct option_row *row = option_table; row->name; row++) {
        if (value_of(row) != VALUE_NONE) {
            printf("    --%s) _fanwire_offer ", row->name);
            print_value(row, values, "'");
            puts("; return ;;");
        }
    }
    printf("  esac\n  if ((COMP_CWORD == 1)); then _fanwire_offer -W '");
    print_command_names();
    puts(" --help --version'; return; fi\n  case ${COMP_WORDS[1]} in");
    for (const struct command *command = command_table; command->name; command++) {
        print_bash_command(command);
    }
    puts("    completion) subjects='" SHELLS "' ;;\n"
         "  esac\n"
         "  if [[ $current == -* || -z $subjects ]]; then _fanwire_offer -W \"$flags\"\n"
         "  elif ((COMP_CWORD == 2)); then _fanwire_offer -W \"$subjects\"\n"
         "  else _fanwire_offer -f; fi\n"
         "}\n"
         "complete -o filenames -F _fanwire fanwire");
}

static void print_zsh_command(const struct command *command) {
    static const char *const values[] = {"", "=:value: ", "=:file:_files", "=:directory:_files -/",
                                         "=:value:("};
    printf("  %s) _arguments --help '1:command:'", command->name);
    if (command->subjects) {
        printf(" '2:subject:(%s)' '3:file:_files'", command->subjects);
    }
    for (const struct option_row *row = option_table; row->name; row++) {
        if (option_is_flag_of(row, command->bit)) {
            printf(" \\\n    '%s--%s", row->kind == OPTION_LIST ? "*" : "", row->name);
            print_value(row, values, ")");
            putchar('\'');
        }
    }
    puts(" ;;");
}

static void print_zsh(void) {
    puts("#compdef fanwire\ncase $words[2] in");
    for (const struct command *command = command_table; command->name; command++) {
        print_zsh_command(command);
    }
    printf("  completion) _arguments '1:command:' '2:shell:(" SHELLS ")' ;;\n"
           "  *) _arguments --help --version '1:command:(");
    print_command_names();
    puts(")' ;;\nesac");
}

static void print_fish_command(const struct command *command) {
    static const char *const values[] = {"", " -x", " -rF", " -xa '(__fish_complete_directories)'",
                                         " -xa '"};
    const char *start = "complete -c fanwire -n '__fish_seen_subcommand_from";
    if (command->subjects) {
        printf("%s %s; and not __fish_seen_subcommand_from %s' -a '%s'\n", start, command->name,
               command->subjects, command->subjects);
        printf("%s %s' -F\n", start, command->subjects);
    }
    for (const struct option_row *row = option_table; row->name; row++) {
        if (option_is_flag_of(row, command->bit)) {
            printf("%s %s' -l %s", start, command->name, row->name);
            print_value(row, values, "'");
            putchar('\n');
        }
    }
}

static void print_fish(void) {
    printf("complete -c fanwire -f\n"
           "complete -c fanwire -s h -l help\n"
           "complete -c fanwire -s V -l version\n"
           "complete -c fanwire -n '__fish_seen_subcommand_from completion' -a '" SHELLS "'\n"
           "complete -c fanwire -n __fish_use_subcommand -a '");
    print_command_names();
    puts("'");
    for (const struct command *command = command_table; command->name; command++) {
        print_fish_command(command);
    }
}

bool completion_print(const char *shell) {
    if (strcmp(shell, "bash") == 0) {
        print_bash();
    } else if (strcmp(shell, "zsh") == 0) {
        print_zsh();
    } else if (strcmp(shell, "fish") == 0) {
        print_fish();
    } else {
        return log_fatal("'completion' needs one of: " SHELLS);
    }
    return true;
}
