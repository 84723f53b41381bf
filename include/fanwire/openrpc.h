#pragma once

#include "fanwire/buffer.h"

// Adds the OpenRPC document that describes the table of methods.
void openrpc_write(buffer *out);
