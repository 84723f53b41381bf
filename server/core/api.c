#include "fanwire/api.h"

#include <stdio.h>

#include "dispatch.h"
#include "fanwire/credentials.h"
#include "fanwire/id.h"
#include "rpc.h"

// Lives in its call's arena.
struct api_call {
    call *call;
    identity *identity;
    void (*respond)(void *context, const struct api_output *output);
    void *context;
    task answer;
};

static void answer(void *context) {
    api_call *api = context;
    call *call = api->call;
    buffer *text = &call->request.result;
    if (call->error) {
        text->length = 0;
        buffer_add_text(text, "{\"error\":");
        call_write_error(call, text);
        buffer_add_text(text, "}");
    }
    if (api->respond) {
        int status = call->error ? error_http_status(call->error) : 200;
        api->respond(api->context,
                     &(struct api_output){status, call->retry_ms, text->data, text->length});
    }
    identity_free(api->identity);
    call_free(call);
}

static void on_call_done(call *call) {
    api_call *api = call->owner;
    loop_defer(call->request.app->loop, &api->answer);
}

// A share token may sit on a public page, so each visitor has a rate of their own, and none spends
// the owner's. The space keeps an address apart from every id.
static void run(api_call *api) {
    request *request = &api->call->request;
    const identity *identity = request->identity = api->identity;
    bool is_user = identity && identity->role == ROLE_USER;
    char caller[ID_MAX + 2];
    snprintf(caller, sizeof caller, is_user ? "%s" : " %s",
             is_user ? identity->subject : request->address);
    dispatch(api->call, dispatch_http_allowance(request->app->dispatcher, caller));
}

// The allowance that an address spends on tokens that are refused.
static int64_t *refusals_of(const request *request) {
    char caller[ID_MAX + 2];
    snprintf(caller, sizeof caller, "%s ", request->address);
    return dispatch_http_allowance(request->app->dispatcher, caller);
}

static int64_t wait_after_refusals(const call *call) {
    int64_t refusals = *refusals_of(&call->request); // a copy, as this token is not refused yet
    return dispatch_spend(call, &refusals);
}

static void on_confirmed(void *context, struct verdict verdict) {
    api_call *api = context;
    if (verdict.error) {
        if (error_code(verdict.error) != 503) {
            dispatch_spend(api->call, refusals_of(&api->call->request));
        }
        request_fail(&api->call->request, verdict.error, "%s", verdict.message);
    } else {
        run(api);
    }
}

static void on_read(void *context, identity *identity, struct verdict verdict) {
    api_call *api = context;
    request *request = &api->call->request;
    api->identity = identity;
    int64_t wait_ms =
        identity && identity->role == ROLE_BACKEND ? 0 : wait_after_refusals(api->call);
    if (wait_ms) {
        request_fail_for_now(request, ERROR_RATE_LIMITED, wait_ms,
                             "too many tokens from this address have been refused");
    } else if (verdict.error) {
        on_confirmed(api, verdict);
    } else {
        credentials_confirm(request->app, identity, on_confirmed, api);
    }
}

api_call *api_call_start(app *app, const struct api_input *input,
                         void (*respond)(void *context, const struct api_output *output),
                         void *context) {
    call *call = rpc_read_body(app, input->method, input->body, input->length);
    arena *arena = &call->request.arena;
    api_call *api = arena_alloc(arena, sizeof *api);
    *api = (api_call){call, NULL, respond, context, {answer, api}};
    call->request.address = arena_text(arena, input->address);
    call->on_done = on_call_done;
    call->owner = api;
    dispatch_count_start(call);
    if (call->error && call->error != ERROR_INVALID_PARAMS) {
        call_end(call);
    } else if (input->token) {
        credentials_read(app, arena_text(arena, input->token), on_read, api);
    } else {
        run(api);
    }
    return api;
}

void api_call_detach(api_call *call) {
    call->respond = NULL;
}
