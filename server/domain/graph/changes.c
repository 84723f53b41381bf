// The methods that change how two accounts stand.
#include <inttypes.h>

#include "fanwire/id.h"
#include "fanwire/profiles.h"
#include "fanwire/session.h"
#include "parts.h"

// A request with its params and its state, which a wave has let go cold.
#define REQUEST_BYTES 512

struct asked_change {
    struct change change;
    const char *ids[2];
    bool has_asked_backend;
};

static void on_result(void *context, const struct change_result *result);

static void finish(request *request, const struct change_result *result) {
    const struct asked_change *asked = request->state;
    buffer *out = &request->result;
    buffer_add_text(out, result->outcome == OUTCOME_CHANGED ? "{\"changed\":true"
                                                            : "{\"changed\":false");
    if (asked->change.kind == CHANGE_FOLLOW || asked->change.kind == CHANGE_UNFOLLOW) {
        buffer_add_text(out, result->is_following ? ",\"is_following\":true"
                                                  : ",\"is_following\":false");
        buffer_add_text(out, result->is_mutual ? ",\"is_mutual\":true" : ",\"is_mutual\":false");
        buffer_add_text(out, result->is_requested ? ",\"is_requested\":true"
                                                  : ",\"is_requested\":false");
    }
    request_finish_text(request, "}");
}

static void on_discovered(void *context, bool was_answered) {
    request *request = context;
    const struct asked_change *asked = request->state;
    if (was_answered) {
        graph_change(request->app->graph, &asked->change, on_result, request);
    } else {
        request_fail(request, ERROR_BACKEND_UNAVAILABLE,
                     "the app's backend did not say whether the user exists; nothing was changed");
    }
}

static void on_unknown(request *request, const char *id) {
    struct asked_change *asked = request->state;
    if (!request->app->options->profile_url || asked->has_asked_backend) {
        request_fail_unknown(request, id);
        return;
    }
    asked->has_asked_backend = true;
    profiles_discover(request->app->profiles, asked->ids, 2, on_discovered, request);
}

static void on_result(void *context, const struct change_result *result) {
    request *request = context;
    memory_prefetch(request, REQUEST_BYTES);
    session_prefetch(request->session);
    const options *options = request->app->options;
    const struct change *change = &((struct asked_change *)request->state)->change;
    switch (result->outcome) {
    case OUTCOME_CHANGED:
    case OUTCOME_UNCHANGED:
        finish(request, result);
        break;
    case OUTCOME_UNKNOWN_ACTOR:
        on_unknown(request, change->actor);
        break;
    case OUTCOME_UNKNOWN_TARGET:
        on_unknown(request, change->target);
        break;
    case OUTCOME_SUSPENDED:
        request_fail_suspended(request);
        break;
    case OUTCOME_BLOCKED:
        request_fail(request, ERROR_BLOCKED, "there is a block between you and %s", change->target);
        break;
    case OUTCOME_OVER_QUOTA:
        request_fail_for_now(request, ERROR_FOLLOW_QUOTA, result->retry_ms,
                             "a user may make %" PRId64 " follows a day", options->follows_per_day);
        break;
    case OUTCOME_FOLLOWS_TOO_MANY:
        request_fail(request, ERROR_FOLLOWING_LIMIT, "a user may follow %" PRId64 " accounts",
                     options->max_following);
        break;
    case OUTCOME_STORE_FAILED:
        request_fail_store(request, result->failure);
        break;
    }
}

void handle_change(request *request) {
    const char *target = request_text(request, "user");
    enum change_kind kind = change_kind_named(request->method->name);
    if (strcmp(target, request->actor) == 0) {
        request_fail(request, ERROR_SELF_TARGET, "you cannot %s yourself", request->method->name);
        return;
    }
    if (kind == CHANGE_BLOCK && id_kind_of(target) != ID_USER) {
        request_fail(request, ERROR_INVALID_PARAMS,
                     "an author or a topic can be unfollowed or muted, but not blocked");
        return;
    }
    struct asked_change *asked = arena_alloc(&request->arena, sizeof *asked);
    asked->change = (struct change){
        .kind = kind,
        .actor = asked->ids[0] = request->actor,
        .target = asked->ids[1] = target,
        .origin = request->session ? session_tag(request->session) : 0,
        .is_by_backend = request->identity->role == ROLE_BACKEND,
        .is_overlapping = request->is_overlapping,
    };
    request->state = asked;
    graph_change(request->app->graph, &asked->change, on_result, request);
}
