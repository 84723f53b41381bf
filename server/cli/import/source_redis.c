// Follows from another application's Redis: a sorted set for each user, of whom that user follows.
#include <stdlib.h>

#include "../bulk/await.h"
#include "../bulk/walk.h"
#include "fanwire/cell.h"
#include "fanwire/log.h"
#include "headings.h"
#include "importers.h"

#define PLACEHOLDER "{id}"

struct source {
    app *app;
    redis *redis;
    struct report *report;
    edge_writer *writer;
    struct headings headings;
    size_t before_id; // bytes of a key
    size_t after_id;
    int64_t key_count;
    struct collection sets[WALK_KEYS_MAX];
};

bool follow_key_is_valid(const char *pattern) {
    const char *id = pattern ? strstr(pattern, PLACEHOLDER) : NULL;
    return (id && !strstr(id + 1, PLACEHOLDER)) ||
           log_fatal("import redis needs --follow-key with " PLACEHOLDER " once where the user's "
                     "id stands, such as 'app:" PLACEHOLDER ":follow'");
}

static char *glob_of(const char *pattern) {
    const char *id = strstr(pattern, PLACEHOLDER);
    buffer glob = {0};
    for (const char *at = pattern; *at; at++) {
        if (at == id) {
            buffer_add_text(&glob, "?*");
            at += strlen(PLACEHOLDER) - 1;
        } else {
            buffer_printf(&glob, "%s%c", strchr("*?[]\\", *at) ? "\\" : "", *at);
        }
    }
    return buffer_text(&glob);
}

// On Cluster, app:{42}:follow is the usual way to write the key of user 42.
static char *id_in(const struct source *source, const char *key) {
    const char *id = key + source->before_id;
    size_t length = strlen(id) - MIN_OF(strlen(id), source->after_id);
    bool is_tag = length > 2 && id[0] == '{' && id[length - 1] == '}';
    return text_format("%.*s", (int)(is_tag ? length - 2 : length), id + is_tag);
}

static const char *read_score(const char *score, int64_t *ms) {
    // Redis may print a score with an exponent, or with 17 digits.
    char digits[32];
    double number = strtod(score, NULL);
    snprintf(digits, sizeof digits, "%.3f", number);
    enum time_reading reading = cell_read_time(digits, DATE_ORDER_UNKNOWN, ms);
    return (reading == TIME_READ && !time_is_future(*ms)) || reading == TIME_ABSENT
               ? NULL
               : "has a score that is not a past time in seconds or milliseconds";
}

static bool copy_member(struct source *source, const struct member *member) {
    const char *key = source->sets[member->collection].key;
    char *actor = id_in(source, key);
    struct edge edge = {{.key = key}, .actor = actor, .target = member->name};
    const char *flaw = read_score(member->value, &edge.at);
    char *problem = NULL;
    if (!id_is_valid(actor) || !id_is_valid(member->name)) {
        problem = text_format("\"%.60s\" is not an id (" ID_RULE ")",
                              id_is_valid(actor) ? member->name : actor);
    } else if (flaw) {
        problem = text_format("%s %s", member->name, flaw);
    }
    edge.problem = problem;
    bool succeeded =
        headings_resolve(&source->headings, &edge, NULL) && edge_writer_add(source->writer, &edge);
    free(problem);
    free(actor);
    return succeeded;
}

static bool copy_members(void *source, const struct member *members, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!copy_member(source, &members[i])) {
            return false;
        }
    }
    return true;
}

static bool copy_keys(void *context, const char *const *keys, size_t count) {
    struct source *source = context;
    redis_call *calls[WALK_KEYS_MAX] = {0};
    reply *types[WALK_KEYS_MAX];
    for (size_t i = 0; i < count; i++) {
        calls[i] = key_command(source->redis, "TYPE", keys[i]);
    }
    if (!await_calls(source->app, calls, count, types)) {
        return false;
    }
    size_t set_count = 0;
    for (size_t i = 0; i < count; i++) {
        const char *type = reply_text(types[i]) ? reply_text(types[i]) : "none";
        if (strcmp(type, "zset") == 0) {
            source->sets[set_count++] = (struct collection){keys[i], COLLECTION_SORTED_SET};
        } else if (strcmp(type, "none") != 0) {
            report_reject(source->report, (struct origin){.key = keys[i]},
                          "is a %s, not a sorted set", type);
        }
        reply_free(types[i]);
    }
    source->key_count += (int64_t)count;
    return walk_members(source->app, source->redis, source->sets, set_count, copy_members, source);
}

static bool copy_all(struct source *source, const char *pattern) {
    source->before_id = (size_t)(strstr(pattern, PLACEHOLDER) - pattern);
    source->after_id = strlen(pattern) - source->before_id - strlen(PLACEHOLDER);
    char *glob = glob_of(pattern);
    bool succeeded = walk_keys(source->app, source->redis, glob, copy_keys, source) &&
                     edge_writer_flush(source->writer);
    free(glob);
    return succeeded &&
           (source->key_count > 0 ||
            log_fatal("no key matches %s; check it, and the database number", pattern));
}

bool import_redis(app *app, const char *url, struct report *report) {
    stats unreported = {0};
    struct source source = {app, redis_new(app->loop, url, &unreported), report, .headings = {app}};
    if (!source.redis) {
        return false;
    }
    source.writer = edge_writer_new(app, relation_find("follows"), report);
    bool succeeded = source.writer && redis_wait_until_readable(source.redis) &&
                     copy_all(&source, app->options->follow_key);
    headings_free(&source.headings);
    edge_writer_free(source.writer);
    redis_close(source.redis);
    redis_free(source.redis);
    return succeeded;
}
