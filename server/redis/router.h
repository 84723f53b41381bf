// Sends each call to the node that has its slot, and decides what an error from Redis means.
#pragma once

#include "node.h"

struct router {
    redis_call *postponed;
    timer *resend;
    int64_t next_log_ms;
};

void router_init(redis *redis);
// Fails the calls that wait to be sent again.
void router_close(redis *redis);
// Consumes the call: sends it again, or completes it.
void router_handle_error(node *node, redis_call *call, reply *error);
// Whether the error says "not now" or "not here", rather than "never".
bool router_is_passing(const reply *error);
