// follow: each client follows one user after another, with one call in flight. paced: clients take
// turns, at a fixed rate. Each follow owes one new_fan, whose age counts from the call.
#include "load.h"

static int64_t *sent_us_of(load *load, int64_t fan, int64_t target) {
    return &load->sent_us[fan * load->settings.users + target];
}

static void follow_next(client *client) {
    load *load = client->load;
    int others = load->settings.users - 1;
    if (client->progress == others) {
        load->is_offering = false;
        return;
    }
    // Each starts somewhere else, so that a turn's targets are scattered and some follow back.
    int64_t scatter = (uint32_t)client->index * 2654435761U >> 8;
    int target = (client->index + 1 + (scatter + client->progress++) % others) % (others + 1);
    client_call(client, "follow", "{\"user\":\"%d\"}", client_user(&load->clients[target]));
    *sent_us_of(load, client->index, target) = client->called_at_us;
    load->tally.owed++;
}

static void prepare(load *load) {
    size_t users = load->settings.users;
    load->sent_us = memory_new(users * users * sizeof *load->sent_us);
}

static void follow_in_turn(load *load) {
    client *next = &load->clients[load->progress++ % load->settings.users];
    follow_next(next);
    wire_flush(&next->wire);
}

static void start_all(load *load) {
    prepare(load);
    for (int count = 0; count < load->settings.users; count++) {
        follow_in_turn(load);
    }
}

bool follow_answered(client *client, const char *result) {
    client->load->tally.operations++;
    return text_after(result, "{\"changed\":true");
}

static bool follow_again(client *client, const char *result) {
    if (client->load->is_offering) {
        follow_next(client);
    }
    return follow_answered(client, result);
}

static bool heard_new_fan(client *client, const char *event) {
    load *load = client->load;
    int64_t fan = text_number(event, "\"id\":\"", NULL) - load->settings.first_user;
    if (fan < 0 || fan >= load->settings.users || *sent_us_of(load, fan, client->index) == 0) {
        return false;
    }
    int64_t *sent_us = sent_us_of(load, fan, client->index);
    histogram_add(&load->tally.age, load->now_us - *sent_us);
    *sent_us = 0;
    load->tally.owed--;
    return true;
}

const struct step follow_step = {"follow",
                                 .is_timed = true,
                                 .start = start_all,
                                 .answered = follow_again,
                                 .event = "new_fan\"",
                                 .heard = heard_new_fan};
const struct step paced_step = {"paced",
                                .is_timed = true,
                                .start = prepare,
                                .tick = follow_in_turn,
                                .answered = follow_answered,
                                .event = "new_fan\"",
                                .heard = heard_new_fan};
