/* The telemetry tools, each described once: its schema, its request and how its result is cut come
 * from this. */
#ifndef TMA1_MCP_TOOLS_H
#define TMA1_MCP_TOOLS_H

#include "fit.h"

#include "tma1/base/json_writer.h"

#define MCP_PARAMETERS_MAX 6

enum parameter_type {
    PARAMETER_TEXT,
    PARAMETER_NUMBER,
    PARAMETER_SWITCH,
};

struct mcp_parameter {
    const char *name;
    enum parameter_type type;
    const char *description;
    bool is_required;
    int64_t most; /* of a number whose route would take more; else 0 */
};

/* What the bridge adds to the arguments. Every GET also gets `cwd`. */
enum mcp_context {
    CONTEXT_NONE,
    CONTEXT_SESSION, /* whatever tells the daemon which session calls */
    CONTEXT_PROJECT, /* `project`, and the agent as `caller` */
};

struct mcp_tool {
    const char *name;
    const char *description;
    const char *route;
    enum mcp_context context;
    bool takes_sql; /* it is sent by POST, has longer, and its description names the engine */
    struct mcp_parameter parameters[MCP_PARAMETERS_MAX + 1]; /* up to the first without a name */
    struct cutting cutting;
};

/* Writes the member `instructions`. */
void mcp_write_instructions(struct writer *out, bool with_knowledge);
/* NULL when there is none. */
const struct mcp_tool *mcp_tool_named(struct str name);
/* Appends all names, as a list in words. */
void mcp_add_tool_names(struct buf *out);
/* Writes their elements of tools/list. `engine` is empty when unknown. */
void mcp_write_tools(struct writer *out, struct str engine);

#endif
