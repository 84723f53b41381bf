// A sign-up, or a try at a password. Each is counted in Redis, so limits hold across workers. These
// functions use request->state, and either call `then` later or fail the request.
#pragma once

#include "fanwire/request.h"

struct attempt {
    const char *id;      // NULL until known
    const char *handle;  // "" if the caller is signed in
    const char *hash;    // of the account's password, once checked
    const char *network; // the client's address, or its /64 with IPv6
    const char *token;   // once made
    int ids_tried;
    void (*then)(request *request);
};

// Goes on if the address may sign up and the username is free.
void attempt_sign_up(request *request, const char *username, void (*then)(struct request *));
// Goes on if the param `password` is that of this username, or with NULL, of the request's actor.
void attempt_password(request *request, const char *username, void (*then)(struct request *));
// Adds a digest of the network, by which an account knows where its owner last signed in.
void attempt_add_origin(const struct attempt *attempt, redis_call *call);
void attempt_fail_password(request *request);
void fail_username_taken(request *request);
