#include "pair_rules.h"

#include "sweeps.h"

const struct fact_rule fact_rules[FACT_COUNT] = {
    [FACT_FANS] = {"fans", COLLECTION_SORTED_SET, FACT_FOLLOW, true},
    [FACT_FOLLOW] = {"follow", COLLECTION_SORTED_SET, FACT_FANS, true},
    [FACT_REQUESTS] = {"requests", COLLECTION_SORTED_SET, FACT_SENT, true},
    [FACT_SENT] = {"sent", COLLECTION_SORTED_SET, FACT_REQUESTS, true},
    [FACT_BLOCKED] = {"blocked", COLLECTION_SORTED_SET, FACT_BLOCKERS},
    [FACT_BLOCKERS] = {"blockers", COLLECTION_SET, FACT_BLOCKED},
    [FACT_MUTED] = {"muted", COLLECTION_SORTED_SET, FACT_MUTERS},
    [FACT_MUTERS] = {"muters", COLLECTION_SET, FACT_MUTED},
    [FACT_MUTUAL] = {"mutual", COLLECTION_SORTED_SET, FACT_MUTUAL, true},
    [FACT_TIES] = {"ties", COLLECTION_HASH, FACT_TIES},
};

struct side side_read(const char *id, const char *other, const reply *facts, size_t index) {
    const reply *user = reply_at(facts, 0);
    struct side side = {id, other, reply_text(reply_at(user, 0)),
                        reply_int(reply_at(user, 1)) == 1};
    for (size_t fact = 0; fact < FACT_COUNT; fact++) {
        const reply *value = reply_at(reply_at(facts, fact + 1), index);
        side.times[fact] = reply_int(value);
        side.holds[fact] = reply_text(value) || side.times[fact] == 1;
    }
    return side;
}

static bool is_live(const struct side *side) {
    return state_is_live(side->state);
}

static const char *absence(const struct side *side) {
    return side->state ? "is deleted" : "does not exist";
}

// The name of the first key from `first` to `last` that holds the other, or NULL.
static const char *holder(const struct side *side, enum fact first, enum fact last) {
    for (enum fact fact = first; fact <= last; fact++) {
        if (side->holds[fact]) {
            return fact_rules[fact].key_name;
        }
    }
    return NULL;
}

static bool blame(const struct side *side, const char *key_name, const char *flaw, buffer *fault) {
    buffer_printf(fault, "%s has %s in `%s` %s", side->id, side->other, key_name, flaw);
    return false;
}

static bool mutual_is_sound(const struct side *side, buffer *fault) {
    bool is_mutual = side->holds[FACT_FANS] && side->holds[FACT_FOLLOW];
    if (is_mutual && !side->holds[FACT_MUTUAL]) {
        return blame(side, "fans", "and `follow`, but not in `mutual`", fault);
    }
    if (!is_mutual && side->holds[FACT_MUTUAL]) {
        return blame(side, "mutual", "but not in both `fans` and `follow`", fault);
    }
    int64_t later = MAX_OF(side->times[FACT_FANS], side->times[FACT_FOLLOW]);
    return !is_mutual || side->times[FACT_MUTUAL] == later ||
           blame(side, "mutual", "with a time other than the later follow's", fault);
}

bool side_is_sound(const struct side *side, buffer *fault) {
    const char *any = holder(side, FACT_FANS, FACT_TIES);
    const char *edge = holder(side, FACT_FANS, FACT_SENT);
    const char *needs_tie = holder(side, FACT_REQUESTS, FACT_MUTERS);
    if (any && !is_live(side)) {
        buffer_printf(fault, "%s %s, but has %s in `%s`", side->id, absence(side), side->other,
                      any);
        return false;
    }
    if (any && strcmp(side->id, side->other) == 0) {
        return blame(side, any, "although that is itself", fault);
    }
    if (edge && holder(side, FACT_BLOCKED, FACT_BLOCKERS)) {
        return blame(side, edge, "across a block", fault);
    }
    if (side->holds[FACT_FANS] && side->holds[FACT_REQUESTS]) {
        return blame(side, "fans", "and still in `requests`", fault);
    }
    if (needs_tie && !side->holds[FACT_TIES]) {
        return blame(side, needs_tie, "but not in `ties`", fault);
    }
    if (side->holds[FACT_TIES] && !side->is_tied) {
        return blame(side, "ties", "but lacks the flag `tied`", fault);
    }
    return mutual_is_sound(side, fault);
}

static bool is_mirrored(const struct side *side, const struct side *other, buffer *fault) {
    const char *any = side->is_in_inbox ? "inbox" : holder(side, FACT_FANS, FACT_TIES);
    if (any && !is_live(other)) {
        buffer_printf(fault, "%s has %s in `%s`, but %s %s", side->id, other->id, any, other->id,
                      absence(other));
        return false;
    }
    for (size_t fact = 0; fact < FACT_COUNT && is_live(side); fact++) {
        const struct fact_rule *rule = &fact_rules[fact];
        bool is_held = other->holds[rule->mirror];
        bool is_on_time = !rule->shares_time || side->times[fact] == other->times[rule->mirror];
        if (side->holds[fact] && fact != FACT_MUTUAL && !(is_held && is_on_time)) {
            buffer_printf(fault, "%s has %s in `%s`, but %s %s %s in `%s`", side->id, other->id,
                          rule->key_name, other->id, is_held ? "has another time for" : "lacks",
                          side->id, fact_rules[rule->mirror].key_name);
            return false;
        }
    }
    return true;
}

bool pair_is_sound(const struct side *first, const struct side *second, buffer *fault) {
    return is_mirrored(first, second, fault) && is_mirrored(second, first, fault) &&
           side_is_sound(first, fault) && side_is_sound(second, fault);
}
