#include <stdio.h>

#include "fanwire/catalog.h"
#include "fanwire/listing.h"

struct walk {
    app *app;
    void (*visit)(void *context, const struct book *book);
    void (*done)(void *context, bool succeeded);
    void *context;
};

static const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static struct text_list names_at(const json_t *book, const char *key, const char **space) {
    const json_t *headings = json_object_get(book, key);
    size_t count = MIN_OF(json_array_size(headings), BOOK_HEADINGS_MAX);
    for (size_t index = 0; index < count; index++) {
        space[index] = text_at(json_array_get(headings, index), "name");
    }
    return (struct text_list){space, count};
}

static void visit_item(const struct walk *walk, const char *item) {
    json_t *fields = json_loads(item, 0, NULL);
    const json_t *page_count = json_object_get(fields, "pages");
    char pages[24] = "";
    if (json_is_integer(page_count)) {
        snprintf(pages, sizeof pages, "%lld", (long long)json_integer_value(page_count));
    }
    const char *authors[BOOK_HEADINGS_MAX];
    const char *topics[BOOK_HEADINGS_MAX];
    walk->visit(walk->context, &(struct book){.id = text_at(fields, "id"),
                                              .title = text_at(fields, "title"),
                                              .pages = pages,
                                              .price = text_at(fields, "price"),
                                              .isbn = text_at(fields, "isbn"),
                                              .description = text_at(fields, "description"),
                                              .authors = names_at(fields, "authors", authors),
                                              .topics = names_at(fields, "topics", topics)});
    json_decref(fields);
}

static void read_page(struct walk *walk, struct listing_row after);

static void on_page(void *context, const reply *listing) {
    struct walk *walk = context;
    struct listing_row last = {0};
    for (size_t index = 0; index < listing_count(listing); index++) {
        last = listing_row(listing, index);
        visit_item(walk, last.item);
    }
    if (listing_has_more(listing)) {
        read_page(walk, last);
        return;
    }
    walk->done(walk->context, !reply_failed(listing));
    free(walk);
}

static void read_page(struct walk *walk, struct listing_row after) {
    list_query query = {.is_oldest_first = true,
                        .limit = LIST_LIMIT_MAX,
                        .after_member = after.member,
                        .after_score = after.score};
    redis_call *call = store_area_script(walk->app->store, "library/books", "library");
    redis_arg(call, "");
    redis_arg(call, "");
    list_query_add(&query, call);
    redis_send(call, on_page, walk);
}

void catalog_each(app *app, void (*visit)(void *context, const struct book *book),
                  void (*done)(void *context, bool succeeded), void *context) {
    struct walk *walk = memory_new(sizeof *walk);
    *walk = (struct walk){app, visit, done, context};
    read_page(walk, (struct listing_row){0});
}
