// Opens a socket to an endpoint without blocking, trying each address that its name has.
#pragma once

#include <uv.h>

#include "fanwire/loop.h"
#include "url.h"

typedef struct dial dial;

// Gives a connected socket that does not block, or -1 and why not. The dial has been freed.
typedef void (*dial_callback)(void *context, int fd, const char *problem);

// `done` never runs inside this function. `url` must outlive the dial.
dial *dial_start(loop *loop, const struct redis_endpoint *endpoint, const struct redis_url *url,
                 dial_callback done, void *context);
void dial_cancel(dial *dial);

// Connects at once or returns -1 with errno set. The path may be longer than a socket address.
int dial_unix(const char *path);

// A poll handle that can be closed and forgotten.
uv_poll_t *poller_new(loop *loop, int fd, void *data);
// Takes NULL. The descriptor may be closed straight afterwards.
void poller_free(uv_poll_t *poller);
