#include <ctype.h>
#include <stdlib.h>

#include "../bulk/await.h"
#include "../bulk/scratch.h"
#include "fanwire/arena.h"
#include "fanwire/catalog.h"
#include "fanwire/cell.h"
#include "importers.h"

#define BOOKS_IN_FLIGHT 200
#define DIGITS "0123456789"

enum { TITLE, AUTHORS, TOPICS, PAGES, PRICE, ISBN, DESCRIPTION, ISBN_10 };

static const struct field book_fields[] = {
    [TITLE] = {"title", FIELD_NAME, "title booktitle"},
    [AUTHORS] = {"authors", FIELD_TEXT, "authors author authornames authorname bookauthor writer"},
    [TOPICS] = {"topics", FIELD_TEXT,
                "topics topic categories category genres genre subjects subject tags"},
    [PAGES] = {"pages", FIELD_TEXT, "pages numpages pagecount numberofpages"},
    [PRICE] = {"price", FIELD_TEXT, "price listprice"},
    [ISBN] = {"isbn", FIELD_TEXT, "isbn13 isbn ean"},
    [DESCRIPTION] = {"description", FIELD_TEXT, "description summary synopsis blurb"},
    [ISBN_10] = {"isbn10", FIELD_TEXT, "isbn10"},
};

const struct layout book_layout = {book_fields, COUNT_OF(book_fields)};

struct book_import {
    app *app;
    struct report *report;
    scratch_set *imagined; // what a dry run would have written
    size_t running;
    bool is_idle;
    enum reply_status failure;
};

struct book_put {
    struct book_import *import;
    // In a dry run: whether an earlier row was the same book, and whether it was the same row.
    bool is_repeat;
    bool is_exact_repeat;
};

// Data frames write whole numbers as 247.0.
static char *without_zero_fraction(char *number) {
    char *rest = number + strspn(number, DIGITS);
    if (rest > number && strcmp(rest, ".0") == 0) {
        *rest = '\0';
    }
    return number;
}

// 1,024 or 1.024: pages are whole, so that is a thousand.
static const char *read_pages(arena *arena, const char *cell) {
    char digits[CELL_DIGITS_MAX];
    const char *rest = cell_read_groups(cell, digits, sizeof digits);
    return without_zero_fraction(arena_text(arena, rest && !*rest ? digits : cell));
}

// Takes 12,50 and 1,234.50 and 1.234,50. 1,234 may be either, and is left for book_problem to
// refuse.
static const char *read_price(arena *arena, const char *cell) {
    char digits[CELL_DIGITS_MAX];
    const char *rest = cell_read_groups(cell, digits, sizeof digits);
    if (rest && !*rest && strpbrk(cell, ",.") && strlen(digits) <= strlen("999999")) {
        return cell;
    }
    char *joined = rest ? text_format("%s%s", digits, rest) : text_copy(cell);
    char *price = arena_text(arena, joined);
    free(joined);
    char *comma = strchr(price, ',');
    if (comma) {
        *comma = '.';
    }
    return price;
}

// ="0002005883" is how many exports keep a spreadsheet from dropping the zeros.
static const char *read_isbn(arena *arena, const char *cell) {
    size_t length = strlen(cell);
    if (length >= 3 && strncmp(cell, "=\"", 2) == 0 && cell[length - 1] == '"') {
        return arena_copy(arena, cell + 2, length - 3);
    }
    return without_zero_fraction(arena_text(arena, cell));
}

static const char *read_book(arena *arena, const char *const *cells, struct book *book) {
    const char *isbn =
        cells[ISBN_10] && (!cells[ISBN] || !*cells[ISBN]) ? cells[ISBN_10] : cells[ISBN];
    *book = (struct book){
        .title = cells[TITLE],
        .pages = cells[PAGES] ? read_pages(arena, cells[PAGES]) : NULL,
        .price = cells[PRICE] ? read_price(arena, cells[PRICE]) : NULL,
        .isbn = isbn ? read_isbn(arena, isbn) : NULL,
        .description = cells[DESCRIPTION],
        .authors = cell_read_names(arena, cells[AUTHORS]),
        .topics = cell_read_names(arena, cells[TOPICS]),
    };
    if (isbn && isdigit((unsigned char)isbn[0]) && strcasestr(isbn, "e+")) {
        return "isbn was rounded by a spreadsheet; save the column as text";
    }
    bool has_sums = (book->pages && *book->pages) || (book->price && *book->price);
    if (strcasecmp(book->title, "total") == 0 && has_sums && book->authors.count == 0 &&
        !(isbn && *isbn)) {
        return "is a row of totals";
    }
    return book_problem(book);
}

static void add_names(buffer *out, struct text_list names) {
    for (size_t i = 0; i < names.count; i++) {
        char *folded = catalog_fold_name(names.items[i]);
        buffer_add_json_text(out, folded);
        free(folded);
    }
    buffer_add_text(out, ";");
}

// The store cannot show a dry run what earlier rows would have done.
static void imagine(scratch_set *imagined, const struct book *book, struct book_put *put) {
    buffer isbn = {0};
    for (const char *at = book->isbn; at && *at; at++) {
        if (*at != '-' && *at != ' ') {
            buffer_printf(&isbn, "%c", toupper((unsigned char)*at));
        }
    }
    bool has_isbn =
        (isbn.length == 10 || isbn.length == 13) && strpbrk(buffer_text(&isbn), "123456789");
    buffer row = {0};
    const char *texts[] = {book->title, book->pages, book->price, book->isbn, book->description};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        buffer_add_json_text(&row, texts[i]);
    }
    add_names(&row, book->authors);
    put->is_repeat = !scratch_set_add(imagined, "book", buffer_text(has_isbn ? &isbn : &row));
    add_names(&row, book->topics);
    put->is_exact_repeat = !scratch_set_add(imagined, "row", buffer_text(&row));
    buffer_free(&row);
    buffer_free(&isbn);
}

static void on_put(void *context, const struct book_result *result) {
    struct book_put *put = context;
    struct book_import *import = put->import;
    if (result->outcome == BOOK_STORE_FAILED) {
        import->failure = result->failure == REPLY_OK ? REPLY_ERROR : result->failure;
    } else if (put->is_repeat) {
        report_row(import->report, put->is_exact_repeat ? FATE_PRESENT : FATE_UPDATED);
    } else {
        report_row(import->report, result->outcome == BOOK_CREATED   ? FATE_IMPORTED
                                   : result->outcome == BOOK_UPDATED ? FATE_UPDATED
                                                                     : FATE_PRESENT);
    }
    import->is_idle = --import->running == 0;
    free(put);
}

static void add_book(struct book_import *import, const struct record *record) {
    arena arena = {0};
    struct book book;
    const char *problem =
        record->problem ? record->problem : read_book(&arena, record->cells, &book);
    if (problem) {
        report_reject(import->report, (struct origin){record->line}, "%s", problem);
    } else {
        struct book_put *put = memory_new(sizeof *put);
        put->import = import;
        if (import->imagined) {
            imagine(import->imagined, &book, put);
        }
        import->running++;
        import->is_idle = false;
        catalog_put(import->app, &book, import->imagined ? BOOK_DRY_RUN : BOOK_IMPORT, on_put, put);
    }
    arena_free(&arena);
}

bool import_books(app *app, table *table, struct report *report) {
    struct book_import import = {app, report, .is_idle = true};
    if (app->options->dry_run && !(import.imagined = scratch_set_new())) {
        return false;
    }
    for (const struct record *record; import.failure == REPLY_OK && (record = table_next(table));) {
        add_book(&import, record);
        if (import.running == BOOKS_IN_FLIGHT) {
            loop_run_until(app->loop, &import.is_idle);
        }
    }
    loop_run_until(app->loop, &import.is_idle);
    scratch_set_free(import.imagined);
    return status_is_ok(import.failure);
}
