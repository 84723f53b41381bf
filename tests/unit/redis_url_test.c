#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "fanwire/memory.h"
#include "redis/url.h"

static void assert_endpoint(const struct redis_endpoint *endpoint, const char *host, int port) {
    assert_string_equal(endpoint->host, host);
    assert_int_equal(endpoint->port, port);
}

static void a_host_is_enough(void **state) {
    (void)state;
    struct redis_url url;
    assert_null(redis_url_parse("redis://cache.internal/", &url));
    assert_endpoint(&url.endpoints[0], "cache.internal", 6379);
    assert_false(url.has_tls || url.database || url.login.user || url.login.password);
    redis_url_clear(&url);
}

static void every_part_is_decoded(void **state) {
    (void)state;
    struct redis_url url;
    assert_null(redis_url_parse("rediss://a%20b:p%2f:@+%25@[::1]:7000/12?ca=/my%20ca.pem", &url));
    assert_true(url.has_tls);
    assert_string_equal(url.login.user, "a b");
    assert_string_equal(url.login.password, "p/:@+%");
    assert_endpoint(&url.endpoints[0], "::1", 7000);
    assert_int_equal(url.database, 12);
    assert_string_equal(url.ca_file, "/my ca.pem");
    redis_url_clear(&url);
}

static void sentinels_have_their_own_port_and_password(void **state) {
    (void)state;
    struct redis_url url;
    assert_null(redis_url_parse("redis+sentinel://lone@a,b:1/main/2?sentinel_password=x@y", &url));
    assert_int_equal(url.endpoint_count, 2);
    assert_endpoint(&url.endpoints[0], "a", 26379);
    assert_endpoint(&url.endpoints[1], "b", 1);
    assert_string_equal(url.primary_name, "main");
    assert_int_equal(url.database, 2);
    assert_null(url.login.user);
    assert_string_equal(url.login.password, "lone");
    assert_string_equal(url.sentinel_login.password, "x@y");
    redis_url_clear(&url);
}

static void a_socket_takes_its_database_from_the_query(void **state) {
    (void)state;
    struct redis_url url;
    assert_null(redis_url_parse("unix://:word@/run/a@b/redis.sock?db=4", &url));
    assert_string_equal(url.socket_path, "/run/a@b/redis.sock");
    assert_string_equal(url.login.password, "word");
    assert_int_equal(url.database, 4);
    redis_url_clear(&url);
}

static void mistakes_are_refused_without_being_quoted(void **state) {
    (void)state;
    const char *mistakes[] = {
        "",
        "http://secret",
        "redis://",
        "redis://:secret@",
        "redis://user:secret",
        "redis://user:1/secret@host",
        "redis://user:1?secret@host",
        "redis://:secret%@host",
        "redis://:secret%00@host",
        "redis://host:0",
        "redis://host:65536",
        "redis://[::1",
        "redis://host/secret",
        "redis://host?ca=secret",
        "redis://host?sentinel_password=secret",
        "rediss://host?cert=secret",
        "redis://a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q",
        "redis+sentinel://host",
        "unix://relative/secret",
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        struct redis_url url;
        const char *problem = redis_url_parse(mistakes[i], &url);
        redis_url_clear(&url);
        if (!problem || strstr(problem, "secret")) {
            fail_msg("%s: %s", mistakes[i], problem ? problem : "accepted");
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_is_enough),
        cmocka_unit_test(every_part_is_decoded),
        cmocka_unit_test(sentinels_have_their_own_port_and_password),
        cmocka_unit_test(a_socket_takes_its_database_from_the_query),
        cmocka_unit_test(mistakes_are_refused_without_being_quoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
