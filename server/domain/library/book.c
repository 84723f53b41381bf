// What a book may hold.
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "heading_name.h"

#define DIGITS "0123456789"
#define PRICE_WHOLE_DIGITS 18
#define PRICE_DECIMALS 4

static bool is_text_within(const char *text, size_t most) {
    if (!text) {
        return true;
    }
    // jansson refuses what is not UTF-8.
    json_t *string = strlen(text) <= most ? json_string(text) : NULL;
    bool is_valid = string != NULL;
    json_decref(string);
    return is_valid;
}

static bool is_blank(const char *text) {
    return !text || text[strspn(text, " \t\r\n")] == '\0';
}

static bool are_pages_valid(const char *pages) {
    return !pages ||
           (pages[strspn(pages, DIGITS)] == '\0' && strtoll(pages, NULL, 10) <= BOOK_PAGES_MAX);
}

static bool is_price_valid(const char *price) {
    if (!price || !*price) {
        return true;
    }
    size_t whole = strspn(price, DIGITS);
    const char *rest = price + whole;
    size_t decimals = *rest == '.' ? strspn(rest + 1, DIGITS) : 0;
    if (decimals > 0) {
        rest += 1 + decimals;
    }
    return whole > 0 && whole <= PRICE_WHOLE_DIGITS && decimals <= PRICE_DECIMALS && !*rest;
}

static bool are_names_valid(struct text_list names) {
    struct heading_name name;
    for (size_t index = 0; index < names.count; index++) {
        if (!heading_name_read(names.items[index], &name)) {
            return false;
        }
    }
    return true;
}

const char *book_problem(const struct book *book) {
    if (is_blank(book->title)) {
        return "title is empty";
    }
    if (!is_text_within(book->title, BOOK_TITLE_MAX)) {
        return "title must be at most 1000 bytes of UTF-8";
    }
    if (!are_pages_valid(book->pages)) {
        return "pages must be a whole number from 0 to 1000000";
    }
    if (!is_price_valid(book->price)) {
        return "price must be a decimal such as \"12.50\", with no sign and at most 4 decimals";
    }
    if (!is_text_within(book->isbn, BOOK_ISBN_MAX)) {
        return "isbn must be at most 32 bytes of UTF-8";
    }
    if (!is_text_within(book->description, BOOK_DESCRIPTION_MAX)) {
        return "description must be at most 16384 bytes of UTF-8";
    }
    if (book->authors.count > BOOK_HEADINGS_MAX || book->topics.count > BOOK_HEADINGS_MAX) {
        return "a book has at most 32 authors and 32 topics";
    }
    if (!are_names_valid(book->authors)) {
        return "each of the authors must be " HEADING_NAME_RULE;
    }
    if (!are_names_valid(book->topics)) {
        return "each of the topics must be " HEADING_NAME_RULE;
    }
    return NULL;
}
