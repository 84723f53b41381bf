#include "fanwire/wave.h"

#include <stdlib.h>
#include <utlist.h>

#include "fanwire/buffer.h"

// Other calls wait behind a whole wave in Redis.
#define CALLS_PER_WAVE 16

struct waiter {
    void (*done)(void *context, enum reply_status status, int64_t result);
    void *context;
};

// The writes of one script call.
struct parcel {
    wave *wave;
    buffer lines;
    unsigned weight;
    // Redis may run the calls of one wave out of order, when one has to load its script first.
    bool must_lead_wave;
    size_t count;
    reply *reply; // kept until the whole wave is back
    struct parcel *prev, *next;
    struct waiter waiters[];
};

struct wave {
    loop *loop;
    store *store;
    const char *script;
    const char *settings;
    struct parcel *waiting;
    struct parcel *returned;
    size_t calls_running;
    task depart;
};

static void answer(void *context, const reply *reply) {
    struct parcel *parcel = context;
    for (size_t i = 0; i < parcel->count; i++) {
        const struct waiter *waiter = &parcel->waiters[i];
        memory_prefetch(i + 4 < parcel->count ? waiter[4].context : NULL, 1);
        waiter->done(waiter->context, reply_status(reply), reply_int(reply_at(reply, i)));
    }
    free(parcel);
}

// A wave is answered as a whole. The events that it causes then reach their connections before the
// answers do, and each connection is written once.
static void on_reply(void *context, const reply *reply) {
    struct parcel *parcel = context;
    wave *wave = parcel->wave;
    if (--wave->calls_running > 0) {
        parcel->reply = reply_keep(reply);
        DL_APPEND(wave->returned, parcel);
        return;
    }
    loop_defer(wave->loop, &wave->depart);
    while (wave->returned) {
        struct parcel *earlier = wave->returned;
        struct reply *kept = earlier->reply;
        DL_DELETE(wave->returned, earlier);
        answer(earlier, kept);
        reply_free(kept);
    }
    answer(parcel, reply);
}

static void send_parcel(wave *wave, struct parcel *parcel, redis_call *call, reply_callback done) {
    redis_arg(call, wave->settings);
    redis_arg_bytes(call, parcel->lines.data, parcel->lines.length);
    buffer_free(&parcel->lines);
    redis_send(call, done, parcel);
}

static void depart(void *context) {
    wave *wave = context;
    if (wave->calls_running > 0) {
        return;
    }
    while (wave->waiting && wave->calls_running < CALLS_PER_WAVE &&
           (wave->calls_running == 0 || !wave->waiting->must_lead_wave)) {
        struct parcel *parcel = wave->waiting;
        DL_DELETE(wave->waiting, parcel);
        wave->calls_running++;
        send_parcel(wave, parcel, store_slot_script(wave->store, wave->script, 0), on_reply);
    }
}

wave *wave_new(loop *loop, store *store, const char *script, const char *settings) {
    wave *wave = memory_new(sizeof *wave);
    *wave = (struct wave){loop, store, script, settings, .depart = {depart, wave}};
    return wave;
}

static struct parcel *parcel_new(wave *wave, size_t capacity) {
    struct parcel *parcel =
        memory_resize(NULL, sizeof *parcel + capacity * sizeof *parcel->waiters);
    *parcel = (struct parcel){.wave = wave};
    return parcel;
}

static void parcel_add(struct parcel *parcel, const struct wave_write *write) {
    buffer_add(&parcel->lines, write->line, write->length);
    buffer_add(&parcel->lines, "\n", 1);
    parcel->weight += MAX_OF(write->weight, 1);
    parcel->must_lead_wave |= write->is_overlapping;
    parcel->waiters[parcel->count++] = (struct waiter){write->done, write->context};
}

void wave_add(wave *wave, const struct wave_write *write) {
    if (store_is_cluster(wave->store)) {
        struct parcel *alone = parcel_new(wave, 1);
        parcel_add(alone, write);
        send_parcel(wave, alone, store_account_script(wave->store, wave->script, write->id),
                    answer);
        return;
    }
    struct parcel *last = wave->waiting ? wave->waiting->prev : NULL;
    if (!last || last->weight >= WAVE_CALL_WEIGHT) {
        last = parcel_new(wave, WAVE_CALL_WEIGHT);
        DL_APPEND(wave->waiting, last);
    }
    parcel_add(last, write);
    loop_defer(wave->loop, &wave->depart);
}

void wave_free(wave *wave) {
    if (wave) {
        loop_cancel(wave->loop, &wave->depart);
        free(wave);
    }
}
