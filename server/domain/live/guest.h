// A guest is a signed-in connection as the hub sees it. It joins its account's topic before the
// store is asked about its token, so that no event or revocation falls between the two, and it
// hears nothing until `auth` has been answered.
#pragma once

#include "fanwire/session.h"
#include "topic.h"

typedef struct guest {
    struct session_guest base; // first, so that it leads back to the guest
    hub *hub;
    session *session;       // NULL until signed in, and once closed
    connection *connection; // the session's
    uint64_t tag;           // likewise
    topic *topic;           // of the identity's subject; NULL for the backend
    unsigned holds;
    bool is_user;
    bool is_online;
    bool is_active; // `auth` has been answered
    bool is_rechecking;
    bool needs_recheck;

    int64_t last_seq; // every stored event up to here has been sent
    int64_t gap_seq;  // of the last `gap`
    bool is_behind;   // an event may have passed that the last read of the inbox did not see
    bool is_replaying;
    bool awaits_drain;
    bool owes_read; // it may have missed a `read` event

    struct watcher *watchers;
    struct guest *prev, *next;
} guest;

// Held once, for the caller.
guest *guest_new(hub *hub, const identity *identity);
void guest_hold(guest *guest);
void guest_release(guest *guest);
// Makes it the session's guest, in place of any other, and activates it after the running call.
void guest_install(guest *guest, session *session);
guest *guest_of(const session *session);
// The user counts as online from now until the guest leaves.
void guest_go_online(guest *guest);
void guest_send(const guest *guest, const buffer *message);
// Whether it is the account's own connection, and `auth` has been answered.
bool guest_is_listening(const guest *guest);

// Asks the store whether the token still holds, and closes the connection if not.
void guest_recheck(guest *guest);
void guests_recheck(topic *topic);

// In replay.c: sends what the inbox holds after `last_seq`, at the pace of the socket.
void guest_catch_up(guest *guest);
// The same for all, and then `read`, after lines may have been missed.
void guests_catch_up(topic *topic);
void guest_resume_replay(guest *guest);
// A call of inbox/since.lua, ready to send.
redis_call *inbox_since_script(hub *hub, const char *id, int64_t since, int64_t limit);
