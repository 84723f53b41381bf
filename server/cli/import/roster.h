// Makes sure that the users whom edges name exist, and remembers the latest of them.
#pragma once

#include "fanwire/users.h"
#include "report.h"

typedef struct roster roster;

// NULL and false come after log_fatal.
roster *roster_new(app *app, struct report *report);
void roster_free(roster *roster);

// Call these in this order for each group of edges.
// Learns about the ids, and creates nobody.
bool roster_look_up(roster *roster, const char *const *ids, size_t count);
// Why an import may not touch the account, as in "is deleted", or NULL.
const char *roster_objection(const roster *roster, const char *id);
// Creates those that are new.
bool roster_admit(roster *roster, const char *const *ids, size_t count);

// For users_write.
struct user_rules import_rules(const options *options);
// What roster_objection says, from an outcome.
const char *user_objection(enum user_outcome outcome);
