// A round takes every announcement that a sender has waiting, frames them once, and walks the
// smaller of two sets in chunks: the sender's fans, or this worker's users.
#include "announcer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

#include "fanwire/event.h"
#include "fanwire/list.h"
#include "fanwire/log.h"
#include "fanwire/page_cache.h"
#include "fanwire/wave.h"
#include "guest.h"

#define CHUNK 1000
// An audience up to this size is kept among the cached pages, for the sender's next announcement.
#define KEPT_AUDIENCE_BYTES ((size_t)32 * 1024)
#define ROUND_BYTES_MAX (BACKLOG_MAX / 8)
#define WAITING_BYTES_MAX ((size_t)32 * 1024 * 1024)
#define WEIGHT_BYTES 1024

// The results of live/announce.lua below 0.
enum { SENDER_UNKNOWN = -1, SENDER_SUSPENDED = -2 };

struct announcer {
    app *app;
    char per_minute[24];
    wave *wave;
    map senders;
    size_t waiting_bytes;
    uint64_t last_round;
};

struct sender {
    struct announcer *announcer;
    const char *id;
    buffer waiting; // lines, each ending in a NUL
    // The running round.
    uint64_t round;
    broadcast *messages;
    int64_t message_count;
    list_query place; // among the fans
    buffer users;     // or this worker's users, each ending in a NUL
    size_t users_asked;
    buffer audience; // the fans so far
    uint64_t ticket; // for keeping them, or 0
    arena arena;
};

static void start_round(void *context);

static void end_round(struct sender *sender) {
    if (sender->messages) {
        broadcast_release(sender->messages);
    }
    sender->messages = NULL;
    buffer_free(&sender->users);
    buffer_free(&sender->audience);
    arena_free(&sender->arena);
    if (sender->waiting.length > 0) {
        loop_later(sender->announcer->app->loop, start_round, sender);
        return;
    }
    buffer_free(&sender->waiting);
    map_remove(&sender->announcer->senders, sender->id);
    free(sender);
}

static void deliver_to(struct sender *sender, topic *topic) {
    // A fan who follows anew during the walk comes up twice.
    if (!topic || topic->last_announced == sender->round) {
        return;
    }
    topic->last_announced = sender->round;
    const guest *guest = NULL;
    DL_FOREACH(topic->guests, guest) {
        if (guest_is_listening(guest)) {
            connection_send_broadcast(guest->connection, sender->messages);
            sender->announcer->app->stats->counters.events_sent += sender->message_count;
        }
    }
}

// Going back and forth puts nobody always last, and starts with those still in the CPU's cache.
static void deliver(struct sender *sender, const char *fans, size_t length) {
    arena arena = {0};
    const char **ids = arena_alloc(&arena, (length / 2 + 1) * sizeof *ids);
    size_t count = 0;
    for (char *rest = arena_copy(&arena, fans, length); rest && *rest;) {
        ids[count++] = strsep(&rest, " ");
    }
    for (size_t done = 0; done < count; done += TOPICS_PER_PASS) {
        topic *topics[TOPICS_PER_PASS];
        size_t pass = MIN_OF(count - done, TOPICS_PER_PASS);
        size_t first = sender->round % 2 ? done : count - done - pass;
        topics_find(sender->announcer->app->hub, ids + first, pass, topics);
        for (size_t i = 0; i < pass; i++) {
            deliver_to(sender, topics[i]);
        }
    }
    arena_free(&arena);
}

static struct page_key audience_key(const struct sender *sender) {
    return (struct page_key){sender->id, sender->announcer};
}

static void keep_audience(struct sender *sender, const reply *fans, bool is_last) {
    buffer *audience = &sender->audience;
    if (!sender->ticket || audience->length + reply_length(fans) > KEPT_AUDIENCE_BYTES) {
        sender->ticket = 0;
        return;
    }
    buffer_add_text(audience, audience->length && reply_length(fans) ? " " : "");
    buffer_add(audience, reply_text(fans), reply_length(fans));
    if (is_last) {
        struct page_key key = audience_key(sender);
        page_cache_put(sender->announcer->app->page_cache, &key, sender->ticket, audience);
    }
}

static void on_chunk(void *context, const reply *reply);

static void read_fans(struct sender *sender, size_t most) {
    redis_call *call =
        store_account_script(sender->announcer->app->store, "live/audience_page", sender->id);
    redis_arg(call, sender->id);
    redis_arg_int(call, (int64_t)most);
    list_query_add(&sender->place, call);
    redis_send(call, on_chunk, sender);
}

static void ask_about_users(struct sender *sender) {
    if (sender->users_asked == sender->users.length) {
        end_round(sender);
        return;
    }
    redis_call *call =
        store_account_script(sender->announcer->app->store, "live/audience_among", sender->id);
    redis_arg(call, sender->id);
    for (int i = 0; i < CHUNK && sender->users_asked < sender->users.length; i++) {
        const char *id = sender->users.data + sender->users_asked;
        redis_arg(call, id);
        sender->users_asked += strlen(id) + 1;
    }
    redis_send(call, on_chunk, sender);
}

static void list_users(struct sender *sender) {
    const map *topics = &sender->announcer->app->hub->topics;
    for (map_entry *entry = map_first(topics); entry; entry = map_next(entry)) {
        const topic *topic = map_value(entry);
        if (topic->user_count > 0) {
            buffer_add(&sender->users, topic->id, strlen(topic->id) + 1);
        }
    }
}

static void on_chunk(void *context, const reply *reply) {
    struct sender *sender = context;
    if (reply_failed(reply)) {
        log_warn("an announcement of %s was cut short: %s", sender->id, reply_text(reply));
        end_round(sender);
        return;
    }
    if (reply_is_nil(reply)) {
        sender->ticket = 0;
        list_users(sender);
    } else {
        const struct reply *fans = reply_at(reply, 0);
        deliver(sender, reply_text(fans), reply_length(fans));
        keep_audience(sender, fans, reply_count(reply) == 1);
    }
    if (reply_count(reply) > 1) {
        sender->place.after_member = arena_text(&sender->arena, reply_text(reply_at(reply, 1)));
        sender->place.after_score = reply_int(reply_at(reply, 2));
        read_fans(sender, 0);
    } else {
        ask_about_users(sender);
    }
}

// Moves waiting lines into the round's messages; without a profile they are only dropped.
static void take_lines(struct sender *sender, const struct profile *profile) {
    buffer *waiting = &sender->waiting;
    buffer *out = &sender->announcer->app->hub->scratch;
    size_t taken = 0;
    for (size_t sent = 0; taken < waiting->length && sent < ROUND_BYTES_MAX;) {
        char *data = waiting->data + taken;
        taken += strlen(data) + 1;
        const char *at = strsep(&data, " ");
        if (profile && data) {
            out->length = 0;
            event_begin_message(out, "announcement");
            buffer_printf(out, "{\"user\":%.*s,\"at\":%s,\"data\":%s}}", (int)profile->length,
                          profile->json, at, data);
            broadcast_add(sender->messages, out->data, out->length);
            sender->message_count++;
            sent += out->length;
        }
    }
    waiting->length -= taken;
    memmove(waiting->data, waiting->data + taken, waiting->length);
    sender->announcer->waiting_bytes -= taken;
}

static void on_profile(void *context, const struct profile *const *profiles) {
    struct sender *sender = context;
    size_t users_online = sender->announcer->app->hub->users_online;
    bool has_audience = profiles && !profiles[0]->is_deleted && users_online > 0;
    sender->messages = broadcast_new();
    sender->message_count = 0;
    take_lines(sender, has_audience ? profiles[0] : NULL);
    if (!has_audience) {
        end_round(sender);
        return;
    }
    sender->round = ++sender->announcer->last_round;
    // Every earlier change came through the feed before the announcement, so a kept one is right.
    page_cache *cache = sender->announcer->app->page_cache;
    struct page_key key = audience_key(sender);
    const buffer *kept = page_cache_get(cache, &key);
    if (kept) {
        deliver(sender, kept->data, kept->length);
        end_round(sender);
        return;
    }
    sender->ticket = page_cache_ticket(cache, sender->id);
    sender->place = (list_query){.is_oldest_first = true, .limit = CHUNK};
    sender->users_asked = 0;
    // Asking about a user costs Redis a few times more than listing a fan.
    read_fans(sender, users_online * 3);
}

static void start_round(void *context) {
    struct sender *sender = context;
    profiles_fetch(sender->announcer->app->profiles, &sender->id, 1, on_profile, sender);
}

void announcer_hear(struct announcer *announcer, const char *id, const char *line) {
    size_t size = strlen(line) + 1;
    if (announcer->app->hub->users_online == 0) {
        return;
    }
    if (announcer->waiting_bytes + size > WAITING_BYTES_MAX) {
        log_warn("an announcement of %s was dropped, as too many are waiting", id);
        return;
    }
    struct sender *sender = map_get(&announcer->senders, id);
    if (!sender) {
        sender = memory_new(sizeof *sender);
        sender->announcer = announcer;
        sender->id = map_put(&announcer->senders, id, sender);
        loop_later(announcer->app->loop, start_round, sender);
    }
    buffer_add(&sender->waiting, line, size);
    announcer->waiting_bytes += size;
}

static void on_published(void *context, enum reply_status status, int64_t result) {
    request *request = context;
    if (status != REPLY_OK) {
        request_fail_store(request, status);
    } else if (result == SENDER_UNKNOWN) {
        request_fail_unknown(request, request->actor);
    } else if (result == SENDER_SUSPENDED) {
        request_fail_suspended(request);
    } else if (result > 0) {
        request_fail_for_now(request, ERROR_RATE_LIMITED, result,
                             "a user may make %s announcements a minute",
                             request->app->announcer->per_minute);
    } else {
        request_finish_text(request, "{}");
    }
}

void handle_announce(request *request) {
    buffer line = {0};
    buffer_printf(&line, "%s %s", request->actor, request_text(request, "data"));
    wave_add(request->app->announcer->wave,
             &(struct wave_write){request->actor, line.data, line.length,
                                  1 + (unsigned)(line.length / WEIGHT_BYTES),
                                  request->is_overlapping, on_published, request});
    buffer_free(&line);
}

struct announcer *announcer_new(app *app) {
    struct announcer *announcer = memory_new(sizeof *announcer);
    announcer->app = app;
    snprintf(announcer->per_minute, sizeof announcer->per_minute, "%" PRId64,
             app->options->announcements_per_minute);
    announcer->wave = wave_new(app->loop, app->store, "live/announce", announcer->per_minute);
    return announcer;
}

void announcer_free(struct announcer *announcer) {
    wave_free(announcer->wave);
    free(announcer);
}
