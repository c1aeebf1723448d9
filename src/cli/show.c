#include "tma1/cli/command.h"

static int run(const struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "NOT BUILT");
}

const struct command show_command = {.name = "show", .summary = "NOT BUILT", .run = run};
