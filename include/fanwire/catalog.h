// The library's books, for the methods and the command line alike. docs/library.md has the keys.
#pragma once

#include "fanwire/app.h"

#define BOOK_TITLE_MAX 1000
#define BOOK_DESCRIPTION_MAX 16384
#define BOOK_ISBN_MAX 32
#define BOOK_PAGES_MAX 1000000
#define BOOK_HEADINGS_MAX 32 // authors, and as many topics
#define HEADING_NAME_MAX 200

// Every value is text, so that none is rounded. NULL leaves what a stored book has, and "" is none.
struct book {
    const char *id; // NULL for a new book
    const char *title;
    const char *pages;
    const char *price;
    const char *isbn;
    const char *description;
    // Names, which are matched ignoring case. With NULL `items` a stored book keeps its own.
    struct text_list authors;
    struct text_list topics;
};

enum book_outcome { BOOK_CREATED, BOOK_UPDATED, BOOK_UNCHANGED, BOOK_UNKNOWN, BOOK_STORE_FAILED };

// Valid until the callback returns.
struct book_result {
    enum book_outcome outcome;
    enum reply_status failure; // with BOOK_STORE_FAILED
    const char *id;
};

enum book_mode {
    // Without an id the book is new, and is announced.
    BOOK_PUT,
    // Announces nothing. Updates the book with the same ISBN; without an ISBN, the one that agrees
    // in everything but its topics.
    BOOK_IMPORT,
    // Tells what BOOK_IMPORT would do, and writes nothing.
    BOOK_DRY_RUN,
};

typedef void (*book_callback)(void *context, const struct book_result *result);

// Why the book cannot be stored, as a constant text that names the field, or NULL if it can.
const char *book_problem(const struct book *book);
// The text by which an author's or a topic's name is matched; free it. NULL for a bad name.
char *catalog_fold_name(const char *name);

// Copies the book, which must have no problem. Puts take effect in the order made. `done` runs
// once, never inside this function. The caller bounds how many it has in flight.
void catalog_put(app *app, const struct book *book, enum book_mode mode, book_callback done,
                 void *context);

// Hands every book to `visit`, oldest first, with "" for a value that it lacks. Then `done` runs
// once, never inside this function.
void catalog_each(app *app, void (*visit)(void *context, const struct book *book),
                  void (*done)(void *context, bool succeeded), void *context);
