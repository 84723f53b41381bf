// An account's three counts. Each is the size of its set, read when asked for.
#pragma once

#include "fanwire/batch.h"
#include "fanwire/request.h"

struct counts {
    int64_t fans;
    int64_t following;
    int64_t mutuals;
};

// A batch whose items are just ids.
batch *counts_batch_new(store *store);
struct counts counts_at(const batch *batch, size_t index);
bool counts_are_public_at(const batch *batch, size_t index);
// Adds {"id":...,"fans":...,"following":...,"mutuals":...}.
void counts_write(buffer *out, const char *id, struct counts counts);

// Reads the counts of the request's `users`; `done` gets the request as its context.
void counts_read_users(request *request, batch_callback done);
// Finishes the request with {items:[...]}.
void counts_answer(request *request, const batch *batch);
