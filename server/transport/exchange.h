// One HTTP request and its answer.
//
// libwebsockets parses requests, but mishandles input that arrives before the last answer is out:
// it takes a pipelined request's head for its body, and can loop for ever. Three rules keep it out
// of those states, whatever the method and however the bytes are split:
//  1. From the end of a request to the end of its answer, the socket is not read.
//  2. We write the answer ourselves, as libwebsockets cannot write while it does not read.
//  3. If it then holds bytes beyond the request, the connection is closed and never parsed again.
#pragma once

#include "fanwire/api.h"
#include "fanwire/buffer.h"
#include "head.h"

typedef struct exchange {
    peer *peer;
    struct head head;
    buffer body;
    size_t received; // of the body, which is not kept if it is too large
    api_call *call;
    bool is_read;    // the request has ended, or we want no more of it
    bool has_unread; // the client may still be sending it
    bool is_last;    // the connection closes after the answer
    buffer answer;   // head and body
    size_t sent;
    task send;
    timer *retry; // only once the socket has been full
    int64_t retry_ms;
} exchange;

// Takes the callbacks of libwebsockets that concern HTTP.
int exchange_handle(peer *peer, enum lws_callback_reasons reason, char *in, size_t length);
// Sends `answer`, at the end of the turn.
void exchange_send(exchange *exchange);
void exchange_end(peer *peer);
