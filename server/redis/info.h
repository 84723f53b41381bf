// What a server says of itself in INFO. Hosted services forbid CONFIG, but not this.
#pragma once

#include "fanwire/redis.h"

struct server_info {
    const char *error; // in place of all the rest; borrowed from the reply
    char version[24];
    char run_id[48];
    char eviction_policy[32]; // empty where it is kept secret
    bool is_sentinel;
    bool is_cluster;
    bool is_replica;
    bool is_loading;
};

void info_parse(const reply *reply, struct server_info *info);
