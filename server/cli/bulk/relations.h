// The kinds of edge that are imported and exported, and their columns.
#pragma once

#include "fanwire/graph.h"
#include "fanwire/table.h"

// Only follows have the last two.
enum edge_field { EDGE_ACTOR, EDGE_TARGET, EDGE_TIME, EDGE_IS_REQUEST, EDGE_HEADING };

struct relation {
    const char *name;
    enum change_kind change;
    struct layout layout;
    // The sorted set that owns the fact, and whether it is the target's.
    const char *key_name;
    bool is_kept_by_target;
};

// NULL unless the name is follows, blocks or mutes.
const struct relation *relation_find(const char *name);
