#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "transport/address.h"
#include "transport/census.h"
#include "transport/outbox.h"

static struct in6_addr address(const char *text) {
    struct network network;
    assert_true(network_parse(text, &network));
    return network.base;
}

static void the_client_is_the_rightmost_untrusted_hop(void **state) {
    (void)state;
    struct network networks[2];
    assert_true(network_parse("10.0.0.0/9", &networks[0]));
    assert_true(network_parse("fd00::/8", &networks[1]));
    const char *cases[][2] = {
        {"", "10.0.0.1"},
        {" ,, ", "10.0.0.1"},
        {"192.0.2.1,192.0.2.2", "192.0.2.2"},
        {"192.0.2.1, 10.127.0.1 , fd12::1,", "192.0.2.1"},
        {"192.0.2.1, 10.128.0.1", "10.128.0.1"},
        {"192.0.2.1, unknown, 10.0.0.2", "10.0.0.2"},
        {"192.0.2.1:50000", "192.0.2.1"},
        {"::ffff:192.0.2.1", "192.0.2.1"},
        {"[2001:db8:1:2:3::4]:50000", "2001:db8:1:2::/64"},
        {"aaaa:bbbb:cccc:dddd:1:2:3:4", "aaaa:bbbb:cccc:dddd::/64"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *header = text_copy(cases[i][0]);
        struct in6_addr client = address("10.0.0.1");
        address_follow_hops(&(struct network_list){networks, 2}, header, &client);
        char name[CLIENT_NAME_SIZE];
        address_name_client(&client, name);
        assert_string_equal(name, cases[i][1]);
        free(header);
    }
}

static void malformed_networks_are_refused(void **state) {
    (void)state;
    const char *texts[] = {"", "10.0.0", "10.0.0.0/", "10.0.0.0/-1", "10.0.0.0/8x", "::/129", "a"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(network_parse(texts[i], &(struct network){0}));
    }
}

static void a_dead_worker_gives_its_places_back(void **state) {
    (void)state;
    census *census = census_new(2);
    assert_true(census_enter(census, 0, "a", 2));
    assert_true(census_enter(census, 1, "a", 2));
    assert_false(census_enter(census, 1, "a", 2));
    assert_true(census_enter(census, 1, "b", 2));
    census_forget_worker(census, 0);
    assert_true(census_enter(census, 1, "a", 2));
    assert_false(census_enter(census, 0, "a", 2));
    census_free(census);
}

static void frames_have_the_shortest_header(void **state) {
    (void)state;
    static const char payload[65536];
    const struct {
        size_t length;
        size_t header_length;
        const char *header;
    } cases[] = {
        {125, 2, "\x81\x7d"},
        {126, 4, "\x81\x7e\x00\x7e"},
        {65535, 4, "\x81\x7e\xff\xff"},
        {65536, 10, "\x81\x7f\0\0\0\0\0\x01\0\0"},
    };
    buffer scratch = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outbox outbox = {0};
        outbox_add(&outbox, OPCODE_TEXT, payload, cases[i].length);
        outbox_take(&outbox, &scratch);
        assert_int_equal(scratch.length, cases[i].header_length + cases[i].length);
        assert_memory_equal(scratch.data, cases[i].header, cases[i].header_length);
    }
    buffer_free(&scratch);
}

static void a_broadcast_keeps_its_place_and_outlives_its_maker(void **state) {
    (void)state;
    struct outbox outbox = {0};
    broadcast *shared = broadcast_new();
    broadcast_add(shared, "x", 1);
    broadcast_add(shared, "y", 1);
    outbox_add(&outbox, OPCODE_TEXT, "w", 1);
    outbox_add_broadcast(&outbox, shared);
    outbox_add(&outbox, OPCODE_TEXT, "z", 1);
    broadcast_release(shared);
    buffer scratch = {0};
    outbox_take(&outbox, &scratch);
    assert_string_equal(buffer_text(&scratch), "\x81\x01w\x81\x01x\x81\x01y\x81\x01z");
    assert_int_equal(outbox.length, 0);
    buffer_free(&scratch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_client_is_the_rightmost_untrusted_hop),
        cmocka_unit_test(malformed_networks_are_refused),
        cmocka_unit_test(a_dead_worker_gives_its_places_back),
        cmocka_unit_test(frames_have_the_shortest_header),
        cmocka_unit_test(a_broadcast_keeps_its_place_and_outlives_its_maker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
