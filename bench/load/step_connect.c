// connect: every client opens its socket and signs in. idle: they only answer pings.
#include <stdlib.h>

#include "load.h"
#include "token.h"

#define CONNECTS_AT_ONCE 32

static void connect_next(load *load) {
    if (load->progress < load->settings.users) {
        client_connect(&load->clients[load->progress++]);
    }
}

static void start(load *load) {
    load->tally.owed = load->settings.users;
    for (int count = 0; count < CONNECTS_AT_ONCE; count++) {
        connect_next(load);
    }
}

static void sign_in(client *client) {
    char *token = token_new(client->load->settings.jwt_secret, client_user(client));
    client_call(client, "auth", "{\"token\":\"%s\"}", token);
    free(token);
}

static bool signed_in(client *client, const char *result) {
    client->load->tally.owed--;
    client->load->tally.operations++;
    connect_next(client->load);
    return text_number(result, "\"id\":\"", NULL) == client_user(client);
}

const struct step connect_step = {"connect", .start = start, .opened = sign_in,
                                  .answered = signed_in};
const struct step idle_step = {"idle", .is_timed = true};
