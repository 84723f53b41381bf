// One script over many accounts: a few calls on one Redis, one for each slot on Cluster. The script
// ends in `return store.each(...)`, which gives one result for each item.
#pragma once

#include "fanwire/store.h"

typedef struct batch batch;

// `failure` is NULL, or a call that failed; the items of other calls have still run. The batch is
// freed when this returns.
typedef void (*batch_callback)(void *context, const batch *batch, const reply *failure);

batch *batch_new(store *store, const char *script);
// Starts an item. Arguments added before the first item go to every call, as store.arg(1) onwards.
void batch_item(batch *batch, const char *id);
void batch_arg(batch *batch, const char *text);
void batch_arg_int(batch *batch, int64_t number);
// Consumes the batch. `done` runs once, never inside this function, also when there are no items.
void batch_run(batch *batch, loop *loop, batch_callback done, void *context);

size_t batch_count(const batch *batch);
const char *batch_id(const batch *batch, size_t index);
// NULL for an item whose call failed.
const reply *batch_result(const batch *batch, size_t index);
