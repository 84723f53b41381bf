// One entry of an outbox (lib/outbox.lua), and the message that it becomes.
#pragma once

#include <stdbool.h>

#include "fanwire/buffer.h"

// One allocation.
typedef struct webhook {
    const char *entry;
    const char *type;
    const char *from;
    const char *to;
    int64_t stamp_us;
    int64_t at;
    bool is_alert;
} webhook;

typedef struct webhook_id {
    char text[40];
} webhook_id;

// NULL for a damaged entry. Free it with free().
webhook *webhook_parse(const char *entry);
bool webhook_is_gap(const webhook *webhook);
bool webhook_is_deletion(const webhook *webhook);
// Whether the two must arrive in their order: they are about one pair, either way round, or one
// deletes an account that the other names.
bool webhook_conflicts(const webhook *a, const webhook *b);
// Depends on the entry alone, so it is the same for every try by every worker.
webhook_id webhook_id_of(const webhook *webhook);
void webhook_write_body(const webhook *webhook, buffer *out);
