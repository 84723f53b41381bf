#include "load.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "fanwire/clock.h"
#include "usage.h"

#define SECOND_US 1000000
// What is still owed after so long a silence, or so long after the load has ended, is lost.
#define SILENCE_US (5 * SECOND_US)
#define DRAIN_US (300 * SECOND_US)
#define WRONG_MESSAGES_SHOWN 3

int client_user(const client *client) {
    return client->load->settings.first_user + client->index;
}

void client_call(client *client, const char *method, const char *params, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, params);
    vsnprintf(text, sizeof text, params, arguments);
    va_end(arguments);

    buffer call = {0};
    client->load->settings.dialect->write_call(&call, ++client->calls_made, method, text);
    wire_queue(&client->wire, call.data, call.length);
    buffer_free(&call);
    client->called_at_us = clock_steady_us();
    client->load->tally.owed++;
}

static bool handle_message(client *client, struct message message) {
    load *load = client->load;
    const struct step *step = load->step;
    if (message.kind == MESSAGE_WELCOME) {
        step->opened(client);
    } else if (message.kind == MESSAGE_EVENT) {
        return !step->event || !text_after(message.body, step->event) ||
               step->heard(client, message.body);
    } else if (message.kind != MESSAGE_OTHER) {
        load->tally.owed--;
        histogram_add(&load->tally.latency, MAX_OF(0, load->now_us - client->called_at_us));
        return message.kind == MESSAGE_RESULT &&
               (!step->answered || step->answered(client, message.body));
    }
    return true;
}

static void on_text(wire *wire, const char *text, size_t length) {
    load *load = ((client *)wire)->load;
    bool is_right = handle_message((client *)wire, load->settings.dialect->read(wire, text));
    if (!is_right && ++load->tally.wrong <= WRONG_MESSAGES_SHOWN) {
        warnx("wrong in %s: %.*s", load->step->name, (int)MIN_OF(length, 300), text);
    }
}

static void on_open(wire *wire) {
    load *load = ((client *)wire)->load;
    if (!load->settings.dialect->sends_welcome) {
        load->step->opened((client *)wire);
    }
}

static void poll_for(load *load, int fd, client *client) {
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = client};
    if (epoll_ctl(load->epoll, EPOLL_CTL_ADD, fd, &event) != 0) {
        err(1, "cannot poll");
    }
}

void client_connect(client *client) {
    wire_connect(&client->wire, &client->load->settings.target);
    poll_for(client->load, client->wire.fd, client);
}

load *load_new(const struct settings *settings) {
    load *self = memory_new(sizeof *self);
    self->settings = *settings;
    self->epoll = epoll_create1(0);
    self->clients = memory_new(settings->users * sizeof(client));
    for (int index = 0; index < settings->users; index++) {
        self->clients[index] = (client){
            .wire = {.on_open = on_open, .on_text = on_text}, .load = self, .index = index};
    }
    return self;
}

static int open_ticker(load *load) {
    int fd = timerfd_create(CLOCK_MONOTONIC, 0);
    int64_t ns = load->step->tick ? 1000000000 / load->settings.rate : 0;
    struct timespec interval = {ns / 1000000000, ns % 1000000000};
    timerfd_settime(fd, 0, &(struct itimerspec){interval, interval}, NULL);
    poll_for(load, fd, NULL);
    return fd;
}

static void run_due_ticks(load *load, int ticker) {
    uint64_t due = 0;
    if (read(ticker, &due, sizeof due) != sizeof due) {
        err(1, "cannot read the timer");
    }
    for (; due > 0 && load->is_offering; due--) {
        load->step->tick(load);
    }
}

static void run_loop(load *load, int64_t offer_end_us) {
    int ticker = open_ticker(load);
    int64_t now = clock_steady_us();
    while (load->is_offering || (load->tally.owed > 0 && now < load->now_us + SILENCE_US &&
                                 now < offer_end_us + DRAIN_US)) {
        struct epoll_event events[64];
        int count = epoll_wait(load->epoll, events, COUNT_OF(events), 20);
        for (int index = 0; index < count; index++) {
            client *ready = events[index].data.ptr;
            if (ready) {
                load->now_us = clock_steady_us();
                wire_read(&ready->wire);
            } else {
                run_due_ticks(load, ticker);
            }
        }
        now = clock_steady_us();
        load->is_offering = load->is_offering && now < offer_end_us;
    }
    close(ticker);
}

struct reading {
    int64_t server_kib, server_us, redis_us, own_us, clock_us;
};

static struct reading read_usage(const struct settings *settings) {
    struct reading reading = {usage_memory_kib(settings->server_pids)};
    reading.server_us = usage_cpu_us(settings->server_pids);
    reading.redis_us = usage_cpu_us(settings->redis_pids);
    reading.own_us = usage_cpu_us("0");
    reading.clock_us = clock_steady_us();
    return reading;
}

static void print_figures(const load *load, struct reading start, struct reading end) {
    const struct tally *tally = &load->tally;
    const struct {
        const char *name;
        long value;
    } figures[] = {
        {"operations", tally->operations},
        {"lost", tally->owed},
        {"wrong", tally->wrong},
        {"elapsed_us", end.clock_us - start.clock_us},
        {"server_us", end.server_us - start.server_us},
        {"redis_us", end.redis_us - start.redis_us},
        {"generator_us", end.own_us - start.own_us},
        {"start_kib", start.server_kib},
        {"end_kib", end.server_kib},
        {"latency_p50_us", histogram_percentile(&tally->latency, 50)},
        {"latency_p99_us", histogram_percentile(&tally->latency, 99)},
        {"age_p50_us", histogram_percentile(&tally->age, 50)},
        {"age_p99_us", histogram_percentile(&tally->age, 99)},
    };
    printf("{\"step\":\"%s\"", load->step->name);
    for (size_t index = 0; index < COUNT_OF(figures); index++) {
        printf(",\"%s\":%ld", figures[index].name, figures[index].value);
    }
    printf("}\n");
    fflush(stdout);
}

void load_run(load *load, const struct step *step) {
    load->step = step;
    load->is_offering = step->is_timed;
    load->progress = 0;
    load->tally = (struct tally){0};
    for (int index = 0; index < load->settings.users; index++) {
        load->clients[index].progress = 0;
    }
    struct reading start = read_usage(&load->settings);
    load->now_us = start.clock_us;
    if (step->start) {
        step->start(load);
    }
    run_loop(load, start.clock_us + (int64_t)(load->settings.seconds * SECOND_US));
    print_figures(load, start, read_usage(&load->settings));
    free(load->sent_us);
    load->sent_us = NULL;
}
