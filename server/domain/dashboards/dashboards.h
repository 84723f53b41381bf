// What the files of the dashboards domain share.
#pragma once

#include "fanwire/request.h"

extern const char *const history_steps[];
// Feeds history and the ranking. Its context is the app.
extern const struct journal_kind sampler_kind;

void handle_history(request *request);
void handle_top(request *request);
void handle_share(request *request);
void handle_shares(request *request);
void handle_unshare(request *request);
