#include "presence.h"

#include <sodium.h>
#include <stdlib.h>

#include "fanwire/list.h"

// A third of the lease in live/presence.lua.
#define RENEW_MS 3000
#define CHANGES_PER_CALL 500

struct presence {
    hub *hub;
    char worker[17];
    redis_call *changes; // not sent yet
    size_t change_count;
    task flush;
    timer *renewal;
    bool is_registered; // else the store's set cannot be trusted, and is sent whole
    bool is_in_doubt;   // an update failed, or a failover may have undone some
    char *incarnation;
};

static void on_updated(void *context, const reply *reply) {
    struct presence *presence = context;
    if (reply_failed(reply)) {
        presence->is_in_doubt = true;
    } else if (reply_int(reply) == 0 && !presence->is_in_doubt) {
        presence->is_in_doubt = true;
        timer_start(presence->renewal, 0, RENEW_MS);
    }
}

static void begin_update(struct presence *presence) {
    presence->changes = store_area_script(presence->hub->app->store, "live/presence", "site");
    redis_arg(presence->changes, presence->worker);
    redis_arg_int(presence->changes, !presence->is_registered);
    presence->is_registered = true;
    loop_defer(presence->hub->app->loop, &presence->flush);
}

static void flush(void *context) {
    struct presence *presence = context;
    if (presence->changes) {
        redis_send(presence->changes, on_updated, presence);
    }
    presence->changes = NULL;
    presence->change_count = 0;
}

static void add_change(struct presence *presence, char sign, const char *id) {
    if (!presence->changes) {
        begin_update(presence);
    }
    char *change = text_format("%c%s", sign, id);
    redis_arg(presence->changes, change);
    free(change);
    if (++presence->change_count == CHANGES_PER_CALL) {
        flush(presence);
    }
}

static void send_whole_set(struct presence *presence) {
    flush(presence);
    presence->is_registered = presence->is_in_doubt = false;
    begin_update(presence);
    for (map_entry *entry = map_first(&presence->hub->topics); entry; entry = map_next(entry)) {
        const topic *topic = map_value(entry);
        if (topic->user_count > 0) {
            add_change(presence, '+', topic->id);
        }
    }
}

static void renew(void *context) {
    struct presence *presence = context;
    const char *incarnation = redis_incarnation(presence->hub->app->redis);
    if (presence->incarnation && strcmp(presence->incarnation, incarnation) != 0) {
        presence->is_in_doubt = true;
    }
    free(presence->incarnation);
    presence->incarnation = text_copy(incarnation);
    if (presence->hub->users_online == 0) {
        // The lease may lapse: an idle worker writes nothing.
        presence->is_registered = presence->is_in_doubt = false;
        timer_stop(presence->renewal);
    } else if (presence->is_in_doubt) {
        send_whole_set(presence);
    } else if (!presence->changes) {
        begin_update(presence);
    }
}

void presence_join(struct presence *presence, const char *id) {
    add_change(presence, '+', id);
    if (!timer_is_running(presence->renewal)) {
        timer_start(presence->renewal, RENEW_MS, RENEW_MS);
    }
}

void presence_leave(struct presence *presence, const char *id) {
    add_change(presence, '-', id);
}

struct presence *presence_new(hub *hub) {
    struct presence *presence = memory_new(sizeof *presence);
    unsigned char tag[sizeof presence->worker / 2];
    randombytes_buf(tag, sizeof tag);
    sodium_bin2hex(presence->worker, sizeof presence->worker, tag, sizeof tag);
    presence->hub = hub;
    presence->flush = (task){flush, presence};
    presence->renewal = timer_new(hub->app->loop, renew, presence);
    return presence;
}

void presence_free(struct presence *presence) {
    timer_free(presence->renewal);
    free(presence->incarnation);
    free(presence);
}

static void on_online(void *context, const reply *reply) {
    request *request = context;
    if (request_store_failed(request, reply)) {
        return;
    }
    struct text_list users = request_list(request, "users");
    list_begin(request);
    for (size_t i = 0; i < users.count; i++) {
        buffer_printf(&request->result, "%s{\"id\":\"%s\",\"is_online\":%s}", i > 0 ? "," : "",
                      users.items[i], reply_int(reply_at(reply, i)) ? "true" : "false");
    }
    request_finish_text(request, "]}");
}

void handle_online(request *request) {
    struct text_list users = request_list(request, "users");
    redis_call *call = store_area_script(request->app->store, "live/online", "site");
    for (size_t i = 0; i < users.count; i++) {
        redis_arg(call, users.items[i]);
    }
    redis_send(call, on_online, request);
}
