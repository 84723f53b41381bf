// The files that never change while the server runs: the web client, and /openrpc.json.
#pragma once

#include "exchange.h"

typedef struct site site;

site *site_new(const options *options);
void site_free(site *site);
// False if no file is at the request's path.
bool site_answer(site *site, exchange *exchange);
