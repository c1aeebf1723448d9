/* The calls that this process answers from the docket. */
#ifndef TMA1_MCP_DOCKET_H
#define TMA1_MCP_DOCKET_H

#include "knowledge.h"

/* True for `observe`, and for `list` of observations. `params` are those of tools/call. */
bool mcp_is_docket_call(const struct operation *operation, struct span params);
/* Blocks; any thread. `found` is what the daemon said of the caller, or absent. Appends the result
 * as it is to be shown. */
int mcp_answer_from_docket(struct buf *text, const struct mcp_options *options, struct span params,
                           const struct mcp_caller *caller, struct span found, struct error *err);

#endif
