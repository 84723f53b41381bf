#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sodium.h>
#include <stdlib.h>

#include "domain/accounts/fields.h"
#include "domain/accounts/jwt.h"
#include "domain/accounts/signature.h"
#include "domain/accounts/token.h"

static void expect_handle(const char *username, const char *expected) {
    char *handle = username_handle(username);
    assert_string_equal(handle ? handle : "(refused)", expected ? expected : "(refused)");
    free(handle);
}

static void handles_fold_case_and_form(void **state) {
    (void)state;
    expect_handle("Ada", "ada");
    expect_handle("E\u0301va", "\u00e9va");
    expect_handle("\ufb01sh", "fish");
    expect_handle("Ada Example", "ada example");
    const char *const refused[] = {
        "", " a", "a ", "a  b", "a\tb", "a\u00adb", "\u0301a", "\u00a8", "\xff", "\xe2\x82",
    };
    for (size_t index = 0; index < COUNT_OF(refused); index++) {
        expect_handle(refused[index], NULL);
    }
}

static void a_handle_that_folding_makes_too_long_is_refused(void **state) {
    (void)state;
    // Three bytes that fold to eighteen.
    buffer name = {0};
    while (name.length * 6 <= HANDLE_MAX) {
        buffer_add_text(&name, "\u3316");
    }
    assert_true(name.length < USERNAME_MAX);
    expect_handle(buffer_text(&name), NULL);
    buffer_free(&name);
}

static void avatars_are_pictures_not_scripts(void **state) {
    (void)state;
    const char *const good[] = {"https://a.example/b:c", "/a.png", "a.png?x=:", "data:image/png,"};
    const char *const bad[] = {"javascript:1", "JavaScript:1", "data:text/html,", "/a\nb", " /a"};
    for (size_t index = 0; index < COUNT_OF(good); index++) {
        assert_null(user_field_problem(USER_AVATAR, good[index]));
    }
    for (size_t index = 0; index < COUNT_OF(bad); index++) {
        assert_non_null(user_field_problem(USER_AVATAR, bad[index]));
    }
}

static void a_token_carries_its_id_and_expiry(void **state) {
    (void)state;
    buffer token = {0};
    token_write_new(&token, "a.b|c", 1234);
    identity *identity = token_read(buffer_text(&token));
    assert_string_equal(identity->subject, "a.b|c");
    assert_int_equal(identity->expires_ms, 1234);
    while (token.length > 0) {
        token.length--;
        struct identity *shorter = token_read(buffer_text(&token));
        assert_true(!shorter || strcmp(shorter->digest, identity->digest) != 0);
        identity_free(shorter);
    }
    identity_free(identity);
    buffer_free(&token);
}

static jwt *parse_with(const char *claims, const char *signature) {
    char encoded[256];
    sodium_bin2base64(encoded, sizeof encoded, (const unsigned char *)claims, strlen(claims),
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    char *text = text_format("eyJhbGciOiJFUzI1NiJ9.%s.%s", encoded, signature);
    jwt *jwt = jwt_parse(text);
    free(text);
    return jwt;
}

static void a_jwt_is_known_by_what_is_signed(void **state) {
    (void)state;
    jwt *one = parse_with("{\"sub\":9007199254740993,\"exp\":4e9}", "AAAA");
    jwt *other = parse_with("{\"sub\":9007199254740993,\"exp\":4e9}", "BBBB");
    assert_string_equal(one->digest, other->digest);
    identity *identity = jwt_identity(one, &(options){0}, 0, &(struct verdict){0});
    assert_string_equal(identity->subject, "9007199254740993");
    assert_true(identity->expires_ms > 0);
    identity_free(identity);
    jwt_free(one);
    jwt_free(other);

    assert_null(parse_with("{\"sub\":\"a\",\"sub\":\"b\"}", "AAAA"));
    jwt *endless = parse_with("{\"sub\":\"a\",\"exp\":1e300}", "AAAA");
    assert_null(jwt_identity(endless, &(options){0}, 0, &(struct verdict){0}));
    jwt_free(endless);

    assert_null(parse_with("[]", "AAAA"));
    assert_null(parse_with("{}", ""));
}

static void a_signing_secret_is_base64_where_it_can_be(void **state) {
    (void)state;
    const char *const secrets[][2] = {{"whsec_a2V5cw==", "keys"}, {"a2V5", "key"}, {"a-b", "a-b"}};
    buffer key = {0};
    for (size_t index = 0; index < COUNT_OF(secrets); index++) {
        assert_true(signature_read_secret(secrets[index][0], &key));
        assert_string_equal(buffer_text(&key), secrets[index][1]);
        buffer_free(&key);
    }
    assert_false(signature_read_secret("whsec_a-b", &key));
    buffer_free(&key);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handles_fold_case_and_form),
        cmocka_unit_test(a_handle_that_folding_makes_too_long_is_refused),
        cmocka_unit_test(avatars_are_pictures_not_scripts),
        cmocka_unit_test(a_token_carries_its_id_and_expiry),
        cmocka_unit_test(a_jwt_is_known_by_what_is_signed),
        cmocka_unit_test(a_signing_secret_is_base64_where_it_can_be),
    };
    return sodium_init() < 0 ? EXIT_FAILURE : cmocka_run_group_tests(tests, NULL, NULL);
}
