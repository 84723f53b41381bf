// Steps in which all other clients attend to the first, the star.
//
// watch, then dashboards: they watch the star's counts, and follow it one by one at a fixed rate.
// subscribe, then announce or burst: they follow it, and it announces one or twenty at a time.
#include "load.h"

#define BURST 20

static int audience_size(const load *load) {
    return load->settings.users - 1;
}

static void call_about_star(load *load, int index, const char *method, const char *params) {
    client_call(&load->clients[index], method, params, client_user(&load->clients[0]));
    wire_flush(&load->clients[index].wire);
}

static void follow_star(load *load, int index) {
    call_about_star(load, index, "follow", "{\"user\":\"%d\"}");
}

static void start_watching(load *load) {
    for (int index = 1; index <= audience_size(load); index++) {
        call_about_star(load, index, "watch", "{\"users\":[\"%d\"]}");
    }
}

static void prepare_dashboards(load *load) {
    load->sent_us = memory_new(audience_size(load) * sizeof *load->sent_us);
}

static void gain_fan(load *load) {
    int fan = (int)++load->progress;
    follow_star(load, fan);
    load->sent_us[fan - 1] = load->clients[fan].called_at_us;
    load->tally.owed += audience_size(load);
    load->is_offering = fan < audience_size(load);
}

// One event may show many follows. Its age is that of the oldest, so coalescing hides no delay.
static bool heard_counts(client *client, const char *event) {
    load *load = client->load;
    int64_t fans = text_number(event, "\"fans\":", NULL);
    if (fans < 0 || fans > load->progress) {
        return false;
    }
    if (fans > client->progress) {
        histogram_add(&load->tally.age, load->now_us - load->sent_us[client->progress]);
        load->tally.owed -= fans - client->progress;
        client->progress = fans;
    }
    return true;
}

static void start_following(load *load) {
    for (int index = 1; index <= audience_size(load); index++) {
        follow_star(load, index);
    }
}

static void announce(load *load) {
    int count = load->step == &burst_step ? BURST : 1;
    for (int sent = 0; sent < count; sent++) {
        client_call(&load->clients[0], "announce",
                    "{\"data\":{\"number\":%ld,\"text\":\"Going live in five minutes\"}}",
                    (long)++load->progress);
    }
    load->tally.owed += count * audience_size(load);
    wire_flush(&load->clients[0].wire);
}

static bool announce_when_all_heard(client *client, const char *result) {
    (void)result;
    if (client->load->tally.owed == 0 && client->load->is_offering) {
        announce(client->load);
    }
    return true;
}

static bool heard_announcement(client *client, const char *event) {
    load *load = client->load;
    if (client->index == 0 || text_number(event, "\"number\":", NULL) != ++client->progress) {
        return false;
    }
    histogram_add(&load->tally.age, MAX_OF(0, load->now_us - load->clients[0].called_at_us));
    load->tally.operations++;
    load->tally.owed--;
    return announce_when_all_heard(client, NULL);
}

const struct step watch_step = {"watch", .start = start_watching};
const struct step dashboards_step = {"dashboards",
                                     .is_timed = true,
                                     .start = prepare_dashboards,
                                     .tick = gain_fan,
                                     .answered = follow_answered,
                                     .event = "counts\"",
                                     .heard = heard_counts};
const struct step subscribe_step = {"subscribe", .start = start_following,
                                    .answered = follow_answered};
const struct step announce_step = {"announce",
                                   .is_timed = true,
                                   .start = announce,
                                   .answered = announce_when_all_heard,
                                   .event = "announcement\"",
                                   .heard = heard_announcement};
const struct step burst_step = {"burst",
                                .is_timed = true,
                                .start = announce,
                                .answered = announce_when_all_heard,
                                .event = "announcement\"",
                                .heard = heard_announcement};
