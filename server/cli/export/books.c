#include "exporters.h"
#include "fanwire/catalog.h"
#include "fanwire/cell.h"
#include "fanwire/log.h"

struct book_export {
    buffer text;
    bool can_write;
    bool is_done;
    bool was_read;
};

static void write_book(void *context, const struct book *book) {
    struct book_export *export = context;
    if (!export->can_write) {
        return;
    }
    cell_add_text(&export->text, book->title);
    buffer_add_text(&export->text, ",");
    cell_add_names(&export->text, book->authors);
    buffer_add_text(&export->text, ",");
    cell_add_names(&export->text, book->topics);
    const char *rest[] = {book->pages, book->price, book->isbn, book->description};
    for (size_t i = 0; i < COUNT_OF(rest); i++) {
        buffer_add_text(&export->text, ",");
        cell_add_text(&export->text, rest[i]);
    }
    buffer_add_text(&export->text, "\n");
    export->can_write = export_write(&export->text);
}

static void on_done(void *context, bool succeeded) {
    struct book_export *export = context;
    export->is_done = true;
    export->was_read = succeeded;
}

bool export_books(app *app) {
    struct book_export export = {.can_write = true};
    buffer_add_text(&export.text, "title,authors,topics,pages,price,isbn,description\n");
    catalog_each(app, write_book, on_done, &export);
    loop_run_until(app->loop, &export.is_done);
    bool succeeded = export.can_write &&
                     (export.was_read || log_fatal("cannot read the books from Redis")) &&
                     export_write(&export.text);
    buffer_free(&export.text);
    return succeeded;
}
