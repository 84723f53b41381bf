#pragma once

#include "call.h"

// NULL unless the value is a string with no NUL in it.
const char *params_text_of(const json_t *value);
// Checks the params (which may be NULL) against the row of the call's method, and copies them into
// the call. Refuses the call for the first fault.
void params_read(call *call, json_t *params);
