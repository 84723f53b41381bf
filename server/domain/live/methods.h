#pragma once

#include "fanwire/request.h"

void handle_auth(request *request);
void handle_inbox(request *request);
void handle_mark_read(request *request);
void handle_notify(request *request);
