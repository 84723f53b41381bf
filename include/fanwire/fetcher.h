// Outgoing HTTP beside the loop: webhooks, profiles and signing keys. Connections are kept alive.
#pragma once

#include "fanwire/loop.h"
#include "fanwire/options.h"

typedef struct fetcher fetcher;

struct fetch {
    const char *url;
    // With a body this is a POST of JSON, signed with the webhook secret as Standard Webhooks
    // specifies, and never redirected. Without one it is a GET, never redirected to a weaker
    // scheme.
    const char *body;
    size_t length;
    const char *message_id; // webhook-id, the same for each try of one message; NULL makes one up
    int64_t timeout_ms;
    size_t answer_max; // a longer answer is a failure; with 0 the answer's body is thrown away
};

// Valid until the callback returns.
struct fetched {
    const char *error; // NULL for a whole answer with a 2xx status
    int status;        // 0 if there was no answer
    const char *body;  // ends in a NUL
    size_t length;
};

typedef void (*fetch_callback)(void *context, const struct fetched *answer);

// Returns NULL after log_fatal for a URL or a webhook secret in the options that cannot be used.
fetcher *fetcher_new(loop *loop, const options *options);
// Fails every fetch that runs, and every later one.
void fetcher_close(fetcher *fetcher);
// Once the loop has settled. Takes NULL.
void fetcher_free(fetcher *fetcher);

bool fetcher_is_url(const char *text);
// Copies what it needs. `done` runs once, never inside this function or fetcher_close. A fetch
// fails if 256 are already running.
void fetcher_send(fetcher *fetcher, const struct fetch *fetch, fetch_callback done, void *context);
