// Asks --profile-url about users, and stores what it says. Ids that are wanted at about the same
// time share a request, and no id is asked about twice at once.
#pragma once

#include "fanwire/app.h"

typedef struct profile_backend profile_backend;
// One caller's wait for some ids.
typedef struct profile_inquiry profile_inquiry;
typedef void (*profile_backend_callback)(void *context, bool was_answered);

profile_backend *profile_backend_new(app *app);
// Fails what has not been sent, and every later inquiry.
void profile_backend_stop(profile_backend *backend);
// Takes NULL.
void profile_backend_free(profile_backend *backend);

// Add the ids before returning to the loop. `done` runs once, later: when all are stored or have
// failed, or after `wait_ms`. An answer that comes after that is still stored.
profile_inquiry *profile_inquiry_new(profile_backend *backend, int64_t wait_ms,
                                     profile_backend_callback done, void *context);
void profile_inquiry_add(profile_inquiry *inquiry, const char *id, int64_t refreshed, bool exists);
