// Who is online. Each worker keeps the set of its users in the store under a lease, so the users
// of a worker that dies go offline by themselves.
#pragma once

#include "fanwire/request.h"
#include "topic.h"

struct presence *presence_new(hub *hub);
void presence_free(struct presence *presence);
// For a user's first connection to this worker, and the last.
void presence_join(struct presence *presence, const char *id);
void presence_leave(struct presence *presence, const char *id);

void handle_online(request *request);
