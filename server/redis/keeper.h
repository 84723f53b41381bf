// The small process that runs a private redis-server and stops it when its last user has gone.
//
// Two locks on one file decide everything, and the kernel drops them however their holders die.
// Each user holds USERS_LOCK shared. The keeper and its Redis together hold SERVER_LOCK.
#pragma once

#include <stdbool.h>

#define KEEPER_SOCKET "redis.sock"
#define KEEPER_LOG "redis.log"

enum keeper_lock { USERS_LOCK, SERVER_LOCK };

// `command` is F_OFD_SETLK or F_OFD_SETLKW, and `type` is F_RDLCK, F_WRLCK or F_UNLCK.
bool keeper_set_lock(int fd, enum keeper_lock lock, int command, short type);
// How others hold the lock: F_RDLCK, F_WRLCK or F_UNLCK.
short keeper_lock_holder(int fd, enum keeper_lock lock);

// Starts a keeper that is no child of ours, and hands it `lock_fd`, which holds SERVER_LOCK. The
// caller closes its own copy.
void keeper_start(const char *program, const char *directory, int lock_fd);
