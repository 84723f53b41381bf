// The commands that work on a store. Each gets an app that is not serving, finds its words in
// options->operands, runs the loop itself, and returns the exit code.
#pragma once

#include "fanwire/app.h"

#define EXIT_USAGE 2

int command_import(app *app);
int command_export(app *app);
int command_check(app *app);
