/* The MCP server: JSON-RPC on stdin and stdout, each tool a request to the daemon's API, but for
 * the docket, which it opens itself. */
#ifndef TMA1_MCP_MCP_H
#define TMA1_MCP_MCP_H

#include "tma1/base/token.h"
#include "tma1/config/config.h"

/* Everything in it is borrowed. */
struct mcp_options {
    const char *cwd;     /* absolute */
    const char *caller;  /* the agent's name or alias; NULL leaves that to what its client says */
    const char *command; /* starts the daemon from any shell */
    /* The daemon's address, owned by the caller, or NULL on failure. It sets `token`, perhaps to
     * "". It is asked for each call, because a daemon may start or move while an agent runs. */
    char *(*find_daemon)(char token[TOKEN_SIZE], struct error *err);
    /* As config_load, and likewise for each call. Any thread. */
    int (*load_config)(struct config *config, struct error *err);
};

/* Returns at the end of input, once every call is answered. */
void mcp_serve(const struct mcp_options *options);

#endif
