#include "lease.h"

#include <sodium.h>
#include <stdlib.h>

#include "fanwire/clock.h"
#include "fanwire/memory.h"

#define LEASE_MS 3000
#define RENEW_MS 500
#define RELEASE_WAIT_MS 250

struct lease {
    app *app;
    void (*on_change)(void *context, bool is_held);
    void *context;
    timer *renewal;
    char token[33];
    bool is_asking;
    bool is_released;
    int64_t asked_ms;
    int64_t held_until_ms; // 0 once the loss has been told
};

static void ask(lease *lease, int64_t duration_ms, reply_callback done) {
    redis_call *call = store_area_script(lease->app->store, "webhooks/lease", "site");
    redis_arg(call, lease->token);
    redis_arg_int(call, duration_ms);
    redis_send(call, done, lease);
}

static void lose(lease *lease) {
    if (lease->held_until_ms != 0) {
        lease->held_until_ms = 0;
        lease->on_change(lease->context, false);
    }
}

static void on_answer(void *context, const reply *answer) {
    lease *lease = context;
    lease->is_asking = false;
    if (reply_failed(answer) || !timer_is_running(lease->renewal)) {
        return;
    }
    bool is_granted = reply_int(answer) != 0;
    // After a lapse another worker may have had a turn, so the holder must start afresh.
    if (!is_granted || !lease_is_held(lease)) {
        lose(lease);
    }
    if (is_granted) {
        bool is_new = lease->held_until_ms == 0;
        lease->held_until_ms = lease->asked_ms + LEASE_MS;
        if (is_new) {
            lease->on_change(lease->context, true);
        }
    }
}

static void renew(void *context) {
    lease *lease = context;
    if (!lease_is_held(lease)) {
        lose(lease);
    }
    if (!lease->is_asking) {
        lease->is_asking = true;
        lease->asked_ms = clock_steady_ms();
        ask(lease, LEASE_MS, on_answer);
    }
}

lease *lease_new(app *app, void (*on_change)(void *context, bool is_held), void *context) {
    lease *lease = memory_new(sizeof *lease);
    *lease = (struct lease){app, on_change, context, timer_new(app->loop, renew, lease)};
    unsigned char random[sizeof lease->token / 2];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(lease->token, sizeof lease->token, random, sizeof random);
    timer_start(lease->renewal, 0, RENEW_MS);
    return lease;
}

bool lease_is_held(const lease *lease) {
    return clock_steady_ms() < lease->held_until_ms;
}

static void end_release(void *context) {
    lease *lease = context;
    lease->is_released = true;
}

static void on_released(void *context, const reply *answer) {
    (void)answer;
    end_release(context);
}

void lease_stop(lease *lease) {
    bool was_held = lease_is_held(lease);
    timer_stop(lease->renewal);
    lose(lease);
    if (was_held) {
        timer *patience = timer_new(lease->app->loop, end_release, lease);
        timer_start(patience, RELEASE_WAIT_MS, 0);
        ask(lease, 0, on_released);
        loop_run_until(lease->app->loop, &lease->is_released);
        timer_free(patience);
    }
}

void lease_free(lease *lease) {
    timer_free(lease->renewal);
    free(lease);
}
