#pragma once

#include <stdint.h>

// Milliseconds since 1970.
int64_t clock_now_ms(void);
// Never goes back; for durations only.
int64_t clock_steady_us(void);
int64_t clock_steady_ms(void);
