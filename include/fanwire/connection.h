// A WebSocket, as its session sees it. No function here calls back into the session, and sending
// on a connection that is closing does nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MESSAGE_MAX ((size_t)64 * 1024)
// A connection with more than this waiting is closed with CLOSE_TOO_SLOW.
#define BACKLOG_MAX ((size_t)1024 * 1024)

enum close_code {
    CLOSE_GOING_AWAY = 1001,
    CLOSE_BINARY = 1003,
    CLOSE_BAD_TEXT = 1007,
    CLOSE_TOO_BIG = 1009,
    CLOSE_SIGNED_OUT = 4001,
    CLOSE_TOKEN_EXPIRED = 4101,
    CLOSE_NO_AUTH = 4102,
    CLOSE_TOO_SLOW = 4103,
    CLOSE_NO_HEARTBEAT = 4104,
};

typedef struct connection connection;
// Messages that are framed once, and shared by every connection that sends them.
typedef struct broadcast broadcast;

// Copies one text message. Each connection is written once, at the end of the loop's turn.
void connection_send(connection *connection, const char *text, size_t length);
void connection_send_broadcast(connection *connection, broadcast *broadcast);
// Bytes that the socket has not yet taken.
size_t connection_backlog(const connection *connection);
// Asks for one session_drained, when the backlog is next empty.
void connection_await_drain(connection *connection);
// Stops or resumes reading. Messages that were already read may still arrive.
void connection_pause(connection *connection, bool is_paused);
// Closes after what is queued.
void connection_close(connection *connection, enum close_code code);
// Closes with `code` within a second after that time since 1970, in place of any earlier deadline.
// 0 is never.
void connection_close_at(connection *connection, int64_t at_ms, enum close_code code);
// The client as limits count it: an IPv4 address, or an IPv6 network such as "2001:db8::/64".
const char *connection_address(const connection *connection);
// A hint that something is about to be sent. Takes NULL.
void connection_prefetch(const connection *connection);
// While set, new messages wait for it to be cleared, so that they share a write with an answer that
// is about to come.
void connection_await_answer(connection *connection, bool is_awaiting);

broadcast *broadcast_new(void);
// Only before the first send.
void broadcast_add(broadcast *broadcast, const char *text, size_t length);
// Connections hold their own references.
void broadcast_release(broadcast *broadcast);
