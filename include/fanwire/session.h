// JSON-RPC on one WebSocket: calls take effect, and are answered, in the order sent.
#pragma once

#include "fanwire/app.h"
#include "fanwire/connection.h"
#include "fanwire/identity.h"

typedef struct session session;

// For the transport.
session *session_new(app *app, connection *connection);
// One whole text message; no NUL is needed.
void session_receive(session *session, const char *text, size_t length);
void session_drained(session *session);
// Starts no more calls, answers those that run, and then closes.
void session_close(session *session, enum close_code code);
// The connection is gone. Calls that were received still take effect.
void session_free(session *session);

// For the domains.
// NULL once the connection has gone.
connection *session_connection(const session *session);
// NULL before sign-in.
const identity *session_identity(const session *session);
// Takes the identity over, and closes the connection when its token expires.
void session_sign_in(session *session, identity *identity);
// A hint that it is about to be used. Takes NULL.
void session_prefetch(const session *session);
// Unique among all servers' sessions.
uint64_t session_tag(const session *session);

// What the hub keeps for a session.
struct session_guest {
    void (*answered)(struct session_guest *guest);
    void (*drained)(struct session_guest *guest);
    void (*closed)(struct session_guest *guest);
};
struct session_guest *session_guest(const session *session);
// Asks for one `answered`, when the call that is running has had its answer sent.
void session_await_answer(session *session);
void session_set_guest(session *session, struct session_guest *guest);
