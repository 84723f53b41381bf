// One exporter for each kind of data. Each returns false after log_fatal.
#pragma once

#include "../bulk/relations.h"

bool export_edges(app *app, const struct relation *relation);
bool export_users(app *app);
bool export_books(app *app);
bool export_person(app *app, const char *id);

// Writes the text to standard output, and empties it.
bool export_write(buffer *text);
