// One Redis server or Sentinel: a link that is made again whenever it breaks, and its calls.
#pragma once

#include "call.h"
#include "link.h"

typedef struct node node;

enum node_state {
    NODE_CONNECTING, // a first attempt, for which calls wait briefly
    NODE_UP,
    NODE_DOWN, // calls fail at once, while attempts go on
};

struct node {
    redis *redis;
    struct redis_endpoint endpoint;
    char *name;
    bool is_sentinel;
    enum node_state state;
    char problem[320]; // why it is not up
    bool is_loading;   // the problem is that it is reading its data from disk
    char run_id[48];
    // Differs between nodes, and changes when another process answers at this endpoint.
    unsigned serial;
    bool is_primary; // topology.c's to set
    redis_link *link;
    timer *next_attempt;
    timer *patience;
    int failed_attempts;
    map uploads;         // the scripts that have been sent over this link
    redis_call *waiting; // for the link to come up
    redis_call *sent;
    node *prev, *next;
};

node *node_new(redis *redis, const struct redis_endpoint *endpoint, bool is_sentinel);
// Fails its calls. Safe inside a callback.
void node_free(node *node);
bool node_is_up(const node *node);
bool node_is_idle(const node *node);

// Consumes the call.
void node_send(node *node, redis_call *call);
// For this module's own commands, which are meant for this node and never sent again.
void node_ask(node *node, redis_call *call, reply_callback done, void *context);
// Redis has lost it, so it is sent again before its next call, unless it is already on its way.
void node_forget_script(node *node, const struct script *script);
// Drops the link and makes another.
void node_break(node *node, const char *why);
