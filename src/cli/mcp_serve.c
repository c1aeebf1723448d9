/* `tma1 mcp-serve`: what an agent starts as its MCP server. */
#include "lock.h"

#include "tma1/api/api.h"
#include "tma1/base/shell.h"
#include "tma1/base/socket_owner.h"
#include "tma1/cli/command.h"
#include "tma1/mcp/mcp.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static char *configured_address(const struct config *config, struct error *err)
{
    struct sockaddr_storage address;
    if (uv_ip4_addr(config->host, config->port, (struct sockaddr_in *)&address) < 0 &&
        uv_ip6_addr(config->host, config->port, (struct sockaddr_in6 *)&address) < 0)
        (void)uv_ip4_addr("127.0.0.1", config->port, (struct sockaddr_in *)&address);
    if (!socket_listener_is_strangers((struct sockaddr *)&address, config->data_dir))
        return api_address(config->host, config->port);
    error_set(err, "the tma1 daemon is not running, and another account holds port %d",
              config->port);
    return NULL;
}

static int load_config(struct config *config, struct error *err)
{
    return config_load(config, true, err);
}

/* The daemon of the data directory, else whatever of ours is on the configured port. */
static char *find_daemon(char token[TOKEN_SIZE], struct error *err)
{
    struct config config;
    if (load_config(&config, err) < 0)
        return NULL;
    struct lock_holder holder;
    bool is_running = lock_find_daemon(&config, &holder);
    str_copy(token, TOKEN_SIZE, is_running ? str_of(holder.token) : STR_EMPTY);
    char *url = is_running ? xstrdup(holder.url) : configured_address(&config, err);
    config_release(&config);
    return url;
}

/* The user's shell lacks the variables of the agent's MCP entry, so the command carries them. */
static const char *start_command(struct arena *arena)
{
    char program[PATH_MAX];
    size_t size = sizeof(program);
    const char *command = uv_exepath(program, &size) == 0 ? program : "tma1";
    command = arena_copy(arena, str_of(shell_quote(arena, command))).ptr;
    struct config config;
    struct error err;
    if (config_load(&config, false, &err) == 0) {
        command = config_add_variables(&config, arena, command);
        config_release(&config);
    }
    return command;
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
    char cwd[PATH_MAX];
    if (!getcwd(cwd, sizeof(cwd)))
        return error_errno(err, "cannot tell the current folder");
    struct arena arena = {0};
    const struct mcp_options options = {
        .cwd = cwd,
        .caller = getenv("TMA1_MCP_CALLER"),
        .command = start_command(&arena),
        .find_daemon = find_daemon,
        .load_config = load_config,
    };
    (void)signal(SIGINT, leave);
    (void)signal(SIGTERM, leave);
    mcp_serve(&options);
    arena_release(&arena);
    return 0;
}

const struct command mcp_serve_command = {
    .name = "mcp-serve",
    .summary = "Serve tma1's tools to an agent over MCP",
    .details = "An agent starts this itself once 'tma1 install' has registered it. It speaks\n"
               "JSON-RPC on stdin and stdout, and needs a running daemon for every tool but\n"
               "the docket's. TMA1_MCP_CALLER names the agent.",
    .run = run_mcp_serve,
};
