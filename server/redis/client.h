// The inside of a `redis`, shared by its parts:
//   call.c      builds calls and completes them
//   router.c    sends each call to a node, and again where Redis says so
//   node.c      keeps a link to one server, and matches its replies to calls
//   topology.c  knows which nodes are primaries, from the URL, Sentinel or the Cluster
#pragma once

#include "call.h"
#include "router.h"
#include "stream.h"
#include "topology.h"

struct redis {
    struct network network;
    stats *stats;
    map scripts;
    struct call_pool calls;
    struct router router;
    struct topology topology;
    bool is_only_read;
    bool is_closed;
};
