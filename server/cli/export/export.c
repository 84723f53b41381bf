#include <errno.h>
#include <stdlib.h>

#include "exporters.h"
#include "fanwire/commands.h"
#include "fanwire/id.h"
#include "fanwire/log.h"

// A reader such as `head` that has had enough is no news.
static bool explain_write_error(void) {
    return errno != EPIPE && log_fatal("cannot write to standard output: %s", strerror(errno));
}

bool export_write(buffer *text) {
    size_t length = text->length;
    text->length = 0;
    return length == 0 || fwrite(text->data, 1, length, stdout) == length || explain_write_error();
}

static bool usage_is_valid(struct text_list words) {
    const char *kind = words.items[0];
    if (strcmp(kind, "user") == 0) {
        return (words.count == 2 && id_is_valid(words.items[1])) ||
               log_fatal("export user takes one id: " ID_RULE);
    }
    if (!relation_find(kind) && strcmp(kind, "users") != 0 && strcmp(kind, "books") != 0) {
        return log_fatal("cannot export \"%s\"; see fanwire export --help", kind);
    }
    return words.count == 1 ||
           log_fatal("export %s writes to standard output; redirect it with > FILE", kind);
}

int command_export(app *app) {
    struct text_list words = app->options->operands;
    if (!usage_is_valid(words)) {
        return EXIT_USAGE;
    }
    store_warn_if_new(app->store);
    const char *kind = words.items[0];
    const struct relation *relation = relation_find(kind);
    bool succeeded = relation                     ? export_edges(app, relation)
                     : strcmp(kind, "users") == 0 ? export_users(app)
                     : strcmp(kind, "books") == 0 ? export_books(app)
                                                  : export_person(app, words.items[1]);
    return succeeded && (fflush(stdout) == 0 || explain_write_error()) ? EXIT_SUCCESS
                                                                       : EXIT_FAILURE;
}
