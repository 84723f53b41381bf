// Everything held on one person, as one JSON object that is written as it is read. Left out are
// secrets (password hash, token digests) and what is other people's own: who blocks or mutes them.
#include <arpa/inet.h>
#include <stdlib.h>

#include "../bulk/await.h"
#include "../bulk/walk.h"
#include "exporters.h"
#include "fanwire/event.h"
#include "fanwire/log.h"

#define MINUTE_MS 60000

struct dossier {
    app *app;
    const char *id;
    buffer text;
    size_t item_count; // of the open list
    void (*add_member)(buffer *text, const struct member *member);
};

static reply *read_key(struct dossier *dossier, const char *command, const char *name) {
    store_key key = store_account_key(dossier->app->store, dossier->id, name);
    redis_call *call = key_command(dossier->app->redis, command, key.text);
    if (strcmp(command, "LRANGE") == 0) {
        redis_arg(call, "0");
        redis_arg(call, "-1");
    }
    return await_call(dossier->app, call);
}

static const char *field_of(const reply *hash, const char *name) {
    for (size_t i = 0; i < reply_count(hash); i += 2) {
        if (strcmp(reply_text(reply_at(hash, i)), name) == 0) {
            return reply_text(reply_at(hash, i + 1));
        }
    }
    return NULL;
}

static void add_profile(buffer *text, const reply *hash) {
    for (size_t field = USER_USERNAME; field < USER_DATA; field++) {
        buffer_printf(text, "\"%s\":", user_field_names[field]);
        buffer_add_json_text(text, field_of(hash, user_field_names[field]));
        buffer_add_text(text, ",");
    }
    const char *data = field_of(hash, "data");
    buffer_printf(text, "\"data\":%s", data ? data : "null");
}

static void add_account(buffer *text, const char *id, const reply *user, const reply *fetched) {
    static const char *const flags[][2] = {
        {"private", "private"}, {"suspended", "suspended"}, {"has_password", "password"}};
    static const char *const numbers[][2] = {
        {"created", "created"}, {"read_seq", "read"}, {"signed_out_at", "not_before"}};
    buffer_printf(text, "{\"id\":\"%s\",", id);
    add_profile(text, user);
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        buffer_printf(text, ",\"%s\":%s", flags[i][0],
                      field_of(user, flags[i][1]) ? "true" : "false");
    }
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const char *number = field_of(user, numbers[i][1]);
        buffer_printf(text, ",\"%s\":%s", numbers[i][0], number ? number : "null");
    }
    if (reply_count(fetched) > 0) {
        buffer_add_text(text, ",\n\"fetched_profile\":{");
        add_profile(text, fetched);
        buffer_add_text(text, "}");
    }
}

static bool write_account(struct dossier *dossier) {
    reply *user = read_key(dossier, "HGETALL", "user");
    reply *fetched = user ? read_key(dossier, "HGETALL", "profile") : NULL;
    const char *state = field_of(user, "state");
    bool is_live = fetched && state && strcmp(state, "live") == 0;
    if (is_live) {
        add_account(&dossier->text, dossier->id, user, fetched);
    } else if (fetched) {
        log_fatal(state ? "user %s is deleted; only the id is kept" : "there is no user %s",
                  dossier->id);
    }
    reply_free(fetched);
    reply_free(user);
    return is_live;
}

static void open_list(struct dossier *dossier, const char *name) {
    buffer_printf(&dossier->text, ",\n\"%s\":[", name);
    dossier->item_count = 0;
}

static buffer *next_item(struct dossier *dossier) {
    buffer_add_text(&dossier->text, dossier->item_count++ > 0 ? ",\n  " : "\n  ");
    return &dossier->text;
}

static void add_edge(buffer *text, const struct member *member) {
    buffer_add_text(text, "{\"id\":");
    buffer_add_json_text(text, member->name);
    buffer_printf(text, ",\"at\":%.0f}", strtod(member->value, NULL));
}

static void add_token(buffer *text, const struct member *member) {
    buffer_printf(text, "{\"expires\":%.0f}", strtod(member->value, NULL));
}

static void add_grant(buffer *text, const struct member *member) {
    buffer_add_text(text, member->value);
}

static bool write_members(void *context, const struct member *members, size_t count) {
    struct dossier *dossier = context;
    for (size_t i = 0; i < count; i++) {
        dossier->add_member(next_item(dossier), &members[i]);
    }
    return export_write(&dossier->text);
}

static bool write_collections(struct dossier *dossier) {
    static const struct {
        const char *name, *key_name;
        void (*add_member)(buffer *text, const struct member *member);
        enum collection_type type;
    } lists[] = {
        {"following", "follow", add_edge},
        {"fans", "fans", add_edge},
        {"mutuals", "mutual", add_edge},
        {"requests", "requests", add_edge},
        {"sent_requests", "sent", add_edge},
        {"blocked", "blocked", add_edge},
        {"muted", "muted", add_edge},
        {"tokens", "tokens", add_token},
        {"shares", "grants", add_grant, COLLECTION_HASH},
    };
    app *app = dossier->app;
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < COUNT_OF(lists); i++) {
        store_key key = store_account_key(app->store, dossier->id, lists[i].key_name);
        struct collection collection = {key.text, lists[i].type};
        open_list(dossier, lists[i].name);
        dossier->add_member = lists[i].add_member;
        succeeded = walk_members(app, app->redis, &collection, 1, write_members, dossier);
        buffer_add_text(&dossier->text, "]");
    }
    return succeeded;
}

// An entry is "SEQ KIND AT REST", where REST is a notice's data or starts with an id.
// Newest first.
static void add_events(struct dossier *dossier, const reply *entries) {
    arena arena = {0};
    struct event_page page = event_page_read(&arena, entries);
    for (size_t i = page.count; i-- > 0;) {
        const struct event *event = &page.events[i];
        buffer *text = next_item(dossier);
        buffer_printf(text, "{\"type\":\"%s\",\"seq\":%s,\"at\":%s,", event->name, event->seq_text,
                      event->at);
        buffer_printf(text, event->data ? "\"data\":%s}" : "\"id\":\"%s\"}",
                      event->data ? event->data : event->user);
    }
    arena_free(&arena);
}

// As lib/history.lua packs them.
static void add_samples(struct dossier *dossier, const reply *history) {
    uint32_t sample[2];
    for (size_t at = 0; at + sizeof sample <= reply_length(history); at += sizeof sample) {
        memcpy(sample, reply_text(history) + at, sizeof sample);
        buffer_printf(next_item(dossier), "{\"at\":%lld,\"fans\":%u}",
                      (long long)ntohl(sample[0]) * MINUTE_MS, ntohl(sample[1]));
    }
}

// For a key whose size has a cap.
static bool write_whole(struct dossier *dossier, const char *command, const char *name,
                        void (*add_items)(struct dossier *dossier, const reply *value)) {
    reply *value = read_key(dossier, command, name);
    if (!value) {
        return false;
    }
    open_list(dossier, name);
    add_items(dossier, value);
    buffer_add_text(&dossier->text, "]");
    reply_free(value);
    return export_write(&dossier->text);
}

bool export_person(app *app, const char *id) {
    struct dossier dossier = {app, id};
    bool succeeded = write_account(&dossier) && write_collections(&dossier) &&
                     write_whole(&dossier, "LRANGE", "inbox", add_events) &&
                     write_whole(&dossier, "LRANGE", "notices", add_events) &&
                     write_whole(&dossier, "GET", "history", add_samples);
    buffer_add_text(&dossier.text, "}\n");
    succeeded = succeeded && export_write(&dossier.text);
    buffer_free(&dossier.text);
    return succeeded;
}
