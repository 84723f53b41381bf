#pragma once

#include "address.h"
#include "census.h"
#include "endpoint.h"
#include "fanwire/transport.h"
#include "tls.h"

struct listeners {
    struct endpoint site;    // a socket for each worker
    struct endpoint metrics; // one socket, or none
    tls *tls;                // NULL with --no-tls
    struct network_list proxies;
    census *census;
    const stats *all_stats;
    size_t workers;
    int64_t connections_per_worker; // what the descriptor limit leaves room for
};
