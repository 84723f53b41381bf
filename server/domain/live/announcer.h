// Announcements. One is published once; each worker then finds its own connected fans.
#pragma once

#include "fanwire/request.h"

struct announcer *announcer_new(app *app);
void announcer_free(struct announcer *announcer);
// `id` is the sender, and `line` is "AT DATA".
void announcer_hear(struct announcer *announcer, const char *id, const char *line);

void handle_announce(request *request);
