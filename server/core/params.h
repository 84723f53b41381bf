#pragma once

#include "call.h"

// Checks the params (which may be NULL) against the row of the call's method, and copies them into
// the call. Refuses the call for the first fault.
void params_read(call *call, json_t *params);
