// The catalog lies in one slot, so lib/catalog_rules.lua judges it in place. A subject's detail
// names the rule.
#include "fanwire/catalog.h"

#include <stdlib.h>

#include "sweeps.h"

#define NUMBER_DIGITS_MAX 15

static redis_call *library_call(app *app, const char *script, const char *first,
                                const char *second) {
    redis_call *call = store_area_script(app->store, script, "library");
    redis_arg(call, first);
    redis_arg(call, second);
    return call;
}

static size_t ask_catalog(app *app, struct subject subject, redis_call **calls) {
    calls[0] = library_call(app, "check/catalog", subject.detail, subject.id);
    return 1;
}

static void judge_catalog(struct subject subject, reply *const *answers, buffer *fault) {
    (void)subject;
    const char *sentence = reply_text(reply_at(answers[0], 1));
    buffer_add_text(fault, sentence ? sentence : "");
}

static bool mend_catalog(app *app, struct subject subject) {
    reply *heading = await_call(app, library_call(app, "check/heading", subject.id, ""));
    if (!heading) {
        return false;
    }
    const char *name = reply_text(reply_at(heading, 1));
    char *folded = name ? catalog_fold_name(name) : NULL;
    redis_call *call = library_call(app, "check/mend_catalog", subject.detail, subject.id);
    redis_arg(call, folded ? folded : "");
    free(folded);
    reply_free(heading);
    return await_success(app, call);
}

static const struct inspection catalog_inspection = {"catalog", ask_catalog, judge_catalog,
                                                     mend_catalog};

static size_t ask_account(app *app, struct subject heading, redis_call **calls) {
    calls[0] = library_call(app, "check/heading", heading.id, "");
    calls[1] = account_call(app, "check/user", heading.id);
    return 2;
}

static void judge_account(struct subject heading, reply *const *answers, buffer *fault) {
    const char *name = reply_text(reply_at(answers[0], 1));
    const reply *user = reply_at(answers[1], 1);
    const char *account_name = reply_text(reply_at(user, STORED_NAME));
    bool is_live = state_is_live(reply_text(reply_at(user, STORED_STATE)));
    if (is_live && !name) {
        buffer_printf(fault, "%s has an account, but is not in the catalog", heading.id);
    } else if (name && !is_live) {
        buffer_printf(fault, "%s is in the catalog, but has no account", heading.id);
    } else if (name && (!account_name || strcmp(name, account_name) != 0)) {
        buffer_printf(fault, "%s has one name in the catalog and another in its account",
                      heading.id);
    }
}

static bool mend_account(app *app, struct subject heading) {
    redis_call *call = library_call(app, "check/journal", "heading", "library");
    redis_arg(call, heading.id);
    return await_success(app, call);
}

const struct inspection heading_account_inspection = {"heading", ask_account, judge_account,
                                                      mend_account};

// What follows fw:library:{library}:
static const char *key_name(const char *key) {
    return strchr(key, '}') + strlen("}:");
}

static struct subject book_of(const char *key, const char *member, arena *arena) {
    (void)key, (void)arena;
    size_t digits = strspn(member, "0123456789");
    bool is_number = digits > 0 && digits <= NUMBER_DIGITS_MAX && !member[digits];
    return (struct subject){is_number ? member : NULL, "book"};
}

static struct subject book_key_of(const char *key, const char *member, arena *arena) {
    (void)key, (void)arena;
    return (struct subject){member, "book_key"};
}

static struct subject heading_of(const char *key, const char *member, arena *arena) {
    (void)key, (void)arena;
    bool is_heading = id_is_valid(member) && id_kind_of(member) != ID_USER;
    return (struct subject){is_heading ? member : NULL, "heading"};
}

// "START MEMBER", where START is the key's name up to its last `mark`.
static const char *qualify(const char *key, char mark, const char *member, arena *arena) {
    const char *name = key_name(key);
    char *text = text_format("%.*s %s", (int)(strrchr(name, mark) - name), name, member);
    const char *kept = arena_text(arena, text);
    free(text);
    return kept;
}

static struct subject name_of(const char *key, const char *member, arena *arena) {
    return (struct subject){qualify(key, '_', member, arena), "name"};
}

static struct subject link_of(const char *key, const char *member, arena *arena) {
    return (struct subject){qualify(key, ':', member, arena), "link"};
}

// Finds books that no list names, and the links from each heading.
static bool sweep_library_keys(void *checker, const char *const *keys, size_t count) {
    char numbers[WALK_KEYS_MAX][NUMBER_DIGITS_MAX + 1];
    struct subject books[WALK_KEYS_MAX];
    size_t book_count = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = key_name(keys[i]);
        char heading[ID_MAX + 1] = {0};
        memcpy(heading, name,
               MIN_OF(ID_MAX, strlen(name) - MIN_OF(strlen(name), strlen(":books"))));
        if (sscanf(name, "book:%15[0-9]", numbers[book_count]) == 1) {
            books[book_count] = (struct subject){numbers[book_count], "book"};
            book_count++;
        } else if (id_kind_of(heading) != ID_USER &&
                   strcmp(name + strlen(heading), ":books") == 0 &&
                   !sweep_collection(checker, (struct collection){keys[i], COLLECTION_SORTED_SET},
                                     &catalog_inspection, link_of)) {
            return false;
        }
    }
    return checker_inspect(checker, &catalog_inspection, books, book_count);
}

bool sweep_catalog(checker *checker) {
    // Faults are mended in this order, so what is missing comes back before what is stray goes.
    static const struct {
        const char *name;
        enum collection_type type;
        const struct inspection *inspection;
        struct subject (*subject_of)(const char *key, const char *member, arena *arena);
    } indexes[] = {
        {"names", COLLECTION_HASH, &catalog_inspection, heading_of},
        {"names", COLLECTION_HASH, &heading_account_inspection, heading_of},
        {"folded", COLLECTION_HASH, &catalog_inspection, heading_of},
        {"authors", COLLECTION_SORTED_SET, &catalog_inspection, heading_of},
        {"topics", COLLECTION_SORTED_SET, &catalog_inspection, heading_of},
        {"author_ids", COLLECTION_HASH, &catalog_inspection, name_of},
        {"topic_ids", COLLECTION_HASH, &catalog_inspection, name_of},
        {"author_index", COLLECTION_SORTED_SET, &catalog_inspection, name_of},
        {"topic_index", COLLECTION_SORTED_SET, &catalog_inspection, name_of},
        {"books", COLLECTION_SORTED_SET, &catalog_inspection, book_of},
        {"book_keys", COLLECTION_SORTED_SET, &catalog_inspection, book_key_of},
    };
    app *app = checker_app(checker);
    for (size_t i = 0; i < COUNT_OF(indexes); i++) {
        store_key key = store_area_key(app->store, "library", indexes[i].name);
        if (!sweep_collection(checker, (struct collection){key.text, indexes[i].type},
                              indexes[i].inspection, indexes[i].subject_of)) {
            return false;
        }
    }
    store_key pattern = store_area_key(app->store, "library", "*");
    return walk_keys(app, app->redis, pattern.text, sweep_library_keys, checker);
}
