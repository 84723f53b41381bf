// Brings the site's indexes in line with some users' hashes, which on Cluster are in other slots.
//
// Nothing is locked. Whoever changes an index reads the user again afterwards, and goes round once
// more if that has changed too, so the last to act always leaves the truth.
#pragma once

#include "fanwire/app.h"

typedef struct settlement settlement;
typedef void (*settlement_callback)(void *context, enum reply_status status);

// Takes on the journal's kinds "listing" and "claim".
void settlement_register(app *app);

settlement *settlement_new(app *app);
// `old_handle` may be in the index for this user, wrongly; it may be NULL.
void settlement_add(settlement *settlement, const char *id, const char *old_handle);
// For a user whose script has journalled "listing" with `stamp`. `listing` is the user's
// {created, handle} if the script gave it, or NULL.
void settlement_add_written(settlement *settlement, const char *id, const char *old_handle,
                            int64_t stamp, const reply *listing);
// Finishes the journal's entry for a handle that accounts/claim has held.
void settlement_note_claim(settlement *settlement, const char *id, const char *handle,
                           int64_t stamp);
// Consumes the settlement. `done` runs once, never inside this function.
void settlement_run(settlement *settlement, settlement_callback done, void *context);
// For one that is not run: the journal does its work.
void settlement_free(settlement *settlement);
