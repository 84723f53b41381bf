#pragma once

#include "fanwire/store.h"

// On Cluster, declares every key of the account for a script made by store_slot_script.
void store_declare_account(const store *store, redis_call *call, const char *id);
