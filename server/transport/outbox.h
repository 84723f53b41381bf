// The frames that wait for one WebSocket. An empty outbox holds no memory.
#pragma once

#include "fanwire/buffer.h"
#include "fanwire/connection.h"

// One write takes about this much, unless a single message is larger.
#define WRITE_SIZE ((size_t)64 * 1024)

enum opcode { OPCODE_TEXT = 0x1, OPCODE_PING = 0x9 };

// A zeroed outbox is empty and ready.
struct outbox {
    struct piece *first, *last;
    size_t length;
};

void outbox_add(struct outbox *outbox, enum opcode opcode, const char *payload, size_t length);
void outbox_add_broadcast(struct outbox *outbox, broadcast *broadcast);
// Moves the next write's worth into `scratch`, in place of its content. Frames stay whole, because
// libwebsockets may put a pong between two writes.
void outbox_take(struct outbox *outbox, buffer *scratch);
void outbox_clear(struct outbox *outbox);
