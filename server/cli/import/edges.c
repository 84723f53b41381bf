#include "fanwire/cell.h"
#include "headings.h"
#include "importers.h"

static struct edge read_edge(const struct record *record) {
    struct edge edge = {{record->line},
                        record->problem,
                        record->cells[EDGE_ACTOR],
                        record->cells[EDGE_TARGET],
                        record->time};
    const char *flag = record->cells[EDGE_IS_REQUEST];
    if (!edge.problem && flag && *flag && !cell_read_flag(flag, &edge.is_request)) {
        edge.problem = "requested must be true or false";
    }
    if (!edge.problem && edge.is_request && id_kind_of(edge.target) != ID_USER) {
        edge.problem = "only a person can have follow requests";
    }
    return edge;
}

bool import_edges(app *app, const struct relation *relation, table *table, struct report *report) {
    edge_writer *writer = edge_writer_new(app, relation, report);
    struct headings headings = {app};
    bool succeeded = writer != NULL;
    for (const struct record *record; succeeded && (record = table_next(table));) {
        struct edge edge = read_edge(record);
        succeeded = headings_resolve(&headings, &edge, record->cells[EDGE_HEADING]) &&
                    edge_writer_add(writer, &edge);
    }
    succeeded = succeeded && edge_writer_flush(writer);
    headings_free(&headings);
    edge_writer_free(writer);
    return succeeded;
}
