#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "../bulk/await.h"
#include "../bulk/scratch.h"
#include "fanwire/commands.h"
#include "fanwire/log.h"
#include "importers.h"

// The input is read twice, which a pipe does not allow.
static FILE *spool(FILE *input, const char *name) {
    FILE *copy = scratch_open();
    char bytes[BUFSIZ];
    for (size_t length; copy && !ferror(copy) && (length = fread(bytes, 1, sizeof bytes, input));) {
        fwrite(bytes, 1, length, copy);
    }
    if (copy && (ferror(input) || ferror(copy) || fflush(copy) != 0)) {
        log_fatal("cannot %s %s: %s", ferror(input) ? "read" : "make a temporary copy of", name,
                  strerror(errno));
        fclose(copy);
        return NULL;
    }
    return copy;
}

static FILE *open_input(const char *path) {
    if (strcmp(path, "-") == 0) {
        return spool(stdin, "standard input");
    }
    FILE *file = fopen(path, "re");
    struct stat status;
    if (!file) {
        log_fatal("cannot read %s: %s", path, strerror(errno));
    } else if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode)) {
        FILE *copy = spool(file, path);
        fclose(file);
        return copy;
    }
    return file;
}

static bool record_format(app *app) {
    return store_check_format(app->store, app->loop, !app->options->dry_run);
}

// The ranking and histories then show the import even if no server runs.
static int finish(app *app, struct report *report, bool is_complete) {
    if (is_complete && !app->options->dry_run) {
        progress_show(&report->progress, "updating rankings");
        await_journal(app);
    }
    return report_finish(report, is_complete);
}

static table *open_table(FILE *file, const struct layout *layout, const char *path,
                         struct report *report) {
    buffer message = {0};
    progress_show(&report->progress, "reading the file");
    table *table = table_open(file, layout, report->options->columns, &message);
    progress_clear(&report->progress);
    report->progress = (progress){0}; // so that the count of rows shows at once
    char *rest = buffer_text(&message);
    if (!table) {
        log_fatal("%s: %s. Nothing was changed", strcmp(path, "-") ? path : "standard input", rest);
    }
    for (char *line; table && (line = strsep(&rest, "\n")) && *line;) {
        progress_print(&report->progress, stderr, "%s", line);
    }
    buffer_free(&message);
    return table;
}

static int import_file(app *app, const char *kind, const char *path) {
    const struct relation *relation = relation_find(kind);
    const struct layout *layout = relation                     ? &relation->layout
                                  : strcmp(kind, "users") == 0 ? &user_layout
                                                               : &book_layout;
    struct report report = {.options = app->options};
    FILE *file = open_input(path);
    table *table = file ? open_table(file, layout, path, &report) : NULL;
    int exit_code = EXIT_FAILURE;
    if (table) {
        report.expected = table_record_count(table);
        bool is_complete =
            record_format(app) && (relation ? import_edges(app, relation, table, &report)
                                   : layout == &user_layout ? import_users(app, table, &report)
                                                            : import_books(app, table, &report));
        exit_code = finish(app, &report, is_complete);
        table_free(table);
    }
    if (file) {
        fclose(file);
    }
    return exit_code;
}

static bool usage_is_valid(const options *options) {
    const char *kind = options->operands.items[0];
    if (strcmp(kind, "redis") == 0) {
        if (options->operands.count != 2 || options->columns) {
            return log_fatal("import redis takes one URL and --follow-key, and no --columns");
        }
        return follow_key_is_valid(options->follow_key);
    }
    if (!relation_find(kind) && strcmp(kind, "users") != 0 && strcmp(kind, "books") != 0) {
        return log_fatal("cannot import \"%s\"; see fanwire import --help", kind);
    }
    if (options->follow_key) {
        return log_fatal("--follow-key is only for import redis");
    }
    return options->operands.count == 2 ||
           log_fatal("import %s takes one file, or - for standard input", kind);
}

int command_import(app *app) {
    if (!usage_is_valid(app->options)) {
        return EXIT_USAGE;
    }
    const char *const *words = app->options->operands.items;
    if (strcmp(words[0], "redis") != 0) {
        return import_file(app, words[0], words[1]);
    }
    struct report report = {.options = app->options};
    return finish(app, &report, record_format(app) && import_redis(app, words[1], &report));
}
