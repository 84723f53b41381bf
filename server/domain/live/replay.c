// The inbox is the truth and the feed is the fast way to it. Whenever a guest may have missed a
// line, it reads the inbox from its last seq, a page at a time, until nothing has passed meanwhile.
#include <inttypes.h>
#include <stdlib.h>
#include <utlist.h>

#include "fanwire/event.h"
#include "guest.h"

#define PAGE_SIZE 50
#define BACKLOG_TO_WAIT ((size_t)64 * 1024)

struct replay {
    guest *guest;
    arena arena;
    struct event_page page;
    int64_t newest;
    int64_t read;
    int64_t unread;
    int64_t dropped;
    bool has_more;
    bool has_forked;
};

static void read_page(guest *guest);

redis_call *inbox_since_script(hub *hub, const char *id, int64_t since, int64_t limit) {
    redis_call *call = store_account_script(hub->app->store, "inbox/since", id);
    redis_arg(call, id);
    redis_arg_int(call, since);
    redis_arg_int(call, limit);
    redis_arg_int(call, hub_has_seen_failover(hub));
    return call;
}

static void send_gap(const struct replay *replay, int64_t seq) {
    guest *guest = replay->guest;
    buffer *out = &guest->hub->scratch;
    out->length = 0;
    event_begin_message(out, "gap");
    buffer_printf(out, "{\"seq\":%" PRId64 ",\"unread\":%" PRId64 "}}", seq, replay->unread);
    guest_send(guest, out);
    guest->last_seq = guest->gap_seq = seq;
    guest->hub->app->stats->counters.gaps_sent++;
}

// Before the guest moves on to `seq`, tells it of dropped events that it would pass over.
static void send_gap_before(const struct replay *replay, int64_t seq) {
    if (replay->guest->last_seq < replay->dropped && seq > replay->dropped) {
        send_gap(replay, replay->dropped);
    }
}

static void send_page(const struct replay *replay, const struct profile *const *profiles) {
    guest *guest = replay->guest;
    buffer *out = &guest->hub->scratch;
    // The earlier events of the other branch cannot be sent any more without breaking the order.
    if (replay->has_forked && guest->gap_seq != guest->last_seq) {
        send_gap(replay, guest->last_seq);
    }
    for (size_t i = 0; i < replay->page.count; i++) {
        const struct event *event = &replay->page.events[i];
        const struct profile *user = event->user ? *profiles++ : NULL;
        send_gap_before(replay, event->seq);
        if (!user || !user->is_deleted) {
            event_write_message(out, event, user, NULL);
            guest_send(guest, out);
        }
        guest->last_seq = event->seq;
    }
    if (replay->has_more) {
        return;
    }
    send_gap_before(replay, INT64_MAX);
    guest->last_seq = MAX_OF(guest->last_seq, replay->newest);
    if (guest->owes_read && !guest->is_behind) {
        guest->owes_read = false;
        event_write_read(out, replay->read, replay->unread);
        guest_send(guest, out);
    }
}

static void on_profiles(void *context, const struct profile *const *profiles) {
    struct replay *replay = context;
    guest *guest = replay->guest;
    guest->is_replaying = false;
    if (guest->is_active && !profiles) {
        topic_resync_later(guest->topic);
    } else if (guest->is_active) {
        send_page(replay, profiles);
        if (replay->has_more || guest->is_behind) {
            guest_catch_up(guest);
        }
    }
    arena_free(&replay->arena);
    free(replay);
    guest_release(guest);
}

static void on_entries(void *context, const reply *reply) {
    struct replay *replay = context;
    if (reply_failed(reply)) {
        on_profiles(replay, NULL);
        return;
    }
    replay->newest = reply_int(reply_at(reply, 0));
    replay->read = reply_int(reply_at(reply, 1));
    replay->unread = reply_int(reply_at(reply, 2));
    replay->dropped = reply_int(reply_at(reply, 3));
    replay->has_more = reply_int(reply_at(reply, 4));
    replay->has_forked = reply_int(reply_at(reply, 6));
    replay->page = event_page_read(&replay->arena, reply_at(reply, 5));
    profiles_fetch(replay->guest->hub->app->profiles, replay->page.ids, replay->page.id_count,
                   on_profiles, replay);
}

static void read_page(guest *guest) {
    connection *connection = guest->connection;
    guest->awaits_drain = connection_backlog(connection) > BACKLOG_TO_WAIT;
    if (guest->awaits_drain) {
        connection_await_drain(connection);
        return;
    }
    struct replay *replay = memory_new(sizeof *replay);
    replay->guest = guest;
    guest_hold(guest);
    guest->is_behind = false;
    redis_send(inbox_since_script(guest->hub, guest->topic->id, guest->last_seq, PAGE_SIZE),
               on_entries, replay);
}

void guest_catch_up(guest *guest) {
    guest->is_behind = true;
    if (guest_is_listening(guest) && !guest->is_replaying) {
        guest->is_replaying = true;
        read_page(guest);
    }
}

void guests_catch_up(topic *topic) {
    guest *guest = NULL;
    DL_FOREACH(topic->guests, guest) {
        guest->owes_read = guest->is_user;
        guest_catch_up(guest);
    }
}

void guest_resume_replay(guest *guest) {
    if (guest->awaits_drain && guest->is_active) {
        read_page(guest);
    }
}
