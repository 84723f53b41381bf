// Connection counts that all workers share, in total and for each client.
//
// Each worker writes only its own counters, so there is no lock for a dying worker to keep. Clients
// are counted in a count-min sketch under a secret hash: its size is fixed, and it can only err
// upwards, when a client shares both of its counters with others.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct census census;

// Before the workers are forked. Returns NULL after log_fatal.
census *census_new(size_t workers);
void census_free(census *census);
void census_forget_worker(census *census, size_t worker);

// Counts one more connection, of that client or with NULL in the total, unless that would make more
// than `cap`. A cap of 0 counts nothing and admits all.
bool census_enter(census *census, size_t worker, const char *client, int64_t cap);
void census_leave(census *census, size_t worker, const char *client, int64_t cap);
