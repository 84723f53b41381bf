#include "fanwire/private_redis.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dial.h"
#include "fanwire/buffer.h"
#include "fanwire/clock.h"
#include "fanwire/folder.h"
#include "fanwire/log.h"
#include "keeper.h"

#define POLL_MS 10
#define ANSWER_PATIENCE_MS 20000
#define STOP_PATIENCE_MS 30000
#define RESTART_INTERVAL_MS 1000

struct private_redis {
    char *directory;
    char *program; // NULL if there is none, which matters only when it must be started
    buffer url;
    int lock_fd;
    int64_t next_restart_ms;
};

static char *find_program(void) {
    const char *path = getenv("PATH");
    char *places = text_copy(path ? path : "/usr/local/bin:/usr/bin");
    char *found = NULL;
    for (char *rest = places; rest && !found;) {
        const char *place = strsep(&rest, ":");
        char *candidate = text_format("%s/redis-server", place);
        if (*place == '/' && access(candidate, X_OK) == 0) {
            found = candidate;
        } else {
            free(candidate);
        }
    }
    free(places);
    return found;
}

// What root made there, the directory's owner could not open afterwards.
static bool would_lock_owner_out(const char *data_dir) {
    struct stat status;
    if (geteuid() != 0 || stat(data_dir, &status) != 0 || status.st_uid == 0) {
        return false;
    }
    return !log_fatal("%s belongs to another user: run this as its owner (sudo -u '#%u' ...)",
                      data_dir, (unsigned)status.st_uid);
}

// Returns the absolute path, or NULL after log_fatal.
static char *make_directory(const char *data_dir) {
    char *path = text_format("%s/redis", data_dir);
    char *absolute = NULL;
    if (folder_make(path)) {
        // A restored backup may have brought looser permissions.
        absolute = chmod(path, S_IRWXU) == 0 ? realpath(path, NULL) : NULL;
        if (!absolute) {
            log_fatal("cannot use the directory %s: %s", path, strerror(errno));
        }
    }
    free(path);
    return absolute;
}

static int open_file(const private_redis *redis, const char *name, int flags) {
    char *path = text_format("%s/%s", redis->directory, name);
    int fd = open(path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
    free(path);
    return fd;
}

static bool is_running(const private_redis *redis) {
    return keeper_lock_holder(redis->lock_fd, SERVER_LOCK) != F_UNLCK;
}

// Of several users who try at once, the one that gets the lock starts it.
static void start(const private_redis *redis) {
    int fd = open_file(redis, "lock", O_RDWR);
    if (fd < 0) {
        return;
    }
    if (keeper_set_lock(fd, SERVER_LOCK, F_OFD_SETLK, F_WRLCK)) {
        keeper_start(redis->program, redis->directory, fd);
    }
    close(fd);
}

// The first byte of its answer to PING: '+' when ready, '-' while loading, or else 0.
static char ping(const private_redis *redis) {
    char *path = text_format("%s/" KEEPER_SOCKET, redis->directory);
    struct pollfd peer = {dial_unix(path), POLLIN};
    free(path);
    char answer[128] = "";
    if (peer.fd >= 0) {
        if (send(peer.fd, "PING\r\n", 6, MSG_NOSIGNAL) == 6 && poll(&peer, 1, 1000) == 1) {
            recv(peer.fd, answer, sizeof answer - 1, 0);
        }
        close(peer.fd);
    }
    // Any other error is for the client to report.
    return answer[0] == '-' && !strstr(answer, "LOADING") ? '+' : answer[0];
}

static bool report_early_end(const private_redis *redis) {
    char tail[400] = "";
    int fd = open_file(redis, KEEPER_LOG, O_RDONLY);
    if (fd >= 0) {
        off_t from = MAX_OF(lseek(fd, 0, SEEK_END) - (off_t)sizeof tail, 0);
        // Reading one byte short of the end leaves out the last line break.
        ssize_t length = pread(fd, tail, sizeof tail, from);
        tail[MAX_OF(length - 1, 0)] = '\0';
        close(fd);
    }
    const char *last_line = strrchr(tail, '\n');
    return log_fatal("redis-server stopped as it started; %s/" KEEPER_LOG " ends: %s",
                     redis->directory, last_line ? last_line + 1 : tail);
}

static bool wait_until_it_answers(const private_redis *redis) {
    bool has_started_it = false;
    int64_t deadline = clock_steady_ms() + ANSWER_PATIENCE_MS;
    for (char answer = ping(redis); answer != '+'; answer = ping(redis)) {
        if (answer == '-') {
            deadline = clock_steady_ms() + ANSWER_PATIENCE_MS;
        } else if (clock_steady_ms() > deadline) {
            return log_fatal("the redis-server in %s does not answer", redis->directory);
        } else if (!is_running(redis)) {
            if (!redis->program) {
                return log_fatal("redis-server is not on the PATH: install it (apt install "
                                 "redis-server), or name a Redis with --redis URL");
            }
            if (has_started_it) {
                return report_early_end(redis);
            }
            has_started_it = true;
            start(redis);
        }
        poll(NULL, 0, POLL_MS);
    }
    return true;
}

static void build_url(private_redis *redis) {
    buffer_add_text(&redis->url, "unix://");
    for (const unsigned char *at = (unsigned char *)redis->directory; *at; at++) {
        buffer_printf(&redis->url, isalnum(*at) || strchr("/._-", *at) ? "%c" : "%%%02X", *at);
    }
    buffer_printf(&redis->url, "/" KEEPER_SOCKET);
}

private_redis *private_redis_open(const char *data_dir) {
    char *directory = would_lock_owner_out(data_dir) ? NULL : make_directory(data_dir);
    if (!directory) {
        return NULL;
    }
    private_redis *redis = memory_new(sizeof *redis);
    redis->directory = directory;
    redis->program = find_program();
    build_url(redis);
    redis->lock_fd = open_file(redis, "lock", O_RDWR | O_CREAT);
    if (redis->lock_fd < 0 || !keeper_set_lock(redis->lock_fd, USERS_LOCK, F_OFD_SETLKW, F_RDLCK)) {
        log_fatal("cannot lock %s/lock: %s", directory, strerror(errno));
    } else if (wait_until_it_answers(redis)) {
        return redis;
    }
    private_redis_abandon(redis);
    return NULL;
}

const char *private_redis_url(const private_redis *redis) {
    return redis->url.data;
}

void private_redis_tend(private_redis *redis) {
    if (!is_running(redis) && redis->program && clock_steady_ms() >= redis->next_restart_ms) {
        log_warn("starting redis-server again; its log is %s/" KEEPER_LOG, redis->directory);
        redis->next_restart_ms = clock_steady_ms() + RESTART_INTERVAL_MS;
        start(redis);
    }
}

void private_redis_abandon(private_redis *redis) {
    if (!redis) {
        return;
    }
    if (redis->lock_fd >= 0) {
        close(redis->lock_fd);
    }
    buffer_free(&redis->url);
    free(redis->program);
    free(redis->directory);
    free(redis);
}

void private_redis_close(private_redis *redis) {
    if (!redis) {
        return;
    }
    keeper_set_lock(redis->lock_fd, USERS_LOCK, F_OFD_SETLK, F_UNLCK);
    int64_t deadline = clock_steady_ms() + STOP_PATIENCE_MS;
    while (is_running(redis) && keeper_lock_holder(redis->lock_fd, USERS_LOCK) != F_RDLCK &&
           clock_steady_ms() < deadline) {
        poll(NULL, 0, POLL_MS);
    }
    private_redis_abandon(redis);
}
