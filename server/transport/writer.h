// Writes each WebSocket once, at the end of the loop's turn: a system call costs far more than the
// bytes in it. Whatever would change the poll mask, or call the session, waits for then too.
#pragma once

#include "websocket.h"

typedef struct writer writer;

writer *writer_new(loop *loop);
void writer_free(writer *writer);

void writer_visit_later(connection *connection);
void writer_ping(connection *connection);
// The client does not read: drops what waits for it, and closes.
void writer_give_up(connection *connection);
// libwebsockets has sent all that it held.
void writer_resume(connection *connection);
// Drops the connection's output, and its place in the writer's list.
void writer_forget(connection *connection);
