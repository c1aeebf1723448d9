/* The requests that wait for the daemon or the docket. Loop thread only. */
#ifndef TMA1_MCP_CALLS_H
#define TMA1_MCP_CALLS_H

#include "request.h"
#include "rpc.h"

#include "tma1/mcp/mcp.h"

#include <sys/queue.h>
#include <uv.h>

/* The owner fills in those up to `arg`, and zeroes the rest. */
struct mcp_calls {
    uv_loop_t *loop;
    const struct mcp_options *options;
    void (*answered)(void *arg); /* runs from the loop, after each call that was not cancelled */
    void *arg;

    LIST_HEAD(, mcp_call) waiting;
    size_t count;
};

/* Each adds one result to `replies`, now or later, unless it is cancelled. */
void mcp_list_tools(struct mcp_calls *calls, struct rpc_replies *replies, struct span id);
void mcp_call_tool(struct mcp_calls *calls, struct rpc_replies *replies, struct span id,
                   struct span params, const struct mcp_caller *caller);
/* Does nothing for a request that has been answered. */
void mcp_cancel(struct mcp_calls *calls, struct span id);

#endif
