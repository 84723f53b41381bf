#include "fanwire/app.h"

extern const struct domain profiles_domain, graph_domain, live_domain, accounts_domain,
    dashboards_domain, library_domain, webhooks_domain;

// In the order in which they start.
const struct domain *const app_domains[] = {
    &profiles_domain,   &graph_domain,   &live_domain,     &accounts_domain,
    &dashboards_domain, &library_domain, &webhooks_domain, NULL,
};
