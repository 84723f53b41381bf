#pragma once

#include <stdbool.h>

// Makes the folder and any missing parents, for their owner alone. Returns false after log_fatal.
bool folder_make(const char *path);
