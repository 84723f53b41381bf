// page: each client reads the newest fans of one user after another, with one call in flight. The
// store must hold, as the fans of the user at index N, those at N + 1 (oldest) to N + `fans`.
#include "load.h"

#define PAGE_SIZE 50

static void read_next(client *client) {
    load *load = client->load;
    // Subjects come in a scattered order; `progress` is the one being read.
    uint64_t mixed = (client->index * 7919 + client->calls_made) * 6364136223846793005U;
    client->progress = (int64_t)((mixed >> 33) % load->settings.users);
    client_call(client, "fans", "{\"user\":\"%d\",\"limit\":%d}",
                client_user(&load->clients[client->progress]), PAGE_SIZE);
}

static void start(load *load) {
    for (int index = 0; index < load->settings.users; index++) {
        read_next(&load->clients[index]);
        wire_flush(&load->clients[index].wire);
    }
}

static bool is_right_page(const load *load, int64_t subject, const char *page) {
    const struct settings *settings = &load->settings;
    for (int place = 0; place < MIN_OF(PAGE_SIZE, settings->fans); place++) {
        int64_t fan = settings->first_user + (subject + settings->fans - place) % settings->users;
        if (text_number(page, "\"username\":\"user", &page) != fan) {
            return false;
        }
    }
    return !strstr(page, "\"username\"");
}

static bool page_answered(client *client, const char *result) {
    bool is_right = is_right_page(client->load, client->progress, result);
    client->load->tally.operations++;
    if (client->load->is_offering) {
        read_next(client);
    }
    return is_right;
}

const struct step page_step = {"page", .is_timed = true, .start = start, .answered = page_answered};
