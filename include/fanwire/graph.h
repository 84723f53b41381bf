// Changes between two accounts. Each has two halves (lib/pair.lua): the account that owns the fact
// decides, and the other mirrors it. On one Redis both run in one script, with many other changes,
// in the order submitted. On Cluster they run in turn, and the journal covers the time between.
#pragma once

#include "fanwire/app.h"

typedef struct graph graph;

enum change_kind {
    CHANGE_FOLLOW,
    CHANGE_UNFOLLOW, // withdraws a request too
    CHANGE_REMOVE_FAN,
    CHANGE_ACCEPT,
    CHANGE_REJECT,
    CHANGE_BLOCK,
    CHANGE_UNBLOCK,
    CHANGE_MUTE,
    CHANGE_UNMUTE,
    // Makes each side agree with what the other owns, and removes all trace of a deleted one.
    CHANGE_SETTLE,
};

struct change {
    enum change_kind kind;
    const char *actor;
    const char *target;
    // An import keeps its time, is not held to privacy or limits, and sends no alert or webhook.
    bool is_import;
    bool is_request;     // an imported follow that still waits to be accepted
    int64_t at;          // for an import; 0 is now
    uint64_t origin;     // the tag of the session that asked, which gets no `relation` event
    bool is_by_backend;  // with `as`, so the actor may be suspended
    bool is_overlapping; // an earlier change from the same source may still be running
};

enum change_outcome {
    OUTCOME_CHANGED,
    OUTCOME_UNCHANGED,
    OUTCOME_UNKNOWN_ACTOR, // or deleted
    OUTCOME_UNKNOWN_TARGET,
    OUTCOME_SUSPENDED, // the actor
    OUTCOME_BLOCKED,   // either way round
    OUTCOME_OVER_QUOTA,
    OUTCOME_FOLLOWS_TOO_MANY,
    OUTCOME_STORE_FAILED,
};

struct change_result {
    enum change_outcome outcome;
    enum reply_status failure; // with OUTCOME_STORE_FAILED
    int64_t retry_ms;          // with OUTCOME_OVER_QUOTA
    // After a follow or an unfollow.
    bool is_following;
    bool is_mutual;
    bool is_requested;
};

typedef void (*change_callback)(void *context, const struct change_result *result);

// Copies the change. The ids must be valid and differ. `done` runs once, never inside this
// function. The caller bounds how many it has in flight.
void graph_change(graph *graph, const struct change *change, change_callback done, void *context);
