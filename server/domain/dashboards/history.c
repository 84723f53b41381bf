#include "dashboards.h"
#include "fanwire/shares.h"

#define POINTS_MAX 1500

const char *const history_steps[] = {"minute", "hour", "day", NULL};

// In the order of history_steps.
static const struct step {
    int64_t ms;
    int64_t default_points;
} steps[] = {{60000, 60}, {3600000, 48}, {86400000, 30}};

struct history {
    const char *user;
    const struct step *step;
};

static const struct step *step_named(const char *name) {
    size_t index = 0;
    while (index + 1 < COUNT_OF(steps) && strcmp(history_steps[index], name) != 0) {
        index++;
    }
    return &steps[index];
}

static void on_points(void *context, const reply *answer) {
    request *request = context;
    const struct history *history = request->state;
    if (request_store_failed(request, answer)) {
        return;
    }
    if (reply_is_nil(answer)) {
        request_fail_unknown(request, history->user);
        return;
    }
    int64_t at = reply_int(reply_at(answer, 0));
    const reply *points = reply_at(answer, 1);
    buffer *out = &request->result;
    buffer_add_text(out, "{\"items\":[");
    for (size_t index = 0; index < reply_count(points); index++, at += history->step->ms) {
        buffer_add_text(out, index > 0 ? ",{\"at\":" : "{\"at\":");
        buffer_add_int(out, at);
        buffer_add_text(out, ",\"fans\":");
        buffer_add_int(out, reply_int(reply_at(points, index)));
        buffer_add_text(out, "}");
    }
    buffer_add_text(out, "]}");
    request_finish(request);
}

static void read_points(request *request) {
    const struct history *history = request->state;
    redis_call *call =
        store_account_script(request->app->store, "dashboards/history", history->user);
    redis_arg(call, history->user);
    redis_arg_int(call, history->step->ms);
    redis_arg_int(call, request_int(request, "from", -1));
    redis_arg_int(call, request_int(request, "to", -1));
    redis_arg_int(call, request_has(request, "from") ? POINTS_MAX : history->step->default_points);
    redis_send(call, on_points, request);
}

void handle_history(request *request) {
    if (request_int(request, "from", 0) > request_int(request, "to", INT64_MAX)) {
        request_fail(request, ERROR_INVALID_PARAMS, "from must not be later than to");
        return;
    }
    const char *user = request_user(request, "user");
    if (!user) {
        return;
    }
    struct history *history = arena_alloc(&request->arena, sizeof *history);
    *history = (struct history){user, step_named(request_text(request, "step"))};
    request->state = history;
    shares_guard(request, &history->user, 1, read_points);
}
