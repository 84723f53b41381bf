// Gathers edges, and writes them some thousands at a time: first the users that they name, then the
// edges. In a dry run it only works out what would happen.
#pragma once

#include "../bulk/relations.h"
#include "report.h"

typedef struct edge_writer edge_writer;

struct edge {
    struct origin origin;
    const char *problem; // if set, the edge is only reported, in its turn
    const char *actor;
    const char *target;
    int64_t at;
    bool is_request;
};

// NULL and false come after log_fatal.
edge_writer *edge_writer_new(app *app, const struct relation *relation, struct report *report);
void edge_writer_free(edge_writer *writer);
// Copies the edge, whose ids are valid unless it has a problem.
bool edge_writer_add(edge_writer *writer, const struct edge *edge);
bool edge_writer_flush(edge_writer *writer);
