// What two accounts must hold about each other.
#pragma once

#include "../bulk/walk.h"
#include "fanwire/buffer.h"

// In the order of inspect.facts.
enum fact {
    FACT_FANS,
    FACT_FOLLOW,
    FACT_REQUESTS,
    FACT_SENT,
    FACT_BLOCKED,
    FACT_BLOCKERS,
    FACT_MUTED,
    FACT_MUTERS,
    FACT_MUTUAL,
    FACT_TIES,
    FACT_COUNT,
};

struct fact_rule {
    const char *key_name;
    enum collection_type type;
    enum fact mirror; // on the other side
    bool shares_time; // with its mirror
};

extern const struct fact_rule fact_rules[FACT_COUNT];

// What the account `id` holds about `other`.
struct side {
    const char *id;
    const char *other;
    const char *state; // NULL for an unknown id
    bool is_tied;
    bool holds[FACT_COUNT];
    int64_t times[FACT_COUNT];
    bool is_in_inbox;
};

// `facts` is the result of inspect.facts, and `index` the place of `other` in its list.
struct side side_read(const char *id, const char *other, const reply *facts, size_t index);
// These add a sentence to `fault`, and return false, for the first rule that is broken.
// The rules that one side can break by itself.
bool side_is_sound(const struct side *side, buffer *fault);
bool pair_is_sound(const struct side *first, const struct side *second, buffer *fault);
