// Making, listing and revoking shares.
#include "dashboards.h"
#include "fanwire/listing.h"
#include "share_token.h"

#define SHARES_PER_USER 100
// An app may embed a counter with its own token for each of its users.
#define SHARES_OF_BACKEND 1000000

static const char *owner_of(const request *request) {
    return request->actor ? request->actor : SHARE_BACKEND_OWNER;
}

static int most_shares(const request *request) {
    return request->actor ? SHARES_PER_USER : SHARES_OF_BACKEND;
}

static bool names_only(struct text_list users, const char *id) {
    for (size_t index = 0; index < users.count; index++) {
        if (strcmp(users.items[index], id) != 0) {
            return false;
        }
    }
    return true;
}

static void add_grant(redis_call *call, const struct grant *grant) {
    buffer json = {0};
    buffer_add_text(&json, "{\"users\":[");
    for (size_t index = 0; index < grant->users.count; index++) {
        buffer_printf(&json, "%s\"%s\"", index > 0 ? "," : "", grant->users.items[index]);
    }
    buffer_printf(&json, "],\"all\":%s,\"alerts\":%s}", grant->all ? "true" : "false",
                  grant->alerts ? "true" : "false");
    redis_arg_bytes(call, json.data, json.length);
    buffer_free(&json);
}

static void on_shared(void *context, const reply *answer) {
    request *request = context;
    if (request_store_failed(request, answer)) {
        return;
    }
    if (strcmp(reply_text(answer), "unknown") == 0) {
        request_fail_unknown(request, request->actor);
    } else if (strcmp(reply_text(answer), "full") == 0) {
        request_fail(request, ERROR_CONFLICT, "there are already %d shares: unshare one first",
                     most_shares(request));
    } else {
        const char *token = request->state;
        request_finish_json(request,
                            json_pack("{ssss}", "id", share_token_id(token).text, "token", token));
    }
}

void handle_share(request *request) {
    struct grant grant = {request_list(request, "users"), request_flag(request, "all"),
                          request_flag(request, "alerts")};
    if (request->actor) {
        if (grant.all || !names_only(grant.users, request->actor)) {
            request_fail(request, ERROR_FORBIDDEN, "only the backend may share other accounts");
            return;
        }
        grant.users = (struct text_list){&request->actor, 1};
    } else if (grant.users.count == 0 && !grant.all) {
        request_fail(request, ERROR_INVALID_PARAMS, "a share needs users or all");
        return;
    }
    const char *owner = owner_of(request);
    request->state = share_token_new(&request->arena, owner);
    redis_call *call = store_account_script(request->app->store, "dashboards/share", owner);
    redis_arg(call, owner);
    redis_arg_int(call, request->actor != NULL);
    redis_arg_int(call, most_shares(request));
    redis_arg(call, share_token_id(request->state).text);
    add_grant(call, &grant);
    redis_send(call, on_shared, request);
}

void handle_shares(request *request) {
    const char *owner = owner_of(request);
    list_query *query = list_query_read(request, owner);
    if (query) {
        redis_call *call = store_account_script(request->app->store, "dashboards/shares", owner);
        redis_arg(call, owner);
        listing_send(request, query, call);
    }
}

static void on_unshared(void *context, const reply *removed) {
    request *request = context;
    if (!request_store_failed(request, removed)) {
        request_finish_json(request, json_pack("{sb}", "changed", reply_int(removed) != 0));
    }
}

void handle_unshare(request *request) {
    const char *owner = owner_of(request);
    redis_call *call = store_account_script(request->app->store, "dashboards/unshare", owner);
    redis_arg(call, owner);
    redis_arg(call, request_text(request, "id"));
    redis_send(call, on_unshared, request);
}
