#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "fanwire/list.h"
#include "fanwire/page_cache.h"

static const list_query place = {.scope = "fans ada",
                                 .is_oldest_first = true,
                                 .after_member = "auth0|x",
                                 .after_score = 1798900000123};

static void a_cursor_gives_its_place_back(void **state) {
    (void)state;
    buffer text = {0};
    arena arena = {0};
    list_query read = {.scope = place.scope};
    cursor_write(&text, &place);
    assert_true(cursor_read(buffer_text(&text), &read, &arena));
    assert_true(read.is_oldest_first);
    assert_int_equal(read.after_score, place.after_score);
    assert_string_equal(read.after_member, place.after_member);
    buffer_free(&text);
    arena_free(&arena);
}

static void a_cursor_that_is_changed_cut_or_misplaced_is_refused(void **state) {
    (void)state;
    buffer text = {0};
    arena arena = {0};
    cursor_write(&text, &place);
    char *cursor = buffer_text(&text);
    assert_false(cursor_read(cursor, &(list_query){.scope = "fans bob"}, &arena));
    for (size_t i = 0; i < text.length; i++) {
        char original = cursor[i];
        cursor[i] = original == 'A' ? 'B' : 'A';
        assert_false(cursor_read(cursor, &(list_query){.scope = place.scope}, &arena));
        cursor[i] = '\0';
        assert_false(cursor_read(cursor, &(list_query){.scope = place.scope}, &arena));
        cursor[i] = original;
    }
    buffer_free(&text);
}

static const struct page_key key = {"ada", &place, 50, false, 1};

static page_cache *live_cache(void) {
    page_cache *cache = page_cache_new();
    page_cache_set_live(cache, true);
    return cache;
}

static void a_page_is_kept_until_its_account_or_a_profile_changes(void **state) {
    (void)state;
    page_cache *cache = live_cache();
    page_cache_put(cache, &key, page_cache_ticket(cache, "ada"), &(buffer){"page", 4});
    assert_memory_equal(page_cache_get(cache, &key)->data, "page", 4);
    assert_null(page_cache_get(cache, &(struct page_key){"ada", &place, 49, false, 1}));
    assert_null(page_cache_get(cache, &(struct page_key){"ada", &place, 50, false, 2}));
    page_cache_forget(cache, "ada");
    assert_null(page_cache_get(cache, &key));
    page_cache_free(cache);
}

static void a_page_read_before_a_change_is_not_kept(void **state) {
    (void)state;
    page_cache *cache = live_cache();
    uint64_t overtaken = page_cache_ticket(cache, "ada");
    page_cache_forget(cache, "ada");
    page_cache_ticket(cache, "ada");
    page_cache_put(cache, &key, overtaken, &(buffer){"old", 3});
    assert_null(page_cache_get(cache, &key));
    page_cache_free(cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cursor_gives_its_place_back),
        cmocka_unit_test(a_cursor_that_is_changed_cut_or_misplaced_is_refused),
        cmocka_unit_test(a_page_is_kept_until_its_account_or_a_profile_changes),
        cmocka_unit_test(a_page_read_before_a_change_is_not_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
