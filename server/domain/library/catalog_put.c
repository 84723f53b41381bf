#include <stdlib.h>
#include <string.h>

#include "fanwire/memory.h"
#include "heading_name.h"
#include "settle.h"

// As library/put_book spells them.
static const char *const modes[] = {
    [BOOK_PUT] = "put", [BOOK_IMPORT] = "import", [BOOK_DRY_RUN] = "dry_run"};
static const char *const outcomes[] = {[BOOK_CREATED] = "created",
                                       [BOOK_UPDATED] = "updated",
                                       [BOOK_UNCHANGED] = "unchanged",
                                       [BOOK_UNKNOWN] = "unknown"};

struct put {
    app *app;
    book_callback done;
    void *context;
    reply *answer;
};

static void add_field(redis_call *call, const char *value) {
    char *marked = value ? text_format("=%s", value) : text_copy("");
    redis_arg(call, marked);
    free(marked);
}

// JSON has no leading zeros.
static const char *without_leading_zeros(const char *digits) {
    while (digits && digits[0] == '0' && digits[1]) {
        digits++;
    }
    return digits;
}

// Leaves out blank names and repeats.
static void add_names(redis_call *call, struct text_list given) {
    struct heading_name names[BOOK_HEADINGS_MAX];
    size_t count = 0;
    for (size_t index = 0; index < MIN_OF(given.count, COUNT_OF(names)); index++) {
        bool is_kept = heading_name_read(given.items[index], &names[count]) && *names[count].folded;
        for (size_t earlier = 0; is_kept && earlier < count; earlier++) {
            is_kept = strcmp(names[earlier].folded, names[count].folded) != 0;
        }
        count += is_kept;
    }
    redis_arg_int(call, given.items ? (int64_t)count : -1);
    for (size_t index = 0; index < count; index++) {
        redis_arg(call, names[index].shown);
        redis_arg(call, names[index].folded);
    }
}

static enum book_outcome outcome_of(const reply *answer) {
    const char *word = reply_text(reply_at(answer, 0));
    for (size_t index = 0; word && index < COUNT_OF(outcomes); index++) {
        if (strcmp(word, outcomes[index]) == 0) {
            return (enum book_outcome)index;
        }
    }
    return BOOK_STORE_FAILED;
}

static void on_settled(void *context) {
    struct put *put = context;
    struct book_result result = {outcome_of(put->answer), reply_status(put->answer),
                                 reply_text(reply_at(put->answer, 1))};
    put->done(put->context, &result);
    reply_free(put->answer);
    free(put);
}

static void on_put(void *context, const reply *answer) {
    struct put *put = context;
    put->answer = reply_keep(answer);
    settle_headings(put->app, put->answer, on_settled, put);
}

void catalog_put(app *app, const struct book *book, enum book_mode mode, book_callback done,
                 void *context) {
    struct put *put = memory_new(sizeof *put);
    *put = (struct put){app, done, context};
    redis_call *call = store_area_script(app->store, "library/put_book", "library");
    redis_arg(call, modes[mode]);
    redis_arg(call, book->id ? book->id : "");
    add_field(call, book->title);
    add_field(call, without_leading_zeros(book->pages));
    add_field(call, book->price);
    add_field(call, book->isbn);
    add_field(call, book->description);
    add_names(call, book->authors);
    add_names(call, book->topics);
    redis_send(call, on_put, put);
}
