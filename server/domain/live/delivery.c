// An event goes out at once if the profile that it shows is cached. Otherwise it waits in the
// topic's queue, and so does every line behind it, to keep the order.
#include "delivery.h"

#include <stdlib.h>
#include <utlist.h>

#include "fanwire/event.h"
#include "guest.h"
#include "watch.h"

// Past this, lines are dropped and the guests read the inbox instead.
#define QUEUED_BYTES_MAX ((size_t)4 * 1024 * 1024)
#define LINES_PER_FETCH 200

struct line {
    bool is_read;
    int64_t previous; // or for a `read`, its seq
    int64_t unread;
    struct event event;
};

struct queued_line {
    struct line line;
    size_t size;
    struct queued_line *prev, *next;
    char entry[];
};

struct fetch {
    topic *topic;
    size_t line_count;
    const char *ids[1 + LINES_PER_FETCH]; // the account itself, then whom the lines show
};

static void send_read(topic *topic, const struct line *line) {
    buffer *out = &topic->hub->scratch;
    event_write_read(out, line->previous, line->unread);
    guest *guest = NULL;
    DL_FOREACH(topic->guests, guest) {
        if (guest_is_listening(guest) && !guest->is_replaying) {
            guest_send(guest, out);
        } else if (guest->is_user) {
            guest->owes_read = guest->is_behind = true;
        }
    }
}

// `owner` is needed only while share tokens wait for alerts.
static void send_event(topic *topic, const struct line *line, const struct profile *user,
                       const struct profile *owner) {
    const struct event *event = &line->event;
    bool is_hidden = user && user->is_deleted;
    buffer *out = &topic->hub->scratch;
    event_write_message(out, event, user, NULL);
    guest *guest = NULL;
    DL_FOREACH(topic->guests, guest) {
        bool breaks_chain = line->previous != guest->last_seq && event->seq > guest->last_seq;
        if (!guest_is_listening(guest) || guest->is_replaying || breaks_chain) {
            guest_catch_up(guest);
        } else if (event->seq > guest->last_seq) {
            guest->last_seq = event->seq;
            if (!is_hidden) {
                guest_send(guest, out);
            }
        }
    }
    if (topic->alert_count > 0 && event->fans && !is_hidden) {
        event_write_message(out, event, user, topic->id);
        watchers_alert(topic, out, !owner->is_private);
    }
}

static void fetch_profiles(topic *topic);

static void on_profiles(void *context, const struct profile *const *profiles) {
    struct fetch *fetch = context;
    topic *topic = fetch->topic;
    if (!profiles) {
        topic_resync_later(topic);
    }
    for (size_t i = 0, shown = 1; i < fetch->line_count; i++) {
        struct queued_line *first = topic->lines;
        const struct line *line = &first->line;
        if (profiles && line->is_read) {
            send_read(topic, line);
        } else if (profiles) {
            send_event(topic, line, line->event.user ? profiles[shown++] : NULL, profiles[0]);
        }
        DL_DELETE(topic->lines, first);
        topic->queued_bytes -= first->size;
        free(first);
    }
    free(fetch);
    if (topic->lines) {
        fetch_profiles(topic);
    }
    topic_release(topic);
}

static void start_fetch(void *context) {
    struct fetch *fetch = context;
    size_t id_count = 1;
    fetch->ids[0] = fetch->topic->id;
    for (const struct queued_line *queued = fetch->topic->lines;
         queued && fetch->line_count < LINES_PER_FETCH; queued = queued->next) {
        fetch->line_count++;
        if (queued->line.event.user) {
            fetch->ids[id_count++] = queued->line.event.user;
        }
    }
    profiles_fetch(fetch->topic->hub->app->profiles, fetch->ids, id_count, on_profiles, fetch);
}

// At the end of the turn, so that the lines of one message share a fetch.
static void fetch_profiles(topic *topic) {
    struct fetch *fetch = memory_resize(NULL, sizeof *fetch);
    fetch->topic = topic;
    fetch->line_count = 0;
    topic_hold(topic);
    loop_later(topic->hub->app->loop, start_fetch, fetch);
}

// The line's event points into the `length` bytes at `entry`.
static void enqueue(topic *topic, const struct line *line, const char *entry, size_t length) {
    size_t size = sizeof(struct queued_line) + length + 1;
    if (topic->queued_bytes + size > QUEUED_BYTES_MAX) {
        topic_resync_later(topic);
        return;
    }
    struct queued_line *queued = memory_new(size);
    *queued = (struct queued_line){*line, size};
    memcpy(queued->entry, entry, length);
    event_move(&queued->line.event, entry, queued->entry);
    if (!topic->lines) {
        fetch_profiles(topic);
    }
    DL_APPEND(topic->lines, queued);
    topic->queued_bytes += size;
}

void delivery_event(topic *topic, char *text) {
    if (!topic->guests && topic->alert_count == 0) {
        return;
    }
    char *entry = NULL;
    struct line line = {.previous = strtoll(text, &entry, 10)};
    entry += *entry == ' ';
    size_t length = strlen(entry);
    if (!event_read(entry, &line.event)) {
        return;
    }
    const char *id = line.event.user;
    profiles_cache *cache = topic->hub->app->profiles;
    const struct profile *user = id ? profiles_peek(cache, id) : NULL;
    if (user && user->is_deleted) {
        // On Cluster, news that the id is in use again can come later than its first event.
        profiles_forget(cache, id);
        user = NULL;
    }
    const struct profile *owner = topic->alert_count > 0 ? profiles_peek(cache, topic->id) : NULL;
    if (topic->lines || (id && !user) || (topic->alert_count > 0 && !owner)) {
        enqueue(topic, &line, entry, length);
    } else {
        send_event(topic, &line, user, owner);
    }
}

void delivery_read(topic *topic, char *text) {
    struct line line = {.is_read = true};
    line.previous = strtoll(text, &text, 10);
    line.unread = strtoll(text, NULL, 10);
    if (topic->lines) {
        enqueue(topic, &line, "", 0);
    } else {
        send_read(topic, &line);
    }
}
