// Cursors: any text is safe to read, any place survives the round trip, and no other list takes it.
#include "fanwire/list.h"
#include "fuzz.h"

void fuzz_one(char *text, size_t length, arena *arena) {
    list_query read = {.scope = "fans ada"};
    cursor_read(text, &read, arena);

    list_query place = {.scope = read.scope, .is_oldest_first = length % 2};
    if (length <= sizeof place.after_score) {
        return;
    }
    memcpy(&place.after_score, text, sizeof place.after_score);
    place.after_member = text + sizeof place.after_score;
    buffer cursor = {0};
    cursor_write(&cursor, &place);
    if (cursor_read(buffer_text(&cursor), &read, arena)) {
        assert(read.is_oldest_first == place.is_oldest_first);
        assert(read.after_score == place.after_score);
        assert(strcmp(read.after_member, place.after_member) == 0);
    } else {
        assert(!*place.after_member || strlen(place.after_member) > LIST_MEMBER_MAX);
    }
    read.scope = "fans bob";
    assert(!cursor_read(buffer_text(&cursor), &read, arena));
    buffer_free(&cursor);
}
