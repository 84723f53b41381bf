// Whether a share token still holds, and what it may read.
#include "fanwire/profiles.h"
#include "fanwire/shares.h"

struct confirmation {
    identity *identity;
    void (*done)(void *context, struct verdict verdict);
    void *context;
};

// `stored` is {"users":[...],"all":...,"alerts":...}. The grant is one allocation.
static struct grant *grant_parse(const char *stored) {
    json_t *fields = json_loads(stored, 0, NULL);
    const json_t *users = json_object_get(fields, "users");
    size_t count = json_array_size(users);
    struct grant *grant = memory_new(sizeof *grant + count * sizeof(char *) + strlen(stored));
    grant->all = json_is_true(json_object_get(fields, "all"));
    grant->alerts = json_is_true(json_object_get(fields, "alerts"));
    grant->users.items = (const char **)(grant + 1);
    char *space = (char *)(grant->users.items + count);
    for (size_t index = 0; index < count; index++) {
        const char *id = json_string_value(json_array_get(users, index));
        if (id) {
            grant->users.items[grant->users.count++] = space;
            space = stpcpy(space, id) + 1;
        }
    }
    json_decref(fields);
    return grant;
}

static struct verdict judge(identity *identity, const reply *answer) {
    if (reply_failed(answer)) {
        return (struct verdict){ERROR_STORE_UNAVAILABLE, "the store is unavailable"};
    }
    const char *stored = reply_text(reply_at(answer, 0));
    if (!stored) {
        return (struct verdict){ERROR_REVOKED_TOKEN, "the share is unknown or has been revoked"};
    }
    if (reply_int(reply_at(answer, 1))) {
        return (struct verdict){ERROR_SUSPENDED, "the share's owner is suspended"};
    }
    if (!identity->grant) {
        identity->grant = grant_parse(stored);
    }
    return (struct verdict){ERROR_NONE, NULL};
}

static void on_share_read(void *context, const reply *answer) {
    struct confirmation *confirmation = context;
    confirmation->done(confirmation->context, judge(confirmation->identity, answer));
    free(confirmation);
}

void shares_confirm(app *app, identity *identity,
                    void (*done)(void *context, struct verdict verdict), void *context) {
    struct confirmation *confirmation = memory_new(sizeof *confirmation);
    *confirmation = (struct confirmation){identity, done, context};
    redis_call *call = store_account_script(app->store, "dashboards/read_share", identity->subject);
    redis_arg(call, identity->subject);
    redis_arg(call, identity->digest);
    redis_send(call, on_share_read, confirmation);
}

struct guard {
    request *request;
    struct text_list unnamed;
    void (*then)(request *request);
};

// Names no id, as the caller may have asked by username.
void shares_refuse(request *request) {
    request_fail(request, ERROR_FORBIDDEN, "this share does not cover every account asked for");
}

static void on_unnamed_profiles(void *context, const struct profile *const *profiles) {
    const struct guard *guard = context;
    if (!profiles) {
        request_fail_store(guard->request, REPLY_UNAVAILABLE);
        return;
    }
    for (size_t index = 0; index < guard->unnamed.count; index++) {
        if (profiles[index]->is_private || profiles[index]->is_suspended) {
            shares_refuse(guard->request);
            return;
        }
    }
    guard->then(guard->request);
}

void shares_guard(request *request, const char *const *ids, size_t count,
                  void (*then)(struct request *request)) {
    if (request->role != ROLE_SHARE) {
        then(request);
        return;
    }
    const struct grant *grant = request->identity->grant;
    struct text_list unnamed = {arena_alloc(&request->arena, (count + 1) * sizeof(char *)), 0};
    for (size_t index = 0; index < count; index++) {
        if (!grant_names(grant, ids[index])) {
            unnamed.items[unnamed.count++] = ids[index];
        }
    }
    if (unnamed.count == 0) {
        then(request);
    } else if (!grant->all) {
        shares_refuse(request);
    } else {
        struct guard *guard = arena_alloc(&request->arena, sizeof *guard);
        *guard = (struct guard){request, unnamed, then};
        profiles_fetch(request->app->profiles, unnamed.items, unnamed.count, on_unnamed_profiles,
                       guard);
    }
}
