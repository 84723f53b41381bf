// A peer after its upgrade. websocket.c reads and keeps time; writer.c writes.
#pragma once

#include "fanwire/session.h"
#include "outbox.h"
#include "peer.h"

struct connection {
    peer *peer;
    transport *transport; // the peer's, which saves a cache miss for every message
    session *session;
    buffer message; // one that is arriving in pieces

    struct outbox outbox;
    size_t unsent;                  // the last write's size, while libwebsockets holds part of it
    struct connection *prev, *next; // among those that the writer must visit

    int64_t quiet_since_ms; // the last frame, or our ping
    int64_t deadline_ms;    // since 1970, or 0
    uint16_t deadline_code;
    uint16_t close_code; // set once closing
    bool is_pinged;
    bool is_deaf; // input is dropped
    bool is_broken;
    bool wants_pause;
    bool is_paused;
    bool wants_drained;
    bool awaits_answer;
};

// Takes the callbacks of libwebsockets that concern a WebSocket.
int websocket_handle(peer *peer, enum lws_callback_reasons reason, const char *in, size_t length);
// Starts no more calls, and closes when those that run are answered.
void websocket_dismiss(connection *connection, enum close_code code);
// Ends the connection with its close code. Never from inside a callback of libwebsockets.
void websocket_send_close(connection *connection);
// Frees the connection and its session. The peer may stay a moment, for the closing handshake.
void websocket_end(peer *peer);
