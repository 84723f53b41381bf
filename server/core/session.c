// A session's messages wait as text, become calls one message at a time, and are answered from the
// head of the list. A call starts when all before it are answered, or beside them if they all keep
// their order by themselves. The session outlives its connection until nothing is left to run.
#include "fanwire/session.h"

#include <stdlib.h>
#include <utlist.h>

#include "dispatch.h"
#include "fanwire/clock.h"
#include "rpc.h"

// Past this much waiting input, the connection is no longer read.
#define INPUT_MAX MESSAGE_MAX
// Past this much unsent output, no call starts.
#define BACKLOG_TO_WAIT (BACKLOG_MAX / 4)
#define OVERLAP_MAX 100

struct session {
    app *app;
    connection *connection;
    identity *identity;
    struct session_guest *guest;
    const char *address; // the connection's, or once that has gone a copy
    uint64_t tag;
    int64_t allowance;
    buffer input; // messages that wait, each after its length
    size_t input_used;
    call *calls;
    call *unstarted; // the first such in `calls`
    buffer batch;    // the answers so far
    unsigned running;
    enum close_code closing;
    bool is_mid_batch;
    bool guest_awaits_answer;
    bool is_paused;
    bool is_pumping;
};

static void pump(session *session);

session *session_new(app *app, connection *connection) {
    session *session = memory_new(sizeof *session);
    session->app = app;
    session->connection = connection;
    session->address = connection_address(connection);
    session->tag = ++app->dispatcher->last_tag;
    if (app->options->auth_seconds) {
        connection_close_at(connection, clock_now_ms() + app->options->auth_seconds * 1000,
                            CLOSE_NO_AUTH);
    }
    return session;
}

static void send_answer(session *session, buffer *text) {
    if (session->connection && text->length > 0) {
        connection_await_answer(session->connection, false);
        connection_send(session->connection, text->data, text->length);
    }
    text->length = 0;
    struct session_guest *guest = session->guest;
    if (guest && session->guest_awaits_answer) {
        session->guest_awaits_answer = false;
        guest->answered(guest);
    }
}

static void answer(session *session, const call *call) {
    buffer *text = call->is_in_batch ? &session->batch : &session->app->dispatcher->scratch;
    if (call->id) {
        if (call->is_in_batch) {
            buffer_add_text(text, text->length ? "," : "[");
        }
        rpc_write_answer(call, text);
    }
    if (!call->is_in_batch) {
        send_answer(session, text);
    } else if (call->ends_batch) {
        buffer_add_text(text, text->length ? "]" : "");
        send_answer(session, text);
        buffer_free(text);
    }
}

static void answer_finished_calls(session *session) {
    while (session->calls && session->calls->is_done) {
        call *first = session->calls;
        DL_DELETE(session->calls, first);
        session->running--;
        answer(session, first);
        call_free(first);
    }
}

static void add_calls(session *session, const char *text, size_t length) {
    session->unstarted = rpc_read_message(session->app, text, length);
    DL_CONCAT(session->calls, session->unstarted);
}

static void read_waiting_message(session *session) {
    buffer *input = &session->input;
    size_t length = 0;
    memcpy(&length, input->data + session->input_used, sizeof length);
    add_calls(session, input->data + session->input_used + sizeof length, length);
    session->input_used += sizeof length + length;
    size_t left = input->length - session->input_used;
    if (left == 0) {
        buffer_free(input);
        session->input_used = 0;
    } else if (left < session->input_used) {
        memmove(input->data, input->data + session->input_used, left);
        input->length = left;
        session->input_used = 0;
    }
}

// On Cluster, or when an id must first be looked up, a change takes several steps instead.
static bool is_one_step_in_a_wave(const call *call) {
    const app *app = call->request.app;
    const struct method *method = call->request.method;
    return method && (method->flags & METHOD_OVERLAPS) && !call->error &&
           !store_is_cluster(app->store) && !app->options->profile_url;
}

static bool may_overlap(const session *session, const call *call) {
    const struct method *earlier = session->calls->request.method;
    return is_one_step_in_a_wave(call) && earlier &&
           call->request.method->handle == earlier->handle && session->running < OVERLAP_MAX;
}

static bool may_start(session *session, const call *call) {
    // A batch that has begun is answered whole.
    if (session->closing && !session->is_mid_batch) {
        return false;
    }
    if (session->connection && !session->closing &&
        connection_backlog(session->connection) > BACKLOG_TO_WAIT) {
        connection_await_drain(session->connection);
        return false;
    }
    return session->running == 0 || may_overlap(session, call);
}

static void on_call_done(call *call) {
    pump(call->owner);
}

static void start(session *session, call *call) {
    request *request = &call->request;
    session->unstarted = call->next;
    session->is_mid_batch = call->is_in_batch && !call->ends_batch;
    request->session = session;
    request->identity = session->identity;
    request->address = arena_text(&request->arena, session->address);
    request->is_overlapping = session->running++ > 0;
    request->room -= MIN_OF(request->room, session->batch.length);
    if (session->batch.length > RESULT_ROOM + RESULT_ROOM / 4) {
        call_refuse(call, ERROR_ANSWER_TOO_LARGE,
                    "the batch's answer is full, so this call did not run; send it again");
    }
    if (session->closing == CLOSE_SIGNED_OUT) {
        call_refuse(call, ERROR_REVOKED_TOKEN, "this connection has been signed out");
    }
    call->on_done = on_call_done;
    call->owner = session;
    dispatch(call, &session->allowance);
}

static void drop_waiting_calls(session *session) {
    while (session->unstarted) {
        call *dropped = session->unstarted;
        session->unstarted = dropped->next;
        DL_DELETE(session->calls, dropped);
        call_free(dropped);
    }
    buffer_free(&session->input);
    session->input_used = 0;
}

static void destroy(session *session) {
    identity_free(session->identity);
    buffer_free(&session->batch);
    free((char *)session->address);
    free(session);
}

static void pump(session *session) {
    if (session->is_pumping) {
        return;
    }
    session->is_pumping = true;
    for (;;) {
        answer_finished_calls(session);
        if (!session->unstarted && session->input.length > 0) {
            read_waiting_message(session);
        }
        if (!session->unstarted || !may_start(session, session->unstarted)) {
            break;
        }
        start(session, session->unstarted);
    }
    session->is_pumping = false;

    if (session->closing && session->running == 0 && !session->is_mid_batch) {
        drop_waiting_calls(session);
        if (session->connection) {
            connection_close(session->connection, session->closing);
        }
    }
    if (session->connection) {
        connection_await_answer(session->connection,
                                session->running > 0 && is_one_step_in_a_wave(session->calls));
    }
    bool is_far_ahead = session->input.length - session->input_used > INPUT_MAX;
    if (session->connection && is_far_ahead != session->is_paused) {
        session->is_paused = is_far_ahead;
        connection_pause(session->connection, is_far_ahead);
    } else if (!session->connection && !session->calls) {
        destroy(session);
    }
}

void session_receive(session *session, const char *text, size_t length) {
    if (session->closing) {
        return;
    }
    memory_prefetch(session->identity, sizeof *session->identity);
    if (session->unstarted) {
        buffer_add(&session->input, &length, sizeof length);
        buffer_add(&session->input, text, length);
    } else {
        add_calls(session, text, length);
    }
    pump(session);
}

void session_drained(session *session) {
    if (session->guest) {
        session->guest->drained(session->guest);
    }
    pump(session);
}

void session_close(session *session, enum close_code code) {
    if (!session->closing) {
        session->closing = code;
        pump(session);
    }
}

void session_free(session *session) {
    if (session->guest) {
        session->guest->closed(session->guest);
    }
    session->guest = NULL;
    session->connection = NULL;
    session->address = text_copy(session->address);
    pump(session);
}

connection *session_connection(const session *session) {
    return session->connection;
}

const identity *session_identity(const session *session) {
    return session->identity;
}

void session_sign_in(session *session, identity *identity) {
    identity_free(session->identity);
    session->identity = identity;
    if (session->connection) {
        connection_close_at(session->connection, identity->expires_ms, CLOSE_TOKEN_EXPIRED);
    }
}

void session_prefetch(const session *session) {
    memory_prefetch(session, sizeof *session);
}

uint64_t session_tag(const session *session) {
    return session->tag;
}

struct session_guest *session_guest(const session *session) {
    return session->guest;
}

void session_await_answer(session *session) {
    session->guest_awaits_answer = true;
}

void session_set_guest(session *session, struct session_guest *guest) {
    session->guest = guest;
}
