#include "fanwire/event.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *name_of(char kind) {
    switch (kind) {
    case 'f':
        return "new_fan";
    case 'm':
        return "now_mutual";
    case 'q':
        return "follow_request";
    case 'a':
        return "follow_accepted";
    case 'n':
        return "notice";
    default:
        return NULL;
    }
}

bool event_read(char *entry, struct event *event) {
    *event = (struct event){.seq_text = strsep(&entry, " ")};
    const char *kind = strsep(&entry, " ");
    event->at = strsep(&entry, " ");
    if (!entry) {
        return false;
    }
    event->seq = strtoll(event->seq_text, NULL, 10);
    event->name = name_of(kind[0]);
    if (kind[0] == 'n') {
        event->data = entry;
    } else {
        event->user = strsep(&entry, " ");
        event->fans = entry;
    }
    return event->name != NULL;
}

void event_begin_message(buffer *out, const char *name) {
    buffer_add_text(out, "{\"jsonrpc\":\"2.0\",\"method\":\"");
    buffer_add_text(out, name);
    buffer_add_text(out, "\",\"params\":");
}

void event_write_fields(buffer *out, const struct event *event, const struct profile *user) {
    buffer_add_text(out, "\"seq\":");
    buffer_add_text(out, event->seq_text);
    buffer_add_text(out, ",\"at\":");
    buffer_add_text(out, event->at);
    if (user) {
        buffer_add_text(out, ",\"user\":");
        buffer_add(out, user->json, user->length);
    }
    if (event->fans) {
        buffer_add_text(out, ",\"fans\":");
        buffer_add_text(out, event->fans);
    }
    if (event->data) {
        buffer_add_text(out, ",\"data\":");
        buffer_add_text(out, event->data);
    }
}

void event_write_message(buffer *out, const struct event *event, const struct profile *user,
                         const char *to) {
    out->length = 0;
    event_begin_message(out, event->name);
    buffer_add_text(out, "{");
    event_write_fields(out, event, user);
    if (to) {
        buffer_printf(out, ",\"to\":\"%s\"", to);
    }
    buffer_add_text(out, "}}");
}

void event_write_read(buffer *out, int64_t seq, int64_t unread) {
    out->length = 0;
    event_begin_message(out, "read");
    buffer_printf(out, "{\"seq\":%" PRId64 ",\"unread\":%" PRId64 "}}", seq, unread);
}

struct event_page event_page_read(arena *arena, const reply *entries) {
    struct event_page page = {
        .events = arena_alloc(arena, reply_count(entries) * sizeof *page.events),
        .ids = arena_alloc(arena, reply_count(entries) * sizeof *page.ids),
    };
    for (size_t i = 0; i < reply_count(entries); i++) {
        struct event *event = &page.events[page.count];
        if (event_read(arena_text(arena, reply_text(reply_at(entries, i))), event)) {
            page.count++;
            if (event->user) {
                page.ids[page.id_count++] = event->user;
            }
        }
    }
    return page;
}

void event_move(struct event *event, const char *from, const char *to) {
    const char **texts[] = {&event->seq_text, &event->at, &event->user, &event->fans, &event->data};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (*texts[i]) {
            *texts[i] = to + (*texts[i] - from);
        }
    }
}
