// Which node is the primary for each slot. The URL's endpoints are only where the search begins:
// they are the one primary, Sentinels that name it, or members of a Cluster that list the rest.
#pragma once

#include "info.h"
#include "node.h"

struct topology {
    node *nodes;
    node *seed; // the URL's endpoint that is in use, while one is needed
    size_t seeds_used;
    bool is_seed_useless;
    node *primary; // outside Cluster
    node **owners; // on Cluster, for each slot; NULL where nobody serves it
    // Grows whenever a slot may have another process as its primary.
    unsigned version;
    bool is_up;
    bool has_been_up;
    bool is_doubted;
    unsigned ticks;
    timer *ticker;
    char incarnation[33];
    char problem[400]; // with the answers of Sentinel or the Cluster
};

void topology_init(redis *redis);
// Frees the nodes, which fails their calls.
void topology_close(redis *redis);

// With NO_SLOT, any primary, and one that is up if there is one. NULL while unknown.
node *topology_owner(const redis *redis, int slot);
// The node at an address that `source` gave, added if it is new. NULL for a bad address.
node *topology_node_named(node *source, const char *host, size_t host_length, long port);
void topology_move_slot(redis *redis, unsigned slot, node *owner);
// Something suggests that a primary has changed: ask soon.
void topology_doubt(redis *redis);

// For node.c. Whether the server that has just answered may be used, or else why not.
bool topology_accepts(redis *redis, const node *node, const struct server_info *info, char *why,
                      size_t size);
void topology_welcome(redis *redis, node *node);
// After a node has come up or gone down.
void topology_review(redis *redis);
