// The parent may have threads, so after the fork nothing here allocates or takes a mutex.
#include "keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOCK_FD 3
#define POLL_MS 50

static struct flock range_of(enum keeper_lock lock, short type) {
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = lock, .l_len = 1};
}

bool keeper_set_lock(int fd, enum keeper_lock lock, int command, short type) {
    struct flock range = range_of(lock, type);
    return TEMP_FAILURE_RETRY(fcntl(fd, command, &range)) == 0;
}

short keeper_lock_holder(int fd, enum keeper_lock lock) {
    struct flock range = range_of(lock, F_WRLCK);
    if (fcntl(fd, F_OFD_GETLK, &range) != 0) {
        return F_UNLCK;
    }
    return range.l_type;
}

// They may hold secrets.
static void drop_our_settings(void) {
    char **kept = environ;
    for (char **setting = environ; *setting; setting++) {
        if (strncmp(*setting, "FANWIRE_", strlen("FANWIRE_")) != 0) {
            *kept++ = *setting;
        }
    }
    *kept = NULL;
}

static void become_redis(const char *program, pid_t keeper) {
    // Without a keeper, nothing would ever stop it.
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    drop_our_settings();
    if (getppid() == keeper) {
        // The socket's path is relative, so the directory's may be of any length.
        execl(program, program, "--port", "0", "--unixsocket", KEEPER_SOCKET, "--unixsocketperm",
              "600", "--appendonly", "yes", "--appendfsync", "always", "--save", "",
              "--maxmemory-policy", "noeviction", "--pidfile", "redis.pid", "--loglevel", "warning",
              "--repl-diskless-sync-delay", "0", (char *)NULL);
    }
    _exit(EXIT_FAILURE);
}

// Leaves the parent's terminal, signal handlers and descriptors behind.
static bool detach(const char *directory, int lock_fd) {
    setsid();
    prctl(PR_SET_NAME, "redis-keeper");
    umask(S_IRWXG | S_IRWXO);
    for (int number = 1; number < NSIG; number++) {
        signal(number, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    // Unlike the original, the copy stays open across exec.
    if (chdir(directory) != 0 || dup2(lock_fd, LOCK_FD) < 0 || fcntl(LOCK_FD, F_SETFD, 0) != 0) {
        return false;
    }
    closefrom(LOCK_FD + 1);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    return open("/dev/null", O_RDONLY) == STDIN_FILENO &&
           open(KEEPER_LOG, O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR) == STDOUT_FILENO &&
           dup2(STDOUT_FILENO, STDERR_FILENO) >= 0;
}

static void keep(const char *program) {
    pid_t keeper = getpid();
    pid_t redis = fork();
    if (redis == 0) {
        become_redis(program, keeper);
    }
    bool is_stopping = false;
    while (redis > 0 && waitpid(redis, NULL, WNOHANG) == 0) {
        // Holding USERS_LOCK from here on makes a newcomer wait until Redis has gone.
        if (!is_stopping && keeper_set_lock(LOCK_FD, USERS_LOCK, F_OFD_SETLK, F_WRLCK)) {
            is_stopping = true;
            kill(redis, SIGTERM);
        }
        poll(NULL, 0, is_stopping ? POLL_MS / 10 : POLL_MS);
    }
}

void keeper_start(const char *program, const char *directory, int lock_fd) {
    pid_t middle = fork();
    if (middle == 0) {
        if (fork() == 0 && detach(directory, lock_fd)) {
            keep(program);
        }
        _exit(EXIT_SUCCESS);
    }
    if (middle > 0) {
        TEMP_FAILURE_RETRY(waitpid(middle, NULL, 0));
    }
}
