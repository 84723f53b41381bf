#include "profile_backend.h"

#include <stdlib.h>
#include <utlist.h>

#include "fanwire/arena.h"
#include "fanwire/buffer.h"
#include "fanwire/clock.h"
#include "fanwire/fetcher.h"
#include "fanwire/log.h"
#include "fanwire/map.h"
#include "fields.h"

#define IDS_PER_REQUEST 200
#define REQUESTS_MAX 8
#define QUESTIONS_MAX 20000
#define GATHER_MS 5
#define TIMEOUT_MS 5000
#define REST_AFTER_FAILURE_MS 500
#define ANSWER_MAX ((size_t)1024 * 1024)

struct profile_inquiry {
    profile_backend *backend;
    timer *deadline;
    task check;
    int64_t wait_ms;
    size_t waiting;
    bool has_failed;
    profile_backend_callback done; // NULL once called
    void *context;
};

struct listener {
    profile_inquiry *inquiry;
    struct listener *next;
};

struct question {
    const char *id;
    int64_t refreshed;
    int64_t asked_ms;
    bool exists;
    struct listener *listeners;
    struct question *prev, *next;
};

struct exchange {
    profile_backend *backend;
    struct question *questions;
};

struct profile_backend {
    app *app;
    map questions;
    struct question *unsent;
    timer *gathering;
    size_t requests;
    int64_t resting_until_ms;
    bool is_failing;
};

static void inquiry_report(void *context) {
    profile_inquiry *inquiry = context;
    profile_backend_callback done = inquiry->done;
    inquiry->done = NULL;
    if (done) {
        done(inquiry->context, inquiry->waiting == 0 && !inquiry->has_failed);
    }
}

static void inquiry_check(void *context) {
    profile_inquiry *inquiry = context;
    if (inquiry->waiting == 0) {
        inquiry_report(inquiry);
        timer_free(inquiry->deadline);
        free(inquiry);
    }
}

static void end_questions(profile_backend *backend, struct question *questions, bool has_failed) {
    struct question *question, *next_question;
    DL_FOREACH_SAFE(questions, question, next_question) {
        struct listener *listener, *next;
        LL_FOREACH_SAFE(question->listeners, listener, next) {
            listener->inquiry->has_failed |= has_failed;
            listener->inquiry->waiting--;
            loop_defer(backend->app->loop, &listener->inquiry->check);
            free(listener);
        }
        map_remove(&backend->questions, question->id);
        free(question);
    }
}

static void rest_until(profile_backend *backend, int64_t until_ms) {
    backend->resting_until_ms = MAX_OF(backend->resting_until_ms, until_ms);
    end_questions(backend, backend->unsent, true);
    backend->unsent = NULL;
}

static void send_questions(void *context);

static void end_exchange(struct exchange *exchange, bool has_failed) {
    profile_backend *backend = exchange->backend;
    end_questions(backend, exchange->questions, has_failed);
    free(exchange);
    backend->requests--;
    send_questions(backend);
}

static void on_stored(void *exchange, const struct user_result *results, enum reply_status status) {
    (void)status;
    end_exchange(exchange, results == NULL);
}

static struct user_change read_answer(const struct question *question, const json_t *answer,
                                      arena *arena) {
    struct user_change change = {.id = question->id, .stamp = question->refreshed};
    for (int field = USER_USERNAME; field <= USER_AVATAR; field++) {
        change.fields[field] =
            field_from_json(field, json_object_get(answer, user_field_names[field]));
    }
    const json_t *data = json_object_get(answer, "data");
    if (data && !json_is_null(data)) {
        buffer text = {0};
        buffer_add_json(&text, data);
        if (text.length <= PROFILE_DATA_MAX) {
            change.fields[USER_DATA] = arena_copy(arena, text.data, text.length);
        }
        buffer_free(&text);
    }
    return change;
}

static void store_answers(struct exchange *exchange, const json_t *items) {
    map answers = {0};
    for (size_t index = 0; index < json_array_size(items); index++) {
        json_t *item = json_array_get(items, index);
        char id[ID_MAX + 1];
        if (person_id_from_json(json_object_get(item, "id"), id) && !map_get(&answers, id)) {
            map_put(&answers, id, item);
        }
    }
    arena arena = {0};
    struct user_change *changes = arena_alloc(&arena, IDS_PER_REQUEST * sizeof *changes);
    size_t count = 0;
    struct question *question;
    DL_FOREACH(exchange->questions, question) {
        const json_t *answer = map_get(&answers, question->id);
        if (answer || question->exists) {
            changes[count++] = read_answer(question, answer, &arena);
        }
    }
    users_write(exchange->backend->app, changes, count,
                (struct user_rules){SOURCE_FETCH, CLASH_LEAVES_NULL}, on_stored, exchange);
    map_clear(&answers, NULL);
    arena_free(&arena);
}

static void on_answer(void *context, const struct fetched *answer) {
    struct exchange *exchange = context;
    profile_backend *backend = exchange->backend;
    json_t *body = answer->error ? NULL : json_loadb(answer->body, answer->length, 0, NULL);
    const json_t *items = json_object_get(body, "items");
    bool was_failing = backend->is_failing;
    backend->is_failing = !json_is_array(items);
    if (backend->is_failing) {
        if (!was_failing) {
            log_warn("--profile-url failed: %s",
                     answer->error ? answer->error : "the answer is not {\"items\":[...]}");
        }
        rest_until(backend, clock_steady_ms() + REST_AFTER_FAILURE_MS);
        end_exchange(exchange, true);
    } else {
        if (was_failing) {
            log_info("--profile-url answers again");
        }
        store_answers(exchange, items);
    }
    json_decref(body);
}

static void send_request(profile_backend *backend) {
    struct exchange *exchange = memory_new(sizeof *exchange);
    exchange->backend = backend;
    buffer body = {0};
    buffer_add_text(&body, "{\"ids\":[");
    for (int count = 0; backend->unsent && count < IDS_PER_REQUEST; count++) {
        struct question *question = backend->unsent;
        DL_DELETE(backend->unsent, question);
        DL_APPEND(exchange->questions, question);
        buffer_printf(&body, "%s\"%s\"", count > 0 ? "," : "", question->id);
    }
    buffer_add_text(&body, "]}");
    backend->requests++;
    fetcher_send(backend->app->fetcher,
                 &(struct fetch){backend->app->options->profile_url, body.data, body.length,
                                 .timeout_ms = TIMEOUT_MS, .answer_max = ANSWER_MAX},
                 on_answer, exchange);
    buffer_free(&body);
}

static void send_questions(void *context) {
    profile_backend *backend = context;
    while (backend->unsent && backend->requests < REQUESTS_MAX) {
        send_request(backend);
    }
}

// NULL if the backend is not to be asked now.
static struct question *question_new(profile_backend *backend, const char *id) {
    int64_t now_ms = clock_steady_ms();
    if (now_ms < backend->resting_until_ms || map_count(&backend->questions) >= QUESTIONS_MAX) {
        return NULL;
    }
    struct question *question = memory_new(sizeof *question);
    question->id = map_put(&backend->questions, id, question);
    question->asked_ms = now_ms;
    DL_APPEND(backend->unsent, question);
    if (!timer_is_running(backend->gathering)) {
        timer_start(backend->gathering, GATHER_MS, 0);
    }
    return question;
}

void profile_inquiry_add(profile_inquiry *inquiry, const char *id, int64_t refreshed, bool exists) {
    struct question *question = map_get(&inquiry->backend->questions, id);
    if (!question && (question = question_new(inquiry->backend, id))) {
        question->refreshed = refreshed;
        question->exists = exists;
    }
    // An answer that is already late is not waited for again.
    if (!question || clock_steady_ms() - question->asked_ms >= inquiry->wait_ms) {
        inquiry->has_failed = true;
        return;
    }
    struct listener *listener = memory_new(sizeof *listener);
    listener->inquiry = inquiry;
    LL_PREPEND(question->listeners, listener);
    inquiry->waiting++;
}

profile_inquiry *profile_inquiry_new(profile_backend *backend, int64_t wait_ms,
                                     profile_backend_callback done, void *context) {
    profile_inquiry *inquiry = memory_new(sizeof *inquiry);
    *inquiry = (profile_inquiry){.backend = backend, .wait_ms = wait_ms, .done = done};
    inquiry->context = context;
    inquiry->check = (task){inquiry_check, inquiry};
    loop_defer(backend->app->loop, &inquiry->check);
    inquiry->deadline = timer_new(backend->app->loop, inquiry_report, inquiry);
    timer_start(inquiry->deadline, wait_ms, 0);
    return inquiry;
}

profile_backend *profile_backend_new(app *app) {
    profile_backend *backend = memory_new(sizeof *backend);
    backend->app = app;
    backend->gathering = timer_new(app->loop, send_questions, backend);
    return backend;
}

void profile_backend_stop(profile_backend *backend) {
    backend->is_failing = true; // what fails from now on is not worth a line in the log
    rest_until(backend, INT64_MAX);
}

void profile_backend_free(profile_backend *backend) {
    if (backend) {
        timer_free(backend->gathering);
        free(backend);
    }
}
