// CSV files of each layout: a refusal has a reason, the records are as many as were promised, and
// a usable one has valid ids.
#include "cli/import/importers.h"
#include "fanwire/id.h"
#include "fuzz.h"

static void check_record(const struct record *record, const struct layout *layout) {
    for (size_t i = 0; i < layout->count && !record->problem; i++) {
        assert(layout->fields[i].type != FIELD_ID || id_is_valid(record->cells[i]));
    }
}

static void read_table(FILE *file, const struct layout *layout, const char *columns) {
    buffer message = {0};
    table *table = table_open(file, layout, columns, &message);
    assert(table || message.length > 0);
    if (table) {
        int64_t count = 0;
        for (const struct record *record; (record = table_next(table)); count++) {
            check_record(record, layout);
        }
        assert(count == table_record_count(table));
        table_free(table);
    }
    buffer_free(&message);
}

void fuzz_one(char *text, size_t length, arena *arena) {
    (void)arena;
    FILE *file = fmemopen(text, length, "r");
    const struct layout *follows = &relation_find("follows")->layout;
    read_table(file, follows, NULL);
    read_table(file, follows, "follower,followed,-,time");
    read_table(file, follows, text);
    read_table(file, &user_layout, NULL);
    read_table(file, &book_layout, NULL);
    fclose(file);
}
