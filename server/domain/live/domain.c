#include <inttypes.h>

#include "announcer.h"
#include "fanwire/clock.h"
#include "fanwire/list.h"
#include "methods.h"
#include "presence.h"
#include "watch.h"

#define TOKEN_MAX 16384
#define NOTICE_KEY_MAX 128

static const struct param users[] = {{"users", PARAM_IDS, true, .max = USERS_PER_CALL}, {0}};

static void handle_ping(request *request) {
    buffer_printf(&request->result, "{\"at\":%" PRId64 "}", clock_now_ms());
    request_finish(request);
}

static const struct method methods[] = {
    {"auth", "Sign this connection in, or refresh its token", "{user, seq, read_seq, unread}",
     ROLES_ALL, METHOD_SOCKET_ONLY,
     PARAMS({"token", PARAM_TEXT, true, 0, TOKEN_MAX}, {"since", PARAM_INT, .max = INT64_MAX}),
     handle_auth},
    {"ping", "Get the server's time", "{at}", ROLES_ALL, 0, NULL, handle_ping},
    {"inbox", "List your stored events",
     "{items: [{type, seq, at, ...}], total, next, unread, read_seq}", ROLE_USER, 0,
     PARAMS(LIST_PARAMS), handle_inbox},
    {"mark_read", "Mark your events as read, up to a seq", "{unread}", ROLE_USER, METHOD_WRITES,
     PARAMS({"seq", PARAM_INT, true, .max = INT64_MAX}), handle_mark_read},
    {"watch", "Get `counts` events for these accounts", "{items: [{id, fans, following, mutuals}]}",
     ROLES_MEMBERS | ROLE_SHARE, METHOD_SOCKET_ONLY, users, handle_watch},
    {"unwatch", "Stop the `counts` events for these accounts", "{}", ROLES_MEMBERS | ROLE_SHARE,
     METHOD_SOCKET_ONLY, users, handle_unwatch},
    {"announce", "Send data to your connected fans", "{}", ROLE_USER,
     METHOD_WRITES | METHOD_OVERLAPS, PARAMS({"data", PARAM_JSON, true, .max = DATA_MAX}),
     handle_announce},
    {"notify", "Store and push a notice to users", "{sent}", ROLE_BACKEND, METHOD_WRITES,
     PARAMS({"users", PARAM_IDS, true, .max = USERS_PER_CALL},
            {"data", PARAM_JSON, true, .max = DATA_MAX},
            {"key", PARAM_TEXT, .min = 1, .max = NOTICE_KEY_MAX}),
     handle_notify},
    {"online", "Tell which users are connected", "{items: [{id, is_online}]}", ROLE_BACKEND, 0,
     users, handle_online},
    {0},
};

static bool start(app *app) {
    if (!app->is_serving) {
        return true;
    }
    app->announcer = announcer_new(app);
    return hub_start(app);
}

static void stop(app *app) {
    if (app->hub) {
        hub_stop(app->hub);
    }
}

static void free_parts(app *app) {
    if (app->hub) {
        announcer_free(app->announcer);
        hub_free(app->hub);
    }
}

const struct domain live_domain = {methods, start, stop, free_parts};
