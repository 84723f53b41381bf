#include "outbox.h"

#include <stdlib.h>

#define FRAME_HEADER_MAX 10
#define FINAL_BIT 0x80
#define LENGTH_IN_2_BYTES 126
#define LENGTH_IN_8_BYTES 127

struct broadcast {
    size_t references;
    buffer frames;
};

struct piece {
    struct piece *next;
    broadcast *shared; // or else the frame follows
    size_t length;
    char frame[];
};

// RFC 6455, section 5.2. Returns the header's length.
static size_t write_header(char *header, enum opcode opcode, size_t length) {
    header[0] = (char)(FINAL_BIT | opcode);
    if (length < LENGTH_IN_2_BYTES) {
        header[1] = (char)length;
        return 2;
    }
    size_t width = length <= UINT16_MAX ? 2 : 8;
    header[1] = width == 2 ? LENGTH_IN_2_BYTES : LENGTH_IN_8_BYTES;
    for (size_t i = 0; i < width; i++) {
        header[2 + i] = (char)((uint64_t)length >> (8 * (width - 1 - i)));
    }
    return 2 + width;
}

broadcast *broadcast_new(void) {
    broadcast *broadcast = memory_new(sizeof *broadcast);
    broadcast->references = 1;
    return broadcast;
}

void broadcast_add(broadcast *broadcast, const char *text, size_t length) {
    char header[FRAME_HEADER_MAX];
    buffer_add(&broadcast->frames, header, write_header(header, OPCODE_TEXT, length));
    buffer_add(&broadcast->frames, text, length);
}

void broadcast_release(broadcast *broadcast) {
    if (broadcast && --broadcast->references == 0) {
        buffer_free(&broadcast->frames);
        free(broadcast);
    }
}

static void append(struct outbox *outbox, struct piece *piece) {
    piece->next = NULL;
    *(outbox->first ? &outbox->last->next : &outbox->first) = piece;
    outbox->last = piece;
    outbox->length += piece->length;
}

void outbox_add(struct outbox *outbox, enum opcode opcode, const char *payload, size_t length) {
    struct piece *piece = memory_resize(NULL, sizeof *piece + FRAME_HEADER_MAX + length);
    size_t header = write_header(piece->frame, opcode, length);
    memcpy(piece->frame + header, payload, length);
    piece->shared = NULL;
    piece->length = header + length;
    append(outbox, piece);
}

void outbox_add_broadcast(struct outbox *outbox, broadcast *broadcast) {
    if (broadcast->frames.length > 0) {
        struct piece *piece = memory_resize(NULL, sizeof *piece);
        broadcast->references++;
        piece->shared = broadcast;
        piece->length = broadcast->frames.length;
        append(outbox, piece);
    }
}

static void drop_first(struct outbox *outbox) {
    struct piece *piece = outbox->first;
    outbox->first = piece->next;
    outbox->length -= piece->length;
    broadcast_release(piece->shared);
    free(piece);
}

void outbox_take(struct outbox *outbox, buffer *scratch) {
    scratch->length = 0;
    while (outbox->first && scratch->length < WRITE_SIZE) {
        const struct piece *piece = outbox->first;
        buffer_add(scratch, piece->shared ? piece->shared->frames.data : piece->frame,
                   piece->length);
        drop_first(outbox);
    }
}

void outbox_clear(struct outbox *outbox) {
    while (outbox->first) {
        drop_first(outbox);
    }
}
