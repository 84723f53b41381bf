// Many clients on one epoll loop, and the steps that they take together.
#pragma once

#include "dialect.h"
#include "histogram.h"

struct settings {
    struct wire_target target;
    const struct dialect *dialect;
    const char *jwt_secret;
    const char *server_pids;
    const char *redis_pids;
    int users;
    int first_user; // a client's user id is this plus its index
    int fans;       // that each user has before the step "page"
    int rate;       // follows a second in the steps "paced" and "dashboards"
    double seconds;
};

typedef struct load load;

typedef struct client {
    wire wire; // first, so that a wire's callbacks can find their client
    load *load;
    int index;
    int64_t calls_made;
    int64_t called_at_us;
    int64_t progress; // the step's own; 0 when it starts
} client;

struct tally {
    int64_t operations;
    int64_t owed; // answers and events that have yet to come
    int64_t wrong;
    histogram latency;
    histogram age;
};

// Every callback may be NULL.
struct step {
    const char *name;
    // A timed step offers load for `seconds`. Every step then waits for all that it is owed.
    bool is_timed;
    void (*start)(load *load);
    // Runs `rate` times a second.
    void (*tick)(load *load);
    void (*opened)(client *client);
    // Returns whether the result is right.
    bool (*answered)(client *client, const char *result);
    const char *event;
    // Returns whether the event is right. It settles `owed` itself.
    bool (*heard)(client *client, const char *event);
};

struct load {
    struct settings settings;
    client *clients;
    int epoll;
    const struct step *step;
    bool is_offering; // a timed step may still start operations
    int64_t now_us;   // when the message at hand was read
    int64_t progress; // the step's own; 0 when it starts
    int64_t *sent_us; // the step's own; freed when it ends
    struct tally tally;
};

load *load_new(const struct settings *settings);
// Prints the step's figures as one line of JSON.
void load_run(load *load, const struct step *step);

void client_connect(client *client);
// Queues the call. From outside the client's own callbacks, follow it with wire_flush.
void client_call(client *client, const char *method, const char *params, ...) PRINTF_LIKE(3);
int client_user(const client *client);

// Counts the operation, and checks that the follow was new.
bool follow_answered(client *client, const char *result);

extern const struct step connect_step, idle_step, follow_step, paced_step, page_step, watch_step,
    dashboards_step, subscribe_step, announce_step, burst_step;
