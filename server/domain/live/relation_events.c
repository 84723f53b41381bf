// Sends `relation` to a user's other connections.
#include <stdlib.h>
#include <utlist.h>

#include "delivery.h"
#include "fanwire/event.h"
#include "fanwire/relation.h"
#include "guest.h"

struct relation_notice {
    topic *topic;
    uint64_t origin;
    const char *other;
    bool is_overtaken; // by a later change of the same pair, whose read may finish first
    struct relation_notice *prev, *next;
};

static bool wants_relation(const guest *guest, uint64_t origin) {
    return guest_is_listening(guest) && guest->tag != origin;
}

static void on_relation(void *context, const buffer *item, const reply *failure) {
    (void)failure;
    struct relation_notice *notice = context;
    topic *topic = notice->topic;
    DL_DELETE(topic->relation_notices, notice);
    if (item && !notice->is_overtaken) {
        buffer *out = &topic->hub->scratch;
        out->length = 0;
        event_begin_message(out, "relation");
        buffer_add(out, item->data, item->length);
        buffer_add_text(out, "}");
        const guest *guest = NULL;
        DL_FOREACH(topic->guests, guest) {
            if (wants_relation(guest, notice->origin)) {
                guest_send(guest, out);
            }
        }
    }
    free((char *)notice->other);
    free(notice);
    topic_release(topic);
}

// Most users have one connection, so the relation is read only when another one wants it.
void delivery_relation(topic *topic, char *text) {
    char *other = NULL;
    uint64_t origin = strtoull(text, &other, 10);
    other += *other == ' ';
    struct relation_notice *notice = NULL;
    DL_FOREACH(topic->relation_notices, notice) {
        notice->is_overtaken |= strcmp(notice->other, other) == 0;
    }
    const guest *guest = topic->guests;
    while (guest && !wants_relation(guest, origin)) {
        guest = guest->next;
    }
    if (!guest) {
        return;
    }
    notice = memory_new(sizeof *notice);
    *notice = (struct relation_notice){topic, origin, text_copy(other)};
    DL_APPEND(topic->relation_notices, notice);
    topic_hold(topic);
    struct relation_query query = {topic->id, topic->id, {&notice->other, 1}};
    relations_read(topic->hub->app, &query, on_relation, notice);
}
