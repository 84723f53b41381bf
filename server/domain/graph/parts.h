// What the files of the graph domain offer one another.
#pragma once

#include "fanwire/eraser.h"
#include "fanwire/graph.h"
#include "fanwire/list.h"

graph *graph_new(app *app);
void graph_free(graph *graph);
// The kind of change that the method of this name makes.
enum change_kind change_kind_named(const char *name);
// Settles each entry's id with the id in its detail. There must be at least one.
void graph_settle(graph *graph, const struct journal_entry *pairs, size_t count, bool is_import,
                  void (*done)(void *context, bool succeeded), void *context);

eraser *eraser_new(app *app);
void eraser_stop(eraser *eraser);
void eraser_free(eraser *eraser);

// Fails the request and returns true if the store failed, or a script refused to show `subject`.
bool reading_failed(request *request, const reply *reply, const char *subject);
// Who is reading, as scripts want it: empty for the backend.
const char *viewer_of(const request *request);
// A call of graph/list.lua, ready to send.
redis_call *list_script(request *request, const char *id, const char *set, const list_query *query);

void handle_change(request *request);
void handle_list(request *request);
void handle_own_list(request *request);
void handle_common(request *request);
void handle_relation(request *request);
void handle_counts(request *request);
void handle_suggestions(request *request);
