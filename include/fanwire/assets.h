// Files that the build puts inside the binary.
#pragma once

#include <stddef.h>

struct asset {
    const char *name;
    const char *bytes; // followed by a NUL
    size_t length;
};

// Each table is sorted by name and ends with a NULL name.
// Named by their path under web/, such as "index.html"; Chart.js is "vendor/chart.js".
extern const struct asset web_assets[];
// Named by their path under server/scripts/ without ".lua", with what they require put in.
extern const struct asset script_assets[];
