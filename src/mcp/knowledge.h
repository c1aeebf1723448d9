/* The knowledge layer's tools. Each is an operation, which the daemon answers; only the docket is
 * served here, so that it works with the daemon down. */
#ifndef TMA1_MCP_KNOWLEDGE_H
#define TMA1_MCP_KNOWLEDGE_H

#include "request.h"

#include "tma1/mcp/mcp.h"

struct operation;

/* The daemon's settings where its `reply` holds them, else those of this process. */
struct knowledge_config mcp_knowledge_settings(const struct mcp_options *options,
                                               struct span reply);
/* NULL when there is no such tool. */
const struct operation *mcp_operation_named(struct str name);
/* Both cover the tools that are switched on. The first appends to a list in words. */
void mcp_add_operation_names(struct buf *out, const struct knowledge_config *settings);
void mcp_write_operations(struct writer *out, const struct knowledge_config *settings);

/* Appends the path to `target`, and the JSON to `body`. `params` are those of tools/call. With a
 * NULL `operation` the daemon is only asked for the caller's session and its own settings. */
void mcp_add_knowledge_request(struct buf *target, struct buf *body,
                               const struct operation *operation, struct span params,
                               const struct mcp_caller *caller);

#endif
