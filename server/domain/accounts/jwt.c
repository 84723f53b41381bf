#include "jwt.h"

#include <stdlib.h>

#include "fields.h"
#include "token.h"

#define JWT_MAX 16384
// For an issuer whose clock is ahead of ours. Expiry has no leeway: a socket closes at that time.
#define NOT_BEFORE_LEEWAY_MS 5000
// Far off, and still exact in Lua.
#define TIME_MAX_MS 9e15
// A claim of 10^12 is the year 33658 in seconds, and 2001 in milliseconds.
#define TIME_IN_MS_FROM 1000000000000000

const enum user_field jwt_fields[JWT_FIELDS] = {USER_USERNAME, USER_NAME, USER_AVATAR};
static const char *const profile_claims[JWT_FIELDS] = {"preferred_username", "name", "picture"};

static json_t *read_object(const char *text, size_t length) {
    buffer bytes = {0};
    json_t *value = base64url_read(text, length, &bytes)
                        ? json_loadb(bytes.data, bytes.length, JSON_REJECT_DUPLICATES, NULL)
                        : NULL;
    buffer_free(&bytes);
    return value;
}

jwt *jwt_parse(const char *token) {
    const char *first = strchr(token, '.');
    const char *last = strrchr(token, '.');
    if (first == last || !last[1] || strlen(token) > JWT_MAX) {
        return NULL;
    }
    size_t header_length = (size_t)(first - token);
    size_t claims_length = (size_t)(last - first - 1);
    jwt *jwt = memory_new(sizeof *jwt);
    jwt->header = read_object(token, header_length);
    jwt->claims = read_object(first + 1, claims_length);
    jwt->jws = json_pack("{s:s%,s:s%,s:s}", "protected", token, header_length, "payload", first + 1,
                         claims_length, "signature", last + 1);
    jwt->digest = token_digest(token, (size_t)(last - token));
    // `crit` names extensions that a reader must understand, and we know none.
    if (!jwt->jws || !jwt_header(jwt, "alg") || json_object_get(jwt->header, "crit") ||
        !json_is_object(jwt->claims)) {
        jwt_free(jwt);
        return NULL;
    }
    return jwt;
}

void jwt_free(jwt *jwt) {
    json_decref(jwt->jws);
    json_decref(jwt->header);
    json_decref(jwt->claims);
    free(jwt->digest);
    free(jwt);
}

const char *jwt_header(const jwt *jwt, const char *name) {
    return json_string_value(json_object_get(jwt->header, name));
}

// 0 if absent, and -1 if not a number.
static int64_t read_time(const jwt *jwt, const char *claim) {
    const json_t *value = json_object_get(jwt->claims, claim);
    if (!json_is_number(value)) {
        return value ? -1 : 0;
    }
    double ms = json_number_value(value) * 1000;
    return (int64_t)MAX_OF(MIN_OF(ms, TIME_MAX_MS), 1);
}

static bool is_text(const json_t *value, const char *text) {
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static bool has_audience(const jwt *jwt, const char *audience) {
    const json_t *claim = json_object_get(jwt->claims, "aud");
    for (size_t index = 0; index < json_array_size(claim); index++) {
        if (is_text(json_array_get(claim, index), audience)) {
            return true;
        }
    }
    return is_text(claim, audience);
}

static const char *find_problem(const jwt *jwt, const options *options, int64_t now_ms) {
    if (read_time(jwt, "exp") <= 0) {
        return "the token has no exp claim that is a number";
    }
    if (read_time(jwt, "iat") < 0 || read_time(jwt, "nbf") < 0) {
        return "the token's iat or nbf claim is not a number";
    }
    // Such a token would outlast every revocation.
    if (read_time(jwt, "exp") >= TIME_IN_MS_FROM || read_time(jwt, "iat") >= TIME_IN_MS_FROM) {
        return "the token's exp and iat claims must be in seconds, not milliseconds";
    }
    if (read_time(jwt, "nbf") > now_ms + NOT_BEFORE_LEEWAY_MS) {
        return "the token is not valid yet: see its nbf claim";
    }
    if (options->jwt_issuer && !is_text(json_object_get(jwt->claims, "iss"), options->jwt_issuer)) {
        return "the token's iss claim is not this server's issuer";
    }
    if (options->jwt_audience && !has_audience(jwt, options->jwt_audience)) {
        return "the token's aud claim does not name this server's audience";
    }
    return NULL;
}

// Each value with a NUL after it. One that cannot be stored counts as absent.
static char *pack_profile(const jwt *jwt) {
    buffer packed = {0};
    for (size_t index = 0; index < JWT_FIELDS; index++) {
        const char *value =
            field_from_json(jwt_fields[index], json_object_get(jwt->claims, profile_claims[index]));
        buffer_add(&packed, value ? value : "", value ? strlen(value) + 1 : 1);
    }
    return packed.data;
}

void jwt_read_profile(const char *claims, struct user_change *change) {
    for (size_t index = 0; index < JWT_FIELDS; index++) {
        change->fields[jwt_fields[index]] = *claims ? claims : NULL;
        claims += strlen(claims) + 1;
    }
}

identity *jwt_identity(const jwt *jwt, const options *options, int64_t now_ms,
                       struct verdict *verdict) {
    char id[ID_MAX + 1];
    const char *id_claim = options->jwt_id_claim ? options->jwt_id_claim : "sub";
    const char *problem = find_problem(jwt, options, now_ms);
    if (!problem && !person_id_from_json(json_object_get(jwt->claims, id_claim), id)) {
        problem = "the token's id claim is missing, reserved for the library, or not " ID_RULE;
    }
    if (problem) {
        *verdict = (struct verdict){ERROR_INVALID_TOKEN, problem};
        return NULL;
    }
    identity *identity = memory_new(sizeof *identity);
    *identity = (struct identity){
        .role = ROLE_USER,
        .subject = text_copy(id),
        .digest = text_copy(jwt->digest),
        .issued_ms = read_time(jwt, "iat"),
        .expires_ms = read_time(jwt, "exp"),
        .claims = pack_profile(jwt),
    };
    return identity;
}
