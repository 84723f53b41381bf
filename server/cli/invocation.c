#include "invocation.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "fanwire/log.h"
#include "option_rules.h"
#include "option_value.h"

// What getopt_long returns for an operand, and for the first row of the table.
#define CODE_OPERAND 1
#define CODE_FIRST_ROW 256

struct parser {
    invocation *invocation;
    struct text_list words; // the command and its operands
    bool *is_given;         // for each row
};

static struct option *long_options_new(arena *arena) {
    size_t count = option_count();
    struct option *list = arena_alloc(arena, (count + 3) * sizeof *list);
    for (size_t i = 0; i < count; i++) {
        const struct option_row *row = &option_table[i];
        int argument = row->kind == OPTION_SWITCH ? no_argument : required_argument;
        list[i] = (struct option){row->name, argument, NULL, CODE_FIRST_ROW + (int)i};
    }
    list[count] = (struct option){"help", no_argument, NULL, 'h'};
    list[count + 1] = (struct option){"version", no_argument, NULL, 'V'};
    return list;
}

static bool take_flag(struct parser *parser, const struct option_row *row, const char *value) {
    variable_name variable = option_variable(row, "");
    if (row->kind == OPTION_SECRET) {
        return log_fatal("--%s would show a secret to every user of this machine; set %s or "
                         "%s_FILE instead",
                         row->name, variable.text, variable.text);
    }
    if (row->kind == OPTION_REDIS_URL && !url_may_be_shown(value, variable.text)) {
        return false;
    }
    char flag[sizeof variable.text];
    snprintf(flag, sizeof flag, "--%s", row->name);
    parser->is_given[row - option_table] = true;
    invocation *invocation = parser->invocation;
    return option_set(&invocation->options, &invocation->arena, row, flag, value ? value : "true");
}

static bool refuse_flag(int code, const char *word) {
    if (optopt >= CODE_FIRST_ROW) {
        return log_fatal("--%s %s", option_table[optopt - CODE_FIRST_ROW].name,
                         code == ':' ? "needs a value" : "takes no value");
    }
    if (optopt) {
        return log_fatal("unknown flag -%c; see fanwire --help", optopt);
    }
    // What follows the = may be a secret.
    return log_fatal("unknown flag %.*s; see fanwire --help", (int)strcspn(word, "="), word);
}

static bool read_arguments(struct parser *parser, int argc, char **argv) {
    invocation *invocation = parser->invocation;
    const struct option *list = long_options_new(&invocation->arena);
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, "-:hV", list, NULL)) != -1;) {
        if (code == CODE_OPERAND) {
            text_list_add(&parser->words, &invocation->arena, optarg);
        } else if (code == 'h' || code == 'V') {
            invocation->intent = code == 'h' ? INTENT_HELP : INTENT_VERSION;
        } else if (code < CODE_FIRST_ROW) {
            return refuse_flag(code, argv[optind - 1]);
        } else if (!take_flag(parser, &option_table[code - CODE_FIRST_ROW], optarg)) {
            return false;
        }
    }
    while (optind < argc) {
        text_list_add(&parser->words, &invocation->arena, argv[optind++]);
    }
    return true;
}

static bool read_command(invocation *invocation, struct text_list words) {
    if (words.count == 0) {
        return invocation->intent != INTENT_RUN ||
               log_fatal("name a command: serve, import, export or check; see fanwire --help");
    }
    const char *name = words.items[0];
    struct text_list operands = {words.items + 1, words.count - 1};
    invocation->options.operands = operands;
    if (strcmp(name, "help") == 0) {
        invocation->intent = INTENT_HELP;
        return read_command(invocation, operands);
    }
    if (strcmp(name, "manual") == 0 || strcmp(name, "completion") == 0) {
        if (invocation->intent == INTENT_RUN) {
            invocation->intent = name[0] == 'm' ? INTENT_MANUAL : INTENT_COMPLETION;
        }
        return true;
    }
    invocation->command = command_find(name);
    return invocation->command || log_fatal("unknown command '%s'; see fanwire --help", name);
}

// Variables of other commands are ignored, so that one environment can serve them all.
static bool complete_option(struct parser *parser, const struct option_row *row) {
    invocation *invocation = parser->invocation;
    bool belongs = row->commands & invocation->command->bit;
    if (parser->is_given[row - option_table]) {
        return belongs || log_fatal("--%s is not a flag of '%s'; see fanwire %s --help", row->name,
                                    invocation->command->name, invocation->command->name);
    }
    if (row->fallback) {
        option_set(&invocation->options, &invocation->arena, row, row->name, row->fallback);
    }
    return !belongs || option_read_environment(&invocation->options, &invocation->arena, row);
}

bool invocation_read(invocation *invocation, int argc, char **argv) {
    struct parser parser = {
        .invocation = invocation,
        .is_given = arena_alloc(&invocation->arena, option_count() * sizeof(bool)),
    };
    if (!read_arguments(&parser, argc, argv) || !read_command(invocation, parser.words)) {
        return false;
    }
    if (invocation->intent != INTENT_RUN) {
        return true;
    }
    for (const struct option_row *row = option_table; row->name; row++) {
        if (!complete_option(&parser, row)) {
            return false;
        }
    }
    return option_rules_apply(invocation);
}

void invocation_free(invocation *invocation) {
    arena_free(&invocation->arena);
}
