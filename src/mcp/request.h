/* From a call of a tool to a request for the daemon. */
#ifndef TMA1_MCP_REQUEST_H
#define TMA1_MCP_REQUEST_H

#include "tools.h"

#define MCP_CLIENT_SIZE 65

/* Who started the server, and where. */
struct mcp_caller {
    const char *agent_source; /* static; "" when unknown */
    struct str cwd;
    struct str connection;        /* stands for the session where the daemon knows none */
    char client[MCP_CLIENT_SIZE]; /* as it names itself */
};

/* Appends the path and query to `target`, and to `body` what a POST takes. `params` are those of
 * tools/call. It may look at the disk, for the project's root. */
int mcp_add_request(struct buf *target, struct buf *body, const struct mcp_tool *tool,
                    struct span params, const struct mcp_caller *caller, struct error *err);

#endif
