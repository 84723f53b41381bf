// One importer for each kind of data. Each returns false after log_fatal.
#pragma once

#include "../bulk/relations.h"
#include "fanwire/table.h"
#include "report.h"

extern const struct layout user_layout;
extern const struct layout book_layout;

bool import_edges(app *app, const struct relation *relation, table *table, struct report *report);
bool import_users(app *app, table *table, struct report *report);
bool import_books(app *app, table *table, struct report *report);

// Whether --follow-key makes sense; false after log_fatal.
bool follow_key_is_valid(const char *pattern);
bool import_redis(app *app, const char *url, struct report *report);
