// Fans over time, the ranking, and read-only links to them.
#include "dashboards.h"

#include "fanwire/list.h"

// The last instant of the year 9999.
#define TIME_MAX 253402300799999

static const struct method methods[] = {
    {"history", "An account's fans over time", "{items:[{at, fans}]}", ROLES_MEMBERS | ROLE_SHARE,
     0,
     PARAMS({"user", PARAM_ID}, {"from", PARAM_INT, .max = TIME_MAX},
            {"to", PARAM_INT, .max = TIME_MAX},
            {"step", PARAM_CHOICE, true, .choices = history_steps}),
     handle_history},
    {"top", "The public accounts with the most fans", "{items:[{user, fans}]}", ROLES_MEMBERS, 0,
     PARAMS({"limit", PARAM_INT, .min = 1, .max = LIST_LIMIT_MAX}), handle_top},
    {"share", "Make a read-only token", "{id, token}", ROLES_MEMBERS, METHOD_WRITES,
     PARAMS({"users", PARAM_IDS, .max = USERS_PER_CALL}, {"all", PARAM_BOOL},
            {"alerts", PARAM_BOOL}),
     handle_share},
    {"shares", "The caller's shares", "{items:[{id, at, users, all, alerts}], total, next}",
     ROLES_MEMBERS, METHOD_FOR_SUSPENDED, PARAMS(LIST_PARAMS), handle_shares},
    {"unshare", "Revoke a share and close its sockets", "{changed}", ROLES_MEMBERS,
     METHOD_WRITES | METHOD_FOR_SUSPENDED, PARAMS({"id", PARAM_ID, true}), handle_unshare},
    {0},
};

static bool dashboards_start(app *app) {
    journal_register(app->journal, &sampler_kind, app);
    return true;
}

const struct domain dashboards_domain = {.methods = methods, .start = dashboards_start};
