#include "link.h"

#include <stdio.h>
#include <stdlib.h>

#include "resp.h"

// Silence is counted in ticks rather than by the clock, so that a pause of our own process does not
// count against Redis.
#define TICK_MS 250
#define QUIET_TICKS 4
#define DEAD_TICKS 16

struct redis_link {
    loop *loop;
    const struct link_events *events;
    void *context;
    stream *stream;
    reply_parser *parser;
    timer *ticker;
    int silent_ticks;
    bool awaits_auth;
    bool awaits_select;
    bool is_freed;
};

static void fail(void *context, const char *why) {
    redis_link *link = context;
    link->events->broken(link->context, why);
}

static void check_login_step(redis_link *link, const reply *answer, const char *what) {
    if (reply_failed(answer)) {
        // Where Redis quotes a command back, the password follows.
        int safe_length = (int)strcspn(answer->text, "'`");
        char why[300];
        snprintf(why, sizeof why, "it refused the %s: %.*s", what, safe_length, answer->text);
        fail(link, why);
    }
}

static void on_received(void *context, const char *bytes, size_t length) {
    redis_link *link = context;
    link->silent_ticks = 0;
    reply_parser_feed(link->parser, bytes, length);
    while (!link->is_freed) {
        reply *next = reply_parser_next(link->parser);
        if (!next) {
            break;
        }
        if (link->awaits_auth) {
            link->awaits_auth = false;
            check_login_step(link, next, "password");
        } else if (reply_has_code(next, "NOAUTH")) {
            fail(link, "it needs a password, and the URL gives none");
        } else if (link->awaits_select) {
            link->awaits_select = false;
            check_login_step(link, next, "database number");
        } else {
            link->events->reply(link->context, next);
        }
    }
    if (!link->is_freed && reply_parser_has_failed(link->parser)) {
        fail(link, "its answer is not in Redis's protocol");
    }
}

static void on_tick(void *context) {
    redis_link *link = context;
    link->silent_ticks++;
    if (link->silent_ticks == QUIET_TICKS) {
        link->events->quiet(link->context);
    } else if (link->silent_ticks == DEAD_TICKS) {
        fail(link, "it did not answer for 4 seconds");
    }
}

static void log_in(redis_link *link, const struct login *login, int database) {
    buffer *out = stream_output(link->stream);
    link->awaits_auth = login->user || login->password;
    if (link->awaits_auth) {
        resp_begin(out, login->user ? 3 : 2);
        resp_text(out, "AUTH");
        if (login->user) {
            resp_text(out, login->user);
        }
        resp_text(out, login->password ? login->password : "");
    }
    link->awaits_select = database != 0;
    if (link->awaits_select) {
        resp_begin(out, 2);
        resp_text(out, "SELECT");
        resp_int(out, database);
    }
}

redis_link *link_new(const struct network *network, const struct redis_endpoint *endpoint,
                     bool is_sentinel, const struct link_events *events, void *context) {
    static const struct stream_events stream_events = {on_received, fail};
    redis_link *link = memory_new(sizeof *link);
    *link = (redis_link){.loop = network->loop,
                         .events = events,
                         .context = context,
                         .stream = stream_new(network, endpoint, &stream_events, link),
                         .parser = reply_parser_new(),
                         .ticker = timer_new(network->loop, on_tick, link)};
    timer_start(link->ticker, TICK_MS, TICK_MS);
    const struct redis_url *url = &network->url;
    log_in(link, is_sentinel ? &url->sentinel_login : &url->login, is_sentinel ? 0 : url->database);
    return link;
}

static void release(void *context) {
    redis_link *link = context;
    reply_parser_free(link->parser);
    free(link);
}

void link_free(redis_link *link) {
    if (link) {
        link->is_freed = true;
        stream_free(link->stream);
        timer_free(link->ticker);
        // A reply of the parser's may still be in use further up the stack.
        loop_later(link->loop, release, link);
    }
}

bool link_is_quiet(const redis_link *link) {
    return link->silent_ticks >= QUIET_TICKS;
}

stream *link_stream(const redis_link *link) {
    return link->stream;
}
