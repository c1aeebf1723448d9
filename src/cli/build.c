#include "tma1/cli/command.h"

static int run(const struct invocation *invocation, struct error *err)
{
    (void)invocation;
    return error_set(err, "NOT BUILT");
}

const struct command build_command = {.name = "build", .summary = "NOT BUILT", .run = run};
