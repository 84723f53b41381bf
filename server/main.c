#include <errno.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/help.h"
#include "cli/invocation.h"
#include "cli/serve.h"
#include "fanwire/commands.h"
#include "fanwire/log.h"

static int run_on_store(const struct command *command, const options *options) {
    stats unreported = {0};
    loop *loop = loop_new();
    app *app = app_new(options, loop, &unreported, false);
    int exit_code = EXIT_FAILURE;
    if (app) {
        exit_code = command->run(app);
        app_free(app);
    }
    loop_free(loop);
    return exit_code;
}

static int run_command(invocation *invocation) {
    // A peer that hangs up is an error to handle. And children must be ours to wait for, whatever
    // the parent left set.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    if (sodium_init() < 0) {
        log_fatal("cannot start libsodium");
        return EXIT_FAILURE;
    }
    options *options = &invocation->options;
    private_redis *redis = NULL;
    if (!options->redis_url) {
        redis = private_redis_open(options->data_dir);
        if (!redis) {
            return EXIT_FAILURE;
        }
        // Copied, because workers let go of the handle.
        options->redis_url = arena_text(&invocation->arena, private_redis_url(redis));
        options->has_private_redis = true;
    }
    const struct command *command = invocation->command;
    int exit_code = command->run ? run_on_store(command, options) : command_serve(options, redis);
    if (redis) {
        private_redis_close(redis);
    }
    return exit_code;
}

static int print_text(const invocation *invocation) {
    struct text_list operands = invocation->options.operands;
    if (invocation->intent == INTENT_HELP) {
        help_print(invocation->command);
    } else if (invocation->intent == INTENT_VERSION) {
        puts("fanwire " FANWIRE_VERSION);
    } else if (invocation->intent == INTENT_MANUAL) {
        manual_print();
    } else if (!completion_print(operands.count == 1 ? operands.items[0] : "")) {
        return EXIT_USAGE;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        log_fatal("cannot write to standard output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    invocation invocation = {0};
    int exit_code = EXIT_USAGE;
    if (invocation_read(&invocation, argc, argv)) {
        exit_code =
            invocation.intent == INTENT_RUN ? run_command(&invocation) : print_text(&invocation);
    }
    invocation_free(&invocation);
    return exit_code;
}
