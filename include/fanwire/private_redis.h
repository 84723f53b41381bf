// The data directory's own redis-server: durable, reachable only by its owner, and shared by every
// fanwire command that uses the directory. There are never two. It stops when its last user has
// gone, even by kill -9.
#pragma once

#include <stdbool.h>

typedef struct private_redis private_redis;

// Makes the directory, then joins the running Redis or starts one, and blocks until it answers.
// Returns NULL after log_fatal.
private_redis *private_redis_open(const char *data_dir);
const char *private_redis_url(const private_redis *redis);
// Starts it again if it has died, without blocking. Call it a few times a second, and reap no
// child but your own.
void private_redis_tend(private_redis *redis);
// In a forked child: frees the handle, and leaves Redis to the parent.
void private_redis_abandon(private_redis *redis);
// The last user waits for Redis to end.
void private_redis_close(private_redis *redis);
