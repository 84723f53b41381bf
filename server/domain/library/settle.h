// What a change to an author or a topic leaves to do, always under a journal entry: on Cluster, to
// bring its account into line, and after a deletion, to take it off its books a few at a time.
#pragma once

#include "fanwire/app.h"

// Its context is the app.
extern const struct journal_kind settle_kind;

// For the answer of a script that ends in {..., ..., stamp, {unsettled headings}}. Does the work
// now, unless that takes long or the store fails, which leaves it to the journal. `done` runs once,
// at once if there is nothing to do.
void settle_headings(app *app, const reply *answer, callback done, void *context);
