#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "redis/reply.h"
#include "redis/resp.h"

// The numbers are what CLUSTER KEYSLOT answers.
static void keys_fall_in_the_slots_that_redis_gives_them(void **state) {
    (void)state;
    assert_int_equal(redis_slot_of("123456789"), 12739);
    assert_int_equal(redis_slot_of("fw:{123456789}:{fans}"), 12739);
    assert_int_equal(redis_slot_of("a{}{b}"), 15033);
    assert_int_equal(redis_slot_of("a{b"), 13340);
}

static void every_slot_has_a_tag_that_never_changes(void **state) {
    (void)state;
    for (unsigned slot = 0; slot < REDIS_SLOTS; slot++) {
        assert_int_equal(redis_slot_of(redis_slot_tag(slot)), slot);
    }
    assert_string_equal(redis_slot_tag(0), "3560");
}

static void commands_are_written_byte_for_byte(void **state) {
    (void)state;
    buffer out = {0};
    resp_begin(&out, 10);
    resp_text(&out, "");
    resp_int(&out, INT64_MIN);
    assert_string_equal(buffer_text(&out), "*10\r\n$0\r\n\r\n$20\r\n-9223372036854775808\r\n");
    buffer_free(&out);
}

static void a_reply_split_anywhere_is_whole_and_can_be_kept(void **state) {
    (void)state;
    const char wire[] = "*4\r\n*2\r\n$3\r\na\0b\r\n$-1\r\n:-7\r\n$7\r\n1.7e+15\r\n*0\r\n";
    reply_parser *parser = reply_parser_new();
    for (size_t i = 0; i < sizeof wire - 1; i++) {
        assert_null(reply_parser_next(parser));
        reply_parser_feed(parser, &wire[i], 1);
    }
    reply *kept = reply_keep(reply_parser_next(parser));
    reply_parser_free(parser);

    assert_int_equal(reply_count(kept), 4);
    const reply *text = reply_at(reply_at(kept, 0), 0);
    assert_int_equal(reply_length(text), 3);
    assert_memory_equal(reply_text(text), "a\0b", 4);
    assert_int_equal(reply_int(text), 0);
    assert_true(reply_is_nil(reply_at(reply_at(kept, 0), 1)));
    assert_int_equal(reply_int(reply_at(kept, 1)), -7);
    assert_int_equal(reply_int(reply_at(kept, 2)), 1700000000000000);
    assert_null(reply_text(reply_at(reply_at(kept, 4), 0)));
    reply_free(kept);
}

static void errors_have_codes_and_other_protocols_fail(void **state) {
    (void)state;
    const char wire[] = "-BUSYKEY exists\r\nHTTP/1.1 400 Bad Request\r\n";
    reply_parser *parser = reply_parser_new();
    reply_parser_feed(parser, wire, sizeof wire - 1);
    const reply *error = reply_parser_next(parser);
    assert_true(reply_has_code(error, "BUSYKEY"));
    assert_false(reply_has_code(error, "BUSY"));
    assert_null(reply_parser_next(parser));
    assert_true(reply_parser_has_failed(parser));
    reply_parser_free(parser);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_fall_in_the_slots_that_redis_gives_them),
        cmocka_unit_test(every_slot_has_a_tag_that_never_changes),
        cmocka_unit_test(commands_are_written_byte_for_byte),
        cmocka_unit_test(a_reply_split_anywhere_is_whole_and_can_be_kept),
        cmocka_unit_test(errors_have_codes_and_other_protocols_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
