// Books, and the authors and topics that they are filed under. The whole catalog lies in one slot,
// so that a book and both sides of its links change in one script.
#include "library.h"

#include "fanwire/catalog.h"
#include "fanwire/list.h"
#include "settle.h"

#define BOOK_SHAPE                                                                                 \
    "{id, title, authors:[{id, name}], topics:[{id, name}], pages, price, isbn, description}"
#define HEADINGS_SHAPE "{items:[{id, name, books}], total, next}"
#define NAME_PARAM                                                                                 \
    { "name", PARAM_TEXT, true, .min = 1, .max = HEADING_NAME_MAX }
#define SEARCH_PARAMS PARAMS({"q", PARAM_TEXT, .max = HEADING_NAME_MAX}, LIST_PARAMS)

static const struct method methods[] = {
    {"put_book", "Add a book and announce it, or change one", "{id}", ROLE_BACKEND, METHOD_WRITES,
     PARAMS({"book", PARAM_ID}, {"title", PARAM_TEXT, true, .min = 1, .max = BOOK_TITLE_MAX},
            {"authors", PARAM_TEXTS, .max = BOOK_HEADINGS_MAX},
            {"topics", PARAM_TEXTS, .max = BOOK_HEADINGS_MAX},
            {"pages", PARAM_INT, .max = BOOK_PAGES_MAX}, {"price", PARAM_JSON, .max = 64},
            {"isbn", PARAM_TEXT, .max = BOOK_ISBN_MAX},
            {"description", PARAM_TEXT, .max = BOOK_DESCRIPTION_MAX}),
     handle_put_book},
    {"put_author", "Add or rename an author", "{id}", ROLE_BACKEND, METHOD_WRITES,
     PARAMS({"author", PARAM_ID}, NAME_PARAM), handle_put_author},
    {"put_topic", "Add or rename a topic", "{id}", ROLE_BACKEND, METHOD_WRITES,
     PARAMS({"topic", PARAM_ID}, NAME_PARAM), handle_put_topic},
    {"delete_book", "Delete a book", "{changed}", ROLE_BACKEND, METHOD_WRITES,
     PARAMS({"book", PARAM_ID, true}), handle_delete_book},
    {"delete_author", "Delete an author, but not their books", "{changed}", ROLE_BACKEND,
     METHOD_WRITES, PARAMS({"author", PARAM_ID, true}), handle_delete_author},
    {"delete_topic", "Delete a topic, but not its books", "{changed}", ROLE_BACKEND, METHOD_WRITES,
     PARAMS({"topic", PARAM_ID, true}), handle_delete_topic},
    {"book", "One book", BOOK_SHAPE, ROLES_MEMBERS, 0, PARAMS({"book", PARAM_ID, true}),
     handle_book},
    {"books", "The books that have the author and all the topics",
     "{items:[" BOOK_SHAPE "], total, next}", ROLES_MEMBERS, 0,
     PARAMS({"topics", PARAM_IDS, .max = USERS_PER_CALL}, {"author", PARAM_ID}, LIST_PARAMS),
     handle_books},
    {"authors", "All authors, or those whose name starts with q", HEADINGS_SHAPE, ROLES_MEMBERS, 0,
     SEARCH_PARAMS, handle_authors},
    {"topics", "All topics, or those whose name starts with q", HEADINGS_SHAPE, ROLES_MEMBERS, 0,
     SEARCH_PARAMS, handle_topics},
    {0},
};

redis_call *library_script(const request *request, const char *name) {
    return store_area_script(request->app->store, name, "library");
}

const char *library_kind_name(enum id_kind kind) {
    return kind == ID_AUTHOR ? "author" : "topic";
}

bool library_check_heading(request *request, const char *id, enum id_kind kind) {
    if (id && id_kind_of(id) != kind) {
        request_fail(request, ERROR_INVALID_PARAMS, "expected an id such as %s:1, not %s",
                     library_kind_name(kind), id);
        return false;
    }
    return true;
}

static bool library_start(app *app) {
    journal_register(app->journal, &settle_kind, app);
    return true;
}

const struct domain library_domain = {.methods = methods, .start = library_start};
