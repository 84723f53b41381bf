#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "fanwire/arena.h"
#include "fanwire/buffer.h"
#include "fanwire/id.h"
#include "fanwire/loop.h"
#include "fanwire/map.h"

static void buffer_writes_every_integer(void **state) {
    (void)state;
    const int64_t numbers[] = {0, -7, 9007199254740993, INT64_MAX, INT64_MIN};
    buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        buffer_add_int(&out, numbers[i]);
        buffer_add_text(&out, " ");
    }
    assert_string_equal(buffer_text(&out),
                        "0 -7 9007199254740993 9223372036854775807 -9223372036854775808 ");
    buffer_free(&out);
}

static void buffer_formats_past_its_capacity(void **state) {
    (void)state;
    buffer out = {0};
    buffer_printf(&out, "a%5000sz", "");
    assert_int_equal(out.length, 5002);
    assert_int_equal(out.data[5001], 'z');
    buffer_free(&out);
}

static void buffer_keeps_text_as_json_text(void **state) {
    (void)state;
    buffer out = {0};
    buffer_add_json_text(&out, "a\"\n\\");
    buffer_add_json_text(&out, NULL);
    assert_string_equal(buffer_text(&out), "\"a\\\"\\n\\\\\"null");
    buffer_free(&out);
}

static void arena_keeps_small_and_large_blocks_apart(void **state) {
    (void)state;
    arena arena = {0};
    const char *first = arena_text(&arena, "first");
    memset(arena_alloc(&arena, 100000), 'x', 100000);
    const char *second = arena_text(&arena, "second");
    assert_string_equal(first, "first");
    assert_string_equal(second, "second");
    arena_free(&arena);
}

static void map_keeps_the_order_of_insertion(void **state) {
    (void)state;
    int values[3];
    map map = {0};
    map_put(&map, "c", &values[0]);
    map_put(&map, "a", &values[1]);
    map_put(&map, "b", &values[2]);
    assert_ptr_equal(map_remove(&map, "c"), &values[0]);
    assert_null(map_get(&map, "c"));
    assert_string_equal(map_key(map_first(&map)), "a");
    assert_ptr_equal(map_value(map_next(map_first(&map))), &values[2]);
    map_clear(&map, NULL);
    assert_int_equal(map_count(&map), 0);
}

static void ids_are_safe_in_keys_lines_and_json(void **state) {
    (void)state;
    const char *const refused[] = {"", "a b", "a{", "a}", "a\"", "a\\", "a\n", "\xc3\xa9"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_false(id_is_valid(refused[i]));
    }
    char longest[ID_MAX + 2] = {0};
    memset(longest, 'a', ID_MAX);
    assert_true(id_is_valid(longest));
    longest[ID_MAX] = 'a';
    assert_false(id_is_valid(longest));
    assert_int_equal(id_kind_of("author:12"), ID_AUTHOR);
    assert_int_equal(id_kind_of("topic:1"), ID_TOPIC);
    assert_int_equal(id_kind_of("author:"), ID_USER);
    assert_int_equal(id_kind_of("topic:1x"), ID_USER);
}

static void count_run(void *context) {
    ++*(int *)context;
}

static void a_task_runs_once_unless_cancelled(void **state) {
    (void)state;
    int runs[2] = {0};
    task twice = {count_run, &runs[0]};
    task cancelled = {count_run, &runs[1]};
    loop *loop = loop_new();
    loop_defer(loop, &twice);
    loop_defer(loop, &cancelled);
    loop_defer(loop, &twice);
    loop_cancel(loop, &cancelled);
    loop_free(loop);
    assert_int_equal(runs[0], 1);
    assert_int_equal(runs[1], 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffer_writes_every_integer),
        cmocka_unit_test(buffer_formats_past_its_capacity),
        cmocka_unit_test(buffer_keeps_text_as_json_text),
        cmocka_unit_test(arena_keeps_small_and_large_blocks_apart),
        cmocka_unit_test(map_keeps_the_order_of_insertion),
        cmocka_unit_test(ids_are_safe_in_keys_lines_and_json),
        cmocka_unit_test(a_task_runs_once_unless_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
