// Delivers what the outboxes hold, for as long as this worker has the lease.
#pragma once

#include "fanwire/app.h"

typedef struct webhooks courier;

courier *courier_new(app *app);
// Hands the lease on. What is not yet delivered stays in the outboxes.
void courier_stop(courier *courier);
// Once no fetch or call to Redis is left.
void courier_free(courier *courier);
