// Every error that a call can answer with: name, JSON-RPC code, and data.reason.
#pragma once

#define ERRORS(X)                                                                                  \
    X(ERROR_PARSE, -32700, "parse_error")                                                          \
    X(ERROR_INVALID_REQUEST, -32600, "invalid_request")                                            \
    X(ERROR_ANSWER_TOO_LARGE, -32600, "answer_too_large")                                          \
    X(ERROR_UNKNOWN_METHOD, -32601, "unknown_method")                                              \
    X(ERROR_INVALID_PARAMS, -32602, "invalid_params")                                              \
    X(ERROR_INVALID_CURSOR, -32602, "invalid_cursor")                                              \
    X(ERROR_SELF_TARGET, -32602, "self_target")                                                    \
    X(ERROR_NOT_SIGNED_IN, 401, "not_signed_in")                                                   \
    X(ERROR_BAD_CREDENTIALS, 401, "bad_credentials")                                               \
    X(ERROR_INVALID_TOKEN, 401, "invalid_token")                                                   \
    X(ERROR_EXPIRED_TOKEN, 401, "expired_token")                                                   \
    X(ERROR_REVOKED_TOKEN, 401, "revoked_token")                                                   \
    X(ERROR_FORBIDDEN, 403, "forbidden")                                                           \
    X(ERROR_APP_LOGIN, 403, "app_login")                                                           \
    X(ERROR_BLOCKED, 403, "blocked")                                                               \
    X(ERROR_PRIVATE, 403, "private")                                                               \
    X(ERROR_SUSPENDED, 403, "suspended")                                                           \
    X(ERROR_UNKNOWN_USER, 404, "unknown_user")                                                     \
    X(ERROR_NOT_FOUND, 404, "not_found")                                                           \
    X(ERROR_USERNAME_TAKEN, 409, "username_taken")                                                 \
    X(ERROR_CONFLICT, 409, "conflict")                                                             \
    X(ERROR_RATE_LIMITED, 429, "rate_limited")                                                     \
    X(ERROR_FOLLOW_QUOTA, 429, "follow_quota")                                                     \
    X(ERROR_FOLLOWING_LIMIT, 429, "following_limit")                                               \
    X(ERROR_WATCH_LIMIT, 429, "watch_limit")                                                       \
    X(ERROR_STORE_UNAVAILABLE, 503, "store_unavailable")                                           \
    X(ERROR_STORE_FULL, 503, "store_full")                                                         \
    X(ERROR_OUTCOME_UNKNOWN, 503, "outcome_unknown")                                               \
    X(ERROR_BACKEND_UNAVAILABLE, 503, "backend_unavailable")                                       \
    X(ERROR_OVERLOADED, 503, "overloaded")

#define ERROR_NAME(name, code, reason) name,
enum error { ERROR_NONE, ERRORS(ERROR_NAME) ERROR_COUNT };
#undef ERROR_NAME

int error_code(enum error error);
int error_http_status(enum error error);
const char *error_reason(enum error error);
