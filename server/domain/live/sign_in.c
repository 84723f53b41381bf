// `auth`, and the end of `register` and `login`. The steps run in this order so that nothing is
// missed: listen to the account, confirm the token, read where the inbox stands, answer, go live.
#include "fanwire/sign_in.h"

#include <inttypes.h>

#include "fanwire/credentials.h"
#include "fanwire/profiles.h"
#include "methods.h"
#include "watch.h"

#define NO_REPLAY (-1)

struct sign_in {
    const char *new_token; // to be shown in the answer
    int64_t since;
    identity *identity;
    guest *guest; // NULL without a connection
    bool is_refresh;
    unsigned rechecks; // the topic's, before the token was confirmed
    int64_t seq;
    int64_t read_seq;
    int64_t unread;
    bool has_forked; // a failover undid the event `since`
};

static void release(void *context) {
    struct sign_in *sign_in = context;
    identity_free(sign_in->identity);
    if (sign_in->guest) {
        if (!sign_in->guest->session) {
            watchers_remove_all(sign_in->guest);
        }
        guest_release(sign_in->guest);
    }
}

static void add_grant(buffer *out, const struct grant *grant) {
    buffer_add_text(out, ",\"share\":{\"users\":[");
    for (size_t i = 0; i < grant->users.count; i++) {
        buffer_printf(out, "%s\"%s\"", i > 0 ? "," : "", grant->users.items[i]);
    }
    buffer_printf(out, "],\"all\":%s,\"alerts\":%s}", grant->all ? "true" : "false",
                  grant->alerts ? "true" : "false");
}

static void enter_session(request *request) {
    struct sign_in *sign_in = request->state;
    guest *guest = sign_in->guest;
    session_sign_in(request->session, sign_in->identity);
    sign_in->identity = NULL;
    if (!guest || !session_connection(request->session)) {
        return;
    }
    if (!sign_in->is_refresh) {
        bool replays =
            sign_in->since != NO_REPLAY && (sign_in->since < sign_in->seq || sign_in->has_forked);
        guest->last_seq = replays ? sign_in->since : sign_in->seq;
        guest->is_behind |= replays;
        guest_install(guest, request->session);
    }
    if (guest->topic && guest->topic->rechecks != sign_in->rechecks) {
        guest_recheck(guest);
    }
}

static void finish(request *request, const struct profile *user) {
    const struct sign_in *sign_in = request->state;
    buffer *out = &request->result;
    buffer_printf(out,
                  "{\"user\":%.*s,\"seq\":%" PRId64 ",\"read_seq\":%" PRId64 ",\"unread\":%" PRId64,
                  user ? (int)user->length : 4, user ? user->json : "null", sign_in->seq,
                  sign_in->read_seq, sign_in->unread);
    if (sign_in->new_token) {
        buffer_add_text(out, ",\"token\":");
        buffer_add_json_text(out, sign_in->new_token);
    }
    if (sign_in->identity->grant) {
        add_grant(out, sign_in->identity->grant);
    }
    if (request->session) {
        enter_session(request);
    }
    request_finish_text(request, "}");
}

static void finish_without_user(request *request) {
    finish(request, NULL);
}

static void on_profile(void *request, const struct profile *const *profiles) {
    if (profiles) {
        finish(request, profiles[0]);
    } else {
        request_fail_store(request, REPLY_UNAVAILABLE);
    }
}

static void on_inbox(void *context, const reply *reply) {
    request *request = context;
    struct sign_in *sign_in = request->state;
    if (request_store_failed(request, reply)) {
        return;
    }
    sign_in->seq = reply_int(reply_at(reply, 0));
    sign_in->read_seq = reply_int(reply_at(reply, 1));
    sign_in->unread = reply_int(reply_at(reply, 2));
    sign_in->has_forked = reply_int(reply_at(reply, 6));
    const char *const *id = (const char *const *)&sign_in->identity->subject;
    profiles_fetch(request->app->profiles, id, 1, on_profile, request);
}

static void on_confirmed(void *context, struct verdict verdict) {
    request *request = context;
    const struct sign_in *sign_in = request->state;
    const identity *identity = sign_in->identity;
    bool is_new_guest = sign_in->guest && !sign_in->is_refresh;
    if (verdict.error) {
        request_fail(request, verdict.error, "%s", verdict.message);
    } else if (identity->role == ROLE_USER) {
        if (is_new_guest) {
            guest_go_online(sign_in->guest);
        }
        redis_send(
            inbox_since_script(request->app->hub, identity->subject, MAX_OF(sign_in->since, 0), 0),
            on_inbox, request);
    } else if (is_new_guest && identity->grant && identity->grant->alerts) {
        watchers_add_alerts(sign_in->guest, identity->grant, request, finish_without_user);
    } else {
        finish_without_user(request);
    }
}

static void on_listening(void *context, bool is_live) {
    request *request = context;
    struct sign_in *sign_in = request->state;
    if (!is_live) {
        request_fail_store(request, REPLY_UNAVAILABLE);
        return;
    }
    if (sign_in->guest && sign_in->guest->topic) {
        sign_in->rechecks = sign_in->guest->topic->rechecks;
    }
    credentials_confirm(request->app, sign_in->identity, on_confirmed, request);
}

static bool is_same_caller(const identity *old, const identity *new) {
    if (!old || old->role != new->role) {
        return false;
    }
    return old->role == ROLE_BACKEND ||
           (old->role == ROLE_USER ? strcmp(old->subject, new->subject) == 0
                                   : strcmp(old->digest, new->digest) == 0);
}

static void on_read(void *context, identity *identity, struct verdict verdict) {
    request *request = context;
    struct sign_in *sign_in = request->state;
    session *session = request->session;
    sign_in->identity = identity;
    if (verdict.error) {
        request_fail(request, verdict.error, "%s", verdict.message);
        return;
    }
    sign_in->is_refresh = is_same_caller(request->identity, identity);
    if (request->identity && !sign_in->is_refresh && !sign_in->new_token) {
        request_fail(request, ERROR_CONFLICT,
                     "this connection is signed in as someone else; open another");
        return;
    }
    if (sign_in->is_refresh && guest_of(session)) {
        sign_in->guest = guest_of(session);
        guest_hold(sign_in->guest);
    } else if (session && session_connection(session)) {
        sign_in->guest = guest_new(request->app->hub, identity);
    }
    if (sign_in->guest && sign_in->guest->topic) {
        topic_await(sign_in->guest->topic, on_listening, request);
    } else {
        on_listening(request, true);
    }
}

static void begin(request *request, const char *token, const char *new_token, int64_t since) {
    struct sign_in *sign_in = arena_alloc(&request->arena, sizeof *sign_in);
    *sign_in = (struct sign_in){new_token, since};
    request->state = sign_in;
    request_on_end(request, release, sign_in);
    credentials_read(request->app, token, on_read, request);
}

void handle_auth(request *request) {
    begin(request, request_text(request, "token"), NULL, request_int(request, "since", NO_REPLAY));
}

void sign_in_with_new_token(request *request, const char *token) {
    const char *copy = arena_text(&request->arena, token);
    begin(request, copy, copy, NO_REPLAY);
}
