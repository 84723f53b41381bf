#include "fanwire/batch.h"

#include <stdlib.h>

#include "declare.h"
#include "fanwire/arena.h"
#include "fanwire/buffer.h"

// Keeps one call's time in Redis near a millisecond.
#define ITEMS_PER_CALL 200
// A script may store its shared arguments once for each item.
#define SHARED_BYTES_PER_CALL ((size_t)128 * 1024)

struct item {
    size_t start; // of its words: the id, then the arguments
    size_t end;
    const reply *result;
};

struct placed_item {
    unsigned slot;
    size_t index;
};

struct part {
    batch *batch;
    const struct placed_item *items;
    size_t count;
    reply *reply;
    struct part *next;
};

struct batch {
    store *store;
    const char *script;
    buffer words; // each ends in a NUL; the shared arguments come first
    size_t shared_end;
    struct item *items;
    size_t count;
    size_t capacity;
    arena arena;
    struct part *parts;
    size_t parts_running;
    const reply *failure;
    batch_callback done;
    void *context;
};

batch *batch_new(store *store, const char *script) {
    batch *batch = memory_new(sizeof *batch);
    batch->store = store;
    batch->script = arena_text(&batch->arena, script);
    return batch;
}

static void end_word(batch *batch) {
    buffer_add(&batch->words, "", 1);
    size_t *end = batch->count ? &batch->items[batch->count - 1].end : &batch->shared_end;
    *end = batch->words.length;
}

void batch_arg(batch *batch, const char *text) {
    buffer_add_text(&batch->words, text);
    end_word(batch);
}

void batch_arg_int(batch *batch, int64_t number) {
    buffer_add_int(&batch->words, number);
    end_word(batch);
}

void batch_item(batch *batch, const char *id) {
    if (batch->count == batch->capacity) {
        batch->capacity = MAX_OF(batch->capacity * 2, 8);
        batch->items = memory_resize(batch->items, batch->capacity * sizeof *batch->items);
    }
    batch->items[batch->count++] = (struct item){.start = batch->words.length};
    batch_arg(batch, id);
}

size_t batch_count(const batch *batch) {
    return batch->count;
}

const char *batch_id(const batch *batch, size_t index) {
    return batch->words.data + batch->items[index].start;
}

const reply *batch_result(const batch *batch, size_t index) {
    return batch->items[index].result;
}

static void finish(void *context) {
    batch *batch = context;
    batch->done(batch->context, batch, batch->failure);
    for (struct part *part = batch->parts; part; part = part->next) {
        if (part->reply) {
            reply_free(part->reply);
        }
    }
    arena_free(&batch->arena);
    buffer_free(&batch->words);
    free(batch->items);
    free(batch);
}

static void on_part(void *context, const reply *reply) {
    struct part *part = context;
    batch *batch = part->batch;
    bool is_last = --batch->parts_running == 0;
    if (!is_last) {
        reply = part->reply = reply_keep(reply);
    }
    if (!reply_failed(reply)) {
        for (size_t i = 0; i < part->count; i++) {
            batch->items[part->items[i].index].result = reply_at(reply, i);
        }
    } else if (!batch->failure || reply_status(reply) == REPLY_UNKNOWN) {
        batch->failure = reply;
    }
    if (is_last) {
        finish(batch);
    }
}

static void add_words(redis_call *call, const batch *batch, size_t start, size_t end) {
    while (start < end) {
        size_t length = strlen(batch->words.data + start);
        redis_arg_bytes(call, batch->words.data + start, length);
        start += length + 1;
    }
}

static void send_part(batch *batch, const struct placed_item *items, size_t count) {
    struct part *part = arena_alloc(&batch->arena, sizeof *part);
    *part = (struct part){.batch = batch, .items = items, .count = count, .next = batch->parts};
    batch->parts = part;
    batch->parts_running++;
    redis_call *call = store_slot_script(batch->store, batch->script, items->slot);
    add_words(call, batch, 0, batch->shared_end);
    for (size_t i = 0; i < count; i++) {
        const struct item *item = &batch->items[items[i].index];
        store_declare_account(batch->store, call, batch_id(batch, items[i].index));
        add_words(call, batch, item->start, item->end);
    }
    redis_send(call, on_part, part);
}

static int by_slot_then_index(const void *left, const void *right) {
    const struct placed_item *a = left;
    const struct placed_item *b = right;
    if (a->slot != b->slot) {
        return a->slot < b->slot ? -1 : 1;
    }
    return a->index < b->index ? -1 : 1;
}

void batch_run(batch *batch, loop *loop, batch_callback done, void *context) {
    batch->done = done;
    batch->context = context;
    if (batch->count == 0) {
        loop_later(loop, finish, batch);
        return;
    }
    struct placed_item *placed = arena_alloc(&batch->arena, batch->count * sizeof *placed);
    for (size_t i = 0; i < batch->count; i++) {
        placed[i] = (struct placed_item){store_slot_of(batch->store, batch_id(batch, i)), i};
    }
    if (store_is_cluster(batch->store)) {
        qsort(placed, batch->count, sizeof *placed, by_slot_then_index);
    }
    size_t first = 0;
    size_t most = MIN_OF(ITEMS_PER_CALL, 1 + SHARED_BYTES_PER_CALL / (1 + batch->shared_end));
    for (size_t i = 1; i <= batch->count; i++) {
        if (i == batch->count || placed[i].slot != placed[first].slot || i - first == most) {
            send_part(batch, placed + first, i - first);
            first = i;
        }
    }
}
