// Redis's answers on a subscribed link cannot be matched to commands: an error names no channel,
// and a moved slot sends an unsubscribe that nobody asked for. So each turn's commands end in a
// fence, a numbered PING. Until its fence returns, a subscription only notes what Redis says of its
// channel; then it is live if Redis's last word was "subscribed", and otherwise tries again.
#include "fanwire/subscriber.h"

#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

#include "client.h"
#include "fanwire/log.h"
#include "resp.h"

#define RETRY_MS 100

// The subscribed link to one primary.
typedef struct line {
    subscriber *subscriber;
    redis_link *link;
    unsigned node_serial;
    char *name;
    subscription *asked; // in the order of their fences
    subscription *live;
    int64_t next_fence;
    bool needs_fence;
    bool has_answered;
    struct line *prev, *next;
} line;

struct subscription {
    subscriber *subscriber;
    const char *channel;
    int slot; // NO_SLOT unless sharded
    const struct subscription_events *events;
    void *context;
    subscription **list; // the one that it is in
    line *line;          // while asked or live
    int64_t fence;
    bool is_confirmed;
    subscription *prev, *next;
};

struct barrier {
    void (*done)(void *context, bool is_caught_up);
    void *context;
    int64_t fence; // 0 until it has been sent
    struct barrier *prev, *next;
};

struct subscriber {
    redis *redis;
    map subscriptions; // by channel
    line *lines;
    subscription *fresh;   // to be placed at the end of the turn
    subscription *waiting; // to be placed at the next retry
    subscription *lost;    // were live, and their owners have yet to be told
    struct barrier *barriers;
    unsigned topology_version;
    task flush;
    timer *retry;
    char last_problem[320];
};

static void flush_soon(subscriber *subscriber) {
    loop_defer(subscriber->redis->network.loop, &subscriber->flush);
}

static void move_to(subscription *subscription, struct subscription **list) {
    if (subscription->list) {
        DL_DELETE(*subscription->list, subscription);
    }
    subscription->list = list;
    if (list) {
        DL_APPEND(*list, subscription);
    }
}

static bool is_live(const subscription *subscription) {
    return subscription->line && subscription->list == &subscription->line->live;
}

static void send_command(line *line, const char *name, const char *argument) {
    buffer *out = stream_output(link_stream(line->link));
    resp_begin(out, 2);
    resp_text(out, name);
    resp_text(out, argument);
}

static void unsubscribe(const subscription *subscription) {
    send_command(subscription->line, subscription->slot == NO_SLOT ? "UNSUBSCRIBE" : "SUNSUBSCRIBE",
                 subscription->channel);
}

// Owners are told afterwards, by report_losses, since a callback may free any subscription.
static void take_off_line(subscription *subscription) {
    subscriber *subscriber = subscription->subscriber;
    move_to(subscription, is_live(subscription) ? &subscriber->lost : &subscriber->waiting);
    subscription->line = NULL;
}

static void report_losses(subscriber *subscriber) {
    while (subscriber->lost) {
        subscription *first = subscriber->lost;
        move_to(first, &subscriber->waiting);
        first->events->live(first->context, false);
    }
}

// Finishes the barriers up to this fence; with failure, those that have none yet as well.
static void finish_barriers(subscriber *subscriber, int64_t fence, bool is_caught_up) {
    struct barrier *finished = NULL;
    while (subscriber->barriers && subscriber->barriers->fence <= fence &&
           (subscriber->barriers->fence > 0 || !is_caught_up)) {
        struct barrier *first = subscriber->barriers;
        DL_DELETE(subscriber->barriers, first);
        DL_APPEND(finished, first);
    }
    while (finished) {
        struct barrier first = *finished;
        free(finished);
        finished = first.next;
        first.done(first.context, is_caught_up);
    }
}

static void line_free(line *line) {
    while (line->asked || line->live) {
        take_off_line(line->asked ? line->asked : line->live);
    }
    DL_DELETE(line->subscriber->lines, line);
    link_free(line->link);
    free(line->name);
    free(line);
}

static void on_broken(void *context, const char *why) {
    line *line = context;
    subscriber *subscriber = line->subscriber;
    if (strcmp(subscriber->last_problem, why) != 0) {
        snprintf(subscriber->last_problem, sizeof subscriber->last_problem, "%s", why);
        log_warn("cannot subscribe on Redis at %s: %s", line->name, why);
    }
    line_free(line);
    report_losses(subscriber);
    finish_barriers(subscriber, INT64_MAX, false);
}

static void on_fence(line *line, int64_t fence) {
    subscriber *subscriber = line->subscriber;
    line->has_answered = true;
    subscriber->last_problem[0] = '\0';
    while (line->asked && line->asked->fence <= fence) {
        subscription *first = line->asked;
        if (first->is_confirmed) {
            move_to(first, &line->live);
            first->events->live(first->context, true);
        } else {
            take_off_line(first);
        }
    }
    finish_barriers(subscriber, fence, true);
}

static void on_channel_news(line *line, const char *kind, const char *channel, const reply *body) {
    subscription *subscription = map_get(&line->subscriber->subscriptions, channel);
    if (!subscription || subscription->line != line) {
        return;
    }
    if (strstr(kind, "message")) {
        if (is_live(subscription) && reply_text(body)) {
            subscription->events->message(subscription->context, body->text, body->size);
        }
        return;
    }
    subscription->is_confirmed = !strstr(kind, "unsubscribe");
    if (is_live(subscription) && !subscription->is_confirmed) {
        topology_doubt(line->subscriber->redis);
        take_off_line(subscription);
        report_losses(line->subscriber);
    }
}

static void on_reply(void *context, reply *answer) {
    line *line = context;
    const char *kind = reply_text(reply_at(answer, 0));
    const char *channel = reply_text(reply_at(answer, 1));
    if (reply_has_code(answer, "MOVED") || reply_has_code(answer, "CLUSTERDOWN")) {
        topology_doubt(line->subscriber->redis);
    } else if (reply_failed(answer)) {
        on_broken(line, reply_text(answer));
    } else if (!kind) {
        // With no channel subscribed, PING answers with its bare argument.
        on_fence(line, reply_int(answer));
    } else if (strcmp(kind, "pong") == 0) {
        on_fence(line, reply_int(reply_at(answer, 1)));
    } else if (channel) {
        on_channel_news(line, kind, channel, reply_at(answer, 2));
    }
}

static void on_quiet(void *context) {
    line *line = context;
    line->needs_fence = true;
    flush_soon(line->subscriber);
}

static line *line_to(subscriber *subscriber, const node *node) {
    static const struct link_events events = {on_reply, on_quiet, on_broken};
    line *line = NULL;
    DL_SEARCH_SCALAR(subscriber->lines, line, node_serial, node->serial);
    if (!line) {
        line = memory_new(sizeof *line);
        line->subscriber = subscriber;
        line->link = link_new(&subscriber->redis->network, &node->endpoint, false, &events, line);
        line->node_serial = node->serial;
        line->name = text_copy(node->name);
        line->next_fence = 1;
        DL_APPEND(subscriber->lines, line);
    }
    return line;
}

static void place(subscription *subscription) {
    subscriber *subscriber = subscription->subscriber;
    const node *owner = topology_owner(subscriber->redis, subscription->slot);
    if (!node_is_up(owner)) {
        move_to(subscription, &subscriber->waiting);
        return;
    }
    line *line = line_to(subscriber, owner);
    send_command(line, subscription->slot == NO_SLOT ? "SUBSCRIBE" : "SSUBSCRIBE",
                 subscription->channel);
    line->needs_fence = true;
    subscription->line = line;
    subscription->fence = line->next_fence;
    subscription->is_confirmed = false;
    move_to(subscription, &line->asked);
}

static void leave_if_moved(subscription *list) {
    subscription *each = NULL;
    subscription *next = NULL;
    DL_FOREACH_SAFE(list, each, next) {
        const node *owner = topology_owner(each->subscriber->redis, each->slot);
        if (each->slot != NO_SLOT && owner && owner->serial != each->line->node_serial) {
            unsubscribe(each);
            take_off_line(each);
        }
    }
}

static void follow_topology(subscriber *subscriber) {
    const struct topology *topology = &subscriber->redis->topology;
    if (subscriber->topology_version == topology->version) {
        return;
    }
    subscriber->topology_version = topology->version;
    line *line = NULL;
    struct line *next = NULL;
    DL_FOREACH_SAFE(subscriber->lines, line, next) {
        const node *node = NULL;
        DL_SEARCH_SCALAR(topology->nodes, node, serial, line->node_serial);
        if (node && node->is_primary) {
            leave_if_moved(line->asked);
            leave_if_moved(line->live);
        } else {
            line_free(line);
        }
    }
    report_losses(subscriber);
}

static void fence_barriers(subscriber *subscriber) {
    line *line = subscriber->lines;
    if (!line || !line->has_answered) {
        finish_barriers(subscriber, INT64_MAX, false);
        return;
    }
    // The newest are last, and the list's head points back at its tail.
    struct barrier *barrier = subscriber->barriers ? subscriber->barriers->prev : NULL;
    for (; barrier && barrier->fence == 0; barrier = barrier->prev) {
        barrier->fence = line->next_fence;
        line->needs_fence = true;
    }
}

static void flush(void *context) {
    subscriber *subscriber = context;
    follow_topology(subscriber);
    while (subscriber->fresh) {
        place(subscriber->fresh);
    }
    fence_barriers(subscriber);
    line *line = NULL;
    DL_FOREACH(subscriber->lines, line) {
        if (line->needs_fence) {
            char number[24];
            snprintf(number, sizeof number, "%lld", (long long)line->next_fence++);
            send_command(line, "PING", number);
            line->needs_fence = false;
        }
    }
}

static void retry(void *context) {
    subscriber *subscriber = context;
    while (subscriber->waiting) {
        move_to(subscriber->waiting, &subscriber->fresh);
    }
    flush_soon(subscriber);
}

subscriber *subscriber_new(redis *redis) {
    subscriber *subscriber = memory_new(sizeof *subscriber);
    subscriber->redis = redis;
    subscriber->flush = (task){flush, subscriber};
    subscriber->retry = timer_new(redis->network.loop, retry, subscriber);
    timer_start(subscriber->retry, RETRY_MS, RETRY_MS);
    return subscriber;
}

bool subscriber_is_live(const subscriber *subscriber) {
    const line *line = NULL;
    DL_FOREACH(subscriber->lines, line) {
        if (!line->has_answered) {
            return false;
        }
    }
    return !subscriber->waiting && !subscriber->lost && (subscriber->lines || !subscriber->fresh);
}

void subscriber_free(subscriber *subscriber) {
    if (!subscriber) {
        return;
    }
    while (subscriber->barriers) {
        finish_barriers(subscriber, INT64_MAX, false);
    }
    while (subscriber->lines) {
        line_free(subscriber->lines);
    }
    map_clear(&subscriber->subscriptions, free);
    loop_cancel(subscriber->redis->network.loop, &subscriber->flush);
    timer_free(subscriber->retry);
    free(subscriber);
}

static void update_gauge(const subscriber *subscriber) {
    subscriber->redis->stats->gauges.redis_channels =
        (int64_t)map_count(&subscriber->subscriptions);
}

subscription *subscription_new(subscriber *subscriber, const char *channel, bool is_sharded,
                               const struct subscription_events *events, void *context) {
    subscription *subscription = memory_new(sizeof *subscription);
    subscription->subscriber = subscriber;
    subscription->channel = map_put(&subscriber->subscriptions, channel, subscription);
    subscription->slot = is_sharded ? (int)redis_slot_of(channel) : NO_SLOT;
    subscription->events = events;
    subscription->context = context;
    move_to(subscription, &subscriber->fresh);
    update_gauge(subscriber);
    flush_soon(subscriber);
    return subscription;
}

void subscription_free(subscription *subscription) {
    if (!subscription) {
        return;
    }
    if (subscription->line) {
        unsubscribe(subscription);
    }
    move_to(subscription, NULL);
    map_remove(&subscription->subscriber->subscriptions, subscription->channel);
    update_gauge(subscription->subscriber);
    free(subscription);
}

void subscriber_barrier(subscriber *subscriber, void (*done)(void *context, bool is_caught_up),
                        void *context) {
    struct barrier *barrier = memory_resize(NULL, sizeof *barrier);
    *barrier = (struct barrier){done, context};
    DL_APPEND(subscriber->barriers, barrier);
    flush_soon(subscriber);
}
