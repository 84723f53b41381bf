#include "fanwire/list.h"
#include "fanwire/page_cache.h"
#include "parts.h"

#define CHANGED "{changed}"
#define FOLLOW_STATE "{changed, is_following, is_mutual, is_requested}"
#define PEOPLE "{items: [{user, at}], total, next}"

static const struct param target[] = {{"user", PARAM_ID, true}, {0}};
static const struct param any_list[] = {{"user", PARAM_ID}, LIST_PARAMS, {0}};
static const struct param own_list[] = {LIST_PARAMS, {0}};

#define CHANGE(name, summary, result)                                                              \
    { name, summary, result, ROLE_USER, METHOD_WRITES | METHOD_OVERLAPS, target, handle_change }

static const struct method methods[] = {
    CHANGE("follow", "Follow an account, or ask to if it is private", FOLLOW_STATE),
    CHANGE("unfollow", "Stop following an account, or withdraw the request", FOLLOW_STATE),
    CHANGE("remove_fan", "Make a user stop following you", CHANGED),
    CHANGE("accept", "Accept a follow request", CHANGED),
    CHANGE("reject", "Reject a follow request", CHANGED),
    CHANGE("block", "Cut both follows, and keep a user from your lists and events", CHANGED),
    CHANGE("unblock", "Lift a block; no follow comes back", CHANGED),
    CHANGE("mute", "Silence an account's events, without its knowing", CHANGED),
    CHANGE("unmute", "Lift a mute", CHANGED),
    {"fans", "List who follows an account", PEOPLE, ROLES_MEMBERS, 0, any_list, handle_list},
    {"following", "List whom a user follows", PEOPLE, ROLES_MEMBERS, 0, any_list, handle_list},
    {"mutuals", "List who follows a user and is followed back", PEOPLE, ROLES_MEMBERS, 0, any_list,
     handle_list},
    {"blocked", "List whom you block", PEOPLE, ROLE_USER, 0, own_list, handle_own_list},
    {"muted", "List whom you mute", PEOPLE, ROLE_USER, 0, own_list, handle_own_list},
    {"requests", "List the follow requests that wait for you, or those that you sent", PEOPLE,
     ROLE_USER, 0, PARAMS({"sent", PARAM_BOOL}, LIST_PARAMS), handle_own_list},
    {"common", "List whom two users both follow", PEOPLE, ROLES_MEMBERS, 0,
     PARAMS({"user", PARAM_ID, true}, {"with", PARAM_ID}, LIST_PARAMS), handle_common},
    {"relation", "Tell how a user stands to others",
     "{items: [{id, is_following, is_fan, is_mutual, fan_rank}]}, and for oneself is_requested, "
     "is_blocked and is_muted",
     ROLES_MEMBERS, 0,
     PARAMS({"users", PARAM_IDS, true, .max = USERS_PER_CALL}, {"user", PARAM_ID}),
     handle_relation},
    {"counts", "Count accounts' fans, follows and mutuals",
     "{items: [{id, fans, following, mutuals}]}", ROLES_MEMBERS | ROLE_SHARE, 0,
     PARAMS({"users", PARAM_IDS, true, .max = USERS_PER_CALL}), handle_counts},
    {"suggestions", "Suggest people who are followed by those you follow",
     "{items: [{user, followed_by}]}", ROLE_USER, 0,
     PARAMS({"limit", PARAM_INT, .min = 1, .max = LIST_LIMIT_MAX}), handle_suggestions},
    {0},
};

static bool start(app *app) {
    app->graph = graph_new(app);
    app->eraser = eraser_new(app);
    app->page_cache = page_cache_new();
    return true;
}

static void stop(app *app) {
    eraser_stop(app->eraser);
}

static void free_parts(app *app) {
    page_cache_free(app->page_cache);
    eraser_free(app->eraser);
    graph_free(app->graph);
}

const struct domain graph_domain = {methods, start, stop, free_parts};
