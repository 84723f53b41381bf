#include "guest.h"

#include <stdlib.h>
#include <utlist.h>

#include "fanwire/credentials.h"
#include "presence.h"
#include "watch.h"

struct recheck {
    guest *guest;
    identity *identity;
};

static void on_answered(struct session_guest *base) {
    guest *guest = (struct guest *)base;
    if (!guest->is_active) {
        guest->is_active = true;
        if (guest->is_behind || guest->owes_read) {
            guest_catch_up(guest);
        }
    }
    watchers_activate(guest);
}

static void on_drained(struct session_guest *base) {
    guest_resume_replay((guest *)base);
}

static void go_offline(guest *guest) {
    if (guest->is_online && --guest->topic->user_count == 0) {
        presence_leave(guest->hub->presence, guest->topic->id);
        guest->hub->users_online--;
    }
    guest->is_online = false;
}

void guest_go_online(guest *guest) {
    if (guest->is_user && !guest->is_online && guest->topic->user_count++ == 0) {
        presence_join(guest->hub->presence, guest->topic->id);
        guest->hub->users_online++;
    }
    guest->is_online = guest->is_user;
}

static void on_closed(struct session_guest *base) {
    guest *guest = (struct guest *)base;
    guest->session = NULL;
    guest->connection = NULL;
    guest->is_active = false;
    watchers_remove_all(guest);
    go_offline(guest);
    guest_release(guest);
}

guest *guest_new(hub *hub, const identity *identity) {
    guest *guest = memory_new(sizeof *guest);
    guest->base = (struct session_guest){on_answered, on_drained, on_closed};
    guest->hub = hub;
    guest->holds = 1;
    guest->is_user = identity->role == ROLE_USER;
    if (identity->subject) {
        guest->topic = topic_open(hub, identity->subject);
        DL_APPEND(guest->topic->guests, guest);
    }
    return guest;
}

void guest_hold(guest *guest) {
    guest->holds++;
}

void guest_release(guest *guest) {
    if (--guest->holds > 0) {
        return;
    }
    if (guest->topic) {
        go_offline(guest);
        DL_DELETE(guest->topic->guests, guest);
        topic_release(guest->topic);
    }
    free(guest);
}

guest *guest_of(const session *session) {
    return session ? (guest *)session_guest(session) : NULL;
}

void guest_install(guest *guest, session *session) {
    if (guest_of(session)) {
        on_closed(session_guest(session));
    }
    guest_hold(guest);
    guest->session = session;
    guest->connection = session_connection(session);
    guest->tag = session_tag(session);
    session_await_answer(session);
    session_set_guest(session, &guest->base);
}

void guest_send(const guest *guest, const buffer *message) {
    connection_send(guest->connection, message->data, message->length);
    guest->hub->app->stats->counters.events_sent++;
}

bool guest_is_listening(const guest *guest) {
    return guest->is_user && guest->is_active;
}

static void on_rechecked(void *context, struct verdict verdict) {
    struct recheck *recheck = context;
    guest *guest = recheck->guest;
    guest->is_rechecking = false;
    // A token that has been replaced meanwhile no longer matters.
    bool is_current = guest->session && strcmp(session_identity(guest->session)->digest,
                                               recheck->identity->digest) == 0;
    if (is_current && verdict.error && error_code(verdict.error) == 503) {
        topic_resync_later(guest->topic);
    } else if (is_current && verdict.error) {
        guest->is_active = false;
        session_close(guest->session, verdict.error == ERROR_EXPIRED_TOKEN ? CLOSE_TOKEN_EXPIRED
                                                                           : CLOSE_SIGNED_OUT);
    } else if (guest->needs_recheck) {
        guest_recheck(guest);
    }
    identity_free(recheck->identity);
    free(recheck);
    guest_release(guest);
}

void guest_recheck(guest *guest) {
    guest->needs_recheck = guest->is_rechecking;
    if (!guest->session || guest->is_rechecking) {
        return;
    }
    struct recheck *recheck = memory_new(sizeof *recheck);
    *recheck = (struct recheck){guest, identity_copy(session_identity(guest->session))};
    guest->is_rechecking = true;
    guest_hold(guest);
    credentials_confirm(guest->hub->app, recheck->identity, on_rechecked, recheck);
}

void guests_recheck(topic *topic) {
    topic->rechecks++;
    guest *guest = NULL;
    DL_FOREACH(topic->guests, guest) {
        guest_recheck(guest);
    }
}
