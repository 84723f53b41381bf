// The load generator. It takes the steps that it is given, and prints a line of JSON for each.
#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "load.h"

#define USAGE                                                                                      \
    "usage: JWT_SECRET=... fanwire-load --port N [--users N] [--first-user N] [--seconds N]\n"     \
    "  [--rate N] [--fans N] [--source ADDRESS] [--no-tls] [--socket-io]\n"                        \
    "  [--server-pids A,B] [--redis-pids A,B] connect STEP...\n"                                   \
    "steps: idle, follow, paced, page, watch dashboards, subscribe announce burst"

static const struct step *const steps[] = {
    &connect_step, &idle_step,       &follow_step,    &paced_step,    &page_step,
    &watch_step,   &dashboards_step, &subscribe_step, &announce_step, &burst_step,
};

static const struct option flags[] = {
    {"port", required_argument, NULL, 'p'},       {"users", required_argument, NULL, 'u'},
    {"first-user", required_argument, NULL, 'i'}, {"seconds", required_argument, NULL, 't'},
    {"rate", required_argument, NULL, 'r'},       {"fans", required_argument, NULL, 'f'},
    {"source", required_argument, NULL, 'a'},     {"no-tls", no_argument, NULL, 'n'},
    {"socket-io", no_argument, NULL, 'o'},        {"server-pids", required_argument, NULL, 'S'},
    {"redis-pids", required_argument, NULL, 'R'}, {0},
};

static void set_flag(struct settings *settings, int flag, const char *value) {
    int number = value ? (int)strtol(value, NULL, 10) : 0;
    switch (flag) {
    case 'p':
        settings->target.port = number;
        break;
    case 'u':
        settings->users = number;
        break;
    case 'i':
        settings->first_user = number;
        break;
    case 't':
        settings->seconds = strtod(value, NULL);
        break;
    case 'r':
        settings->rate = number;
        break;
    case 'f':
        settings->fans = number;
        break;
    case 'a':
        settings->target.source = value;
        break;
    case 'n':
        settings->target.tls = NULL;
        break;
    case 'o':
        settings->dialect = &socket_io_dialect;
        break;
    case 'S':
        settings->server_pids = value;
        break;
    case 'R':
        settings->redis_pids = value;
        break;
    default:
        errx(2, USAGE);
    }
}

static struct settings read_settings(int argc, char **argv) {
    struct settings settings = {
        .target = {.source = "127.0.0.1", .tls = wire_tls_new()},
        .dialect = &json_rpc_dialect,
        .jwt_secret = getenv("JWT_SECRET"),
        .server_pids = "",
        .redis_pids = "",
        .users = 2000,
        .first_user = 1,
        .fans = 100,
        .rate = 200,
        .seconds = 5,
    };
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        set_flag(&settings, flag, optarg);
    }
    if (!settings.jwt_secret || settings.target.port <= 0 || settings.users < 2 ||
        settings.rate <= 0 || optind == argc || strcmp(argv[optind], connect_step.name) != 0) {
        errx(2, USAGE);
    }
    settings.target.path = settings.dialect->path;
    return settings;
}

static const struct step *find_step(const char *name) {
    for (size_t index = 0; index < COUNT_OF(steps); index++) {
        if (strcmp(steps[index]->name, name) == 0) {
            return steps[index];
        }
    }
    errx(2, "there is no step \"%s\"\n" USAGE, name);
}

static void raise_descriptor_limit(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

int main(int argc, char **argv) {
    struct settings settings = read_settings(argc, argv);
    signal(SIGPIPE, SIG_IGN);
    raise_descriptor_limit();
    load *load = load_new(&settings);
    for (int index = optind; index < argc; index++) {
        const struct step *step = find_step(argv[index]);
        load_run(load, step);
        if (!step->is_timed && (load->tally.owed > 0 || load->tally.wrong > 0)) {
            errx(1, "the step \"%s\" failed, and what follows needs it", step->name);
        }
    }
    return 0;
}
