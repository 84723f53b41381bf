#pragma once

#include "fanwire/options.h"
#include "fanwire/private_redis.h"

// Supervises the workers until told to stop, and returns the exit code. `redis` is NULL where the
// user brings their own.
int command_serve(const options *options, private_redis *redis);
