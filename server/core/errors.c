#include "fanwire/errors.h"

#define ERROR_ROW(name, code, reason) [name] = {code, reason},
static const struct {
    int code;
    const char *reason;
} errors[ERROR_COUNT] = {ERRORS(ERROR_ROW)};

int error_code(enum error error) {
    return errors[error].code;
}

int error_http_status(enum error error) {
    if (error == ERROR_UNKNOWN_METHOD) {
        return 404;
    }
    return errors[error].code < 0 ? 400 : errors[error].code;
}

const char *error_reason(enum error error) {
    return errors[error].reason;
}
