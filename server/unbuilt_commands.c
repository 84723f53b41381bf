// Temporary: keeps the binary linking until the real commands, which win over these, exist.
#include "fanwire/commands.h"
#include "fanwire/log.h"

static int refuse(app *app) {
    (void)app;
    return !log_fatal("this command is not built yet");
}

int command_import(app *app) __attribute__((weak, alias("refuse")));
int command_export(app *app) __attribute__((weak, alias("refuse")));
int command_check(app *app) __attribute__((weak, alias("refuse")));
