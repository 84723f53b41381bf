// What each HTTP request is answered with.
#pragma once

#include "exchange.h"

// Leads to one exchange_send, at once or when the call has ended.
void routes_answer(exchange *exchange);
// Whether the request may become a WebSocket. If not, the exchange holds the refusal.
bool routes_admit_websocket(exchange *exchange);
