/* `tma1 mcp-serve`: what an agent starts as its MCP server. */
#include "lock.h"

#include "tma1/api/api.h"
#include "tma1/cli/command.h"
#include "tma1/mcp/mcp.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* The daemon of the data directory, else whatever is on the configured port. */
static char *find_daemon(struct error *err)
{
    struct config config;
    if (config_load(&config, true, err) < 0)
        return NULL;
    struct lock_holder holder;
    char *url = lock_find_daemon(&config, &holder) ? xstrdup(holder.url)
                                                   : api_address(config.host, config.port);
    config_release(&config);
    return url;
}

/* This is how agents end their servers, and nothing is left to save. */
static void leave(int signal_number)
{
    (void)signal_number;
    _exit(EXIT_SUCCESS);
}

static int run_mcp_serve(const struct invocation *invocation, struct error *err)
{
    (void)invocation;
    char cwd[PATH_MAX], program[PATH_MAX];
    if (!getcwd(cwd, sizeof(cwd)))
        return error_errno(err, "cannot tell the current folder");
    size_t size = sizeof(program);
    const struct mcp_options options = {
        .cwd = cwd,
        .caller = getenv("TMA1_MCP_CALLER"),
        .program = uv_exepath(program, &size) == 0 ? program : "tma1",
        .find_daemon = find_daemon,
    };
    (void)signal(SIGINT, leave);
    (void)signal(SIGTERM, leave);
    mcp_serve(&options);
    return 0;
}

const struct command mcp_serve_command = {
    .name = "mcp-serve",
    .summary = "Serve tma1's tools to an agent over MCP",
    .details = "An agent starts this itself once 'tma1 install' has registered it. It speaks\n"
               "JSON-RPC on stdin and stdout, and needs a running daemon to answer tools.\n"
               "TMA1_MCP_CALLER names the agent.",
    .run = run_mcp_serve,
};
