// Finds the authors and topics that edges lead to.
#pragma once

#include "edge_writer.h"
#include "fanwire/id.h"
#include "fanwire/map.h"

// Set `app`; the rest starts zeroed.
struct headings {
    app *app;
    map found;
    buffer problem;
};

// If the target is an author or a topic, gives the edge that one's id in this store, or a problem,
// valid until the next call. Ids differ between stores, so a name counts for more than the number.
// False after log_fatal.
bool headings_resolve(struct headings *headings, struct edge *edge, const char *name);
void headings_free(struct headings *headings);
