#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "domain/webhooks/webhook.h"

static bool conflict(const char *first, const char *second) {
    webhook *a = webhook_parse(first);
    webhook *b = webhook_parse(second);
    bool conflicts = webhook_conflicts(a, b);
    assert_int_equal(conflicts, webhook_conflicts(b, a));
    free(a);
    free(b);
    return conflicts;
}

static void a_pair_is_ordered_either_way_round(void **state) {
    (void)state;
    assert_true(conflict("1.1 follow a b 5 1", "1.2 unfollow a b 5 0"));
    assert_true(conflict("1.1 follow a b 5 1", "1.2 block b a 5 0"));
    assert_false(conflict("1.1 follow a b 5 1", "1.2 follow a c 5 1"));
    assert_false(conflict("1.1 follow a b 5 1", "1.2 follow c b 5 1"));
}

static void a_deletion_is_ordered_with_all_that_names_the_account(void **state) {
    (void)state;
    assert_true(conflict("1.1 follow a b 5 1", "1.2 delete a a 5 0"));
    assert_true(conflict("1.1 follow a b 5 1", "1.2 delete b b 5 0"));
    assert_false(conflict("1.1 follow a b 5 1", "1.2 delete c c 5 0"));
}

static void an_entry_becomes_a_body(void **state) {
    (void)state;
    webhook *parsed = webhook_parse("1.1 follow auth0|x author:3 1700000000007 1");
    buffer body = {0};
    webhook_write_body(parsed, &body);
    assert_string_equal(buffer_text(&body),
                        "{\"type\":\"follow\",\"timestamp\":\"2023-11-14T22:13:20.007Z\","
                        "\"data\":{\"from\":\"auth0|x\",\"to\":\"author:3\",\"kind\":\"author\","
                        "\"at\":1700000000007,\"alert\":true}}");
    buffer_free(&body);
    free(parsed);
}

static void a_damaged_entry_is_refused(void **state) {
    (void)state;
    assert_null(webhook_parse(""));
    assert_null(webhook_parse("1.1 follow a b 5"));
    assert_null(webhook_parse("1.1 follow a\" b 5 1"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pair_is_ordered_either_way_round),
        cmocka_unit_test(a_deletion_is_ordered_with_all_that_names_the_account),
        cmocka_unit_test(an_entry_becomes_a_body),
        cmocka_unit_test(a_damaged_entry_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
