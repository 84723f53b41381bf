// What the files of this folder share.
#pragma once

#include "fanwire/request.h"

typedef struct accounts {
    struct hasher *hasher;
    struct keyring *keyring; // NULL with built-in accounts
} accounts;

static inline bool accounts_has_app_login(const options *options) {
    return options->jwt_secret || options->jwt_jwks;
}

// Fails the request and returns true if the app has its own login. `what` is a plural noun.
bool accounts_left_to_app(request *request, const char *what);
// Starts a call to accounts/next_id.
redis_call *accounts_take_ids(app *app, int count);

// password_methods.c
void handle_register(request *request);
void handle_login(request *request);
void handle_change_password(request *request);

// leaving_methods.c
void handle_logout(request *request);
void handle_kick(request *request);
void handle_delete_account(request *request);

// reading_methods.c
void handle_user(request *request);
void handle_users(request *request);
// Finishes the request as `user` does. Takes request->state over.
void answer_with_user(request *request, const char *id);

// editing_methods.c
void handle_update_profile(request *request);
void handle_put_user(request *request);
void handle_refresh_user(request *request);
// The id in the param `user`. Fails the request and returns NULL for an author or a topic.
const char *read_person(request *request);
struct user_change;
// Reads the fields whose bits are set, where null removes one. False if the request has failed.
bool read_user_fields(request *request, unsigned fields, struct user_change *change);
#define FIELD_BIT(field) (1U << (field))
