// Every command and every option, once. Parsing, the environment, --help, the man page and shell
// completion all read these tables.
#pragma once

#include "fanwire/app.h"

enum command_bit { FOR_SERVE = 1, FOR_IMPORT = 2, FOR_EXPORT = 4, FOR_CHECK = 8 };
#define FOR_ALL (FOR_SERVE | FOR_IMPORT | FOR_EXPORT | FOR_CHECK)
#define WORKERS_MAX 256

struct command_form {
    const char *words; // what follows the command's name
    const char *help;
};

struct command {
    const char *name;
    enum command_bit bit;
    const struct command_form *forms; // ends with NULL words
    const char *subjects;             // choices for the first operand; NULL if it takes none
    int (*run)(app *app);             // NULL for `serve`, which makes an app in each worker
};

enum option_kind {
    OPTION_SWITCH,    // bool
    OPTION_NUMBER,    // int64_t, from `min` to `max`
    OPTION_TEXT,      // const char *
    OPTION_LIST,      // struct text_list: a repeatable flag, or commas in the variable
    OPTION_SECRET,    // text of at least `min` bytes, only from the variable or its _FILE form
    OPTION_REDIS_URL, // a secret if it holds a password, otherwise text
};

struct option_row {
    const char *name;
    const char *value_name; // FILE and DIR complete as paths, and a|b as a choice
    enum option_kind kind;
    size_t offset;     // in `options`
    unsigned commands; // of command_bit
    const char *help;
    const char *fallback; // parsed like a value that the user gave
    int64_t min;
    int64_t max;
    bool is_rate_limit; // lifted by --no-rate-limits
};

typedef struct variable_name {
    char text[64];
} variable_name;

// Both end with a NULL name.
extern const struct command command_table[];
extern const struct option_row option_table[];

const struct command *command_find(const char *name);
size_t option_count(void);
// FANWIRE_NAME, followed by `suffix`.
variable_name option_variable(const struct option_row *row, const char *suffix);
// Whether the option is a flag of any of these commands. A secret never is.
bool option_is_flag_of(const struct option_row *row, unsigned commands);
bool option_has_file_form(const struct option_row *row);
