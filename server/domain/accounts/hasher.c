#include "hasher.h"

#include <sodium.h>
#include <stdlib.h>
#include <utlist.h>
#include <uv.h>

// About 25 ms. libsodium's own preset would take 64 MiB for each thread of each worker.
#define PASSES 2
#define MEMORY_BYTES ((size_t)19 * 1024 * 1024)
// Half of libuv's pool, which DNS needs too.
#define RUNNING_MAX 2
#define WAITING_MAX 512
#define RETRY_MS 2000

// Holds copies, because its thread may outlive the request at shutdown.
struct job {
    uv_work_t work;
    hasher *hasher; // NULL once abandoned
    request *request;
    hasher_callback then;
    enum { JOB_HASH, JOB_VERIFY, JOB_PRETEND } kind;
    bool has_succeeded;
    char password[PASSWORD_MAX + 1];
    char hash[crypto_pwhash_STRBYTES];
    struct job *prev, *next;
};

struct hasher {
    loop *loop;
    struct job *waiting;
    struct job *running;
    size_t waiting_count;
    size_t running_count;
    bool is_stopped;
};

static void job_free(struct job *job) {
    sodium_memzero(job->password, sizeof job->password);
    free(job);
}

static void shed(void *request) {
    request_fail_for_now(request, ERROR_OVERLOADED, RETRY_MS,
                         "the server cannot check any more passwords just now");
}

static void work(uv_work_t *handle) {
    struct job *job = handle->data;
    size_t length = strlen(job->password);
    int status = job->kind == JOB_VERIFY
                     ? crypto_pwhash_str_verify(job->hash, job->password, length)
                     : crypto_pwhash_str_alg(job->hash, job->password, length, PASSES, MEMORY_BYTES,
                                             crypto_pwhash_ALG_ARGON2ID13);
    job->has_succeeded = status == 0 && job->kind != JOB_PRETEND;
}

static void start_waiting(hasher *hasher);

static void after_work(uv_work_t *handle, int status) {
    (void)status;
    struct job *job = handle->data;
    hasher *hasher = job->hasher;
    if (hasher) {
        DL_DELETE(hasher->running, job);
        hasher->running_count--;
        start_waiting(hasher);
        if (job->has_succeeded) {
            job->then(job->request, arena_text(&job->request->arena, job->hash));
        } else if (job->kind == JOB_HASH) {
            shed(job->request);
        } else {
            job->then(job->request, NULL);
        }
    }
    job_free(job);
}

static void start_waiting(hasher *hasher) {
    while (hasher->waiting && hasher->running_count < RUNNING_MAX) {
        struct job *job = hasher->waiting;
        DL_DELETE(hasher->waiting, job);
        hasher->waiting_count--;
        DL_APPEND(hasher->running, job);
        hasher->running_count++;
        uv_queue_work(loop_uv(hasher->loop), &job->work, work, after_work);
    }
}

static void submit(const struct job *model, const char *password, const char *hash) {
    hasher *hasher = model->hasher;
    if (hasher->is_stopped || hasher->waiting_count >= WAITING_MAX) {
        model->request->app->stats->counters.calls_shed++;
        shed(model->request);
        return;
    }
    struct job *job = memory_new(sizeof *job);
    *job = *model;
    job->work.data = job;
    snprintf(job->password, sizeof job->password, "%s", password);
    snprintf(job->hash, sizeof job->hash, "%s", hash ? hash : "");
    DL_APPEND(hasher->waiting, job);
    hasher->waiting_count++;
    start_waiting(hasher);
}

void hasher_hash(hasher *hasher, request *request, const char *password, hasher_callback then) {
    submit(&(struct job){.hasher = hasher, .request = request, .then = then, .kind = JOB_HASH},
           password, NULL);
}

void hasher_verify(hasher *hasher, request *request, const char *password, const char *hash,
                   hasher_callback then) {
    struct job model = {.hasher = hasher, .request = request, .then = then};
    model.kind = hash ? JOB_VERIFY : JOB_PRETEND;
    submit(&model, password, hash);
}

bool hasher_is_hash(const char *text) {
    const char *prefix = crypto_pwhash_argon2id_STRPREFIX;
    return strncmp(text, prefix, strlen(prefix)) == 0 && strlen(text) < crypto_pwhash_STRBYTES;
}

hasher *hasher_new(loop *loop) {
    hasher *hasher = memory_new(sizeof *hasher);
    hasher->loop = loop;
    return hasher;
}

void hasher_stop(hasher *hasher) {
    hasher->is_stopped = true;
    struct job *job, *next;
    DL_FOREACH_SAFE(hasher->waiting, job, next) {
        loop_later(hasher->loop, shed, job->request);
        job_free(job);
    }
    DL_FOREACH(hasher->running, job) {
        loop_later(hasher->loop, shed, job->request);
        job->hasher = NULL;
    }
    hasher->waiting = hasher->running = NULL;
}

void hasher_free(hasher *hasher) {
    free(hasher);
}
