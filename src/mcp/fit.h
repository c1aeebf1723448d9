/* A tool's result as indented JSON that an agent takes whole. */
#ifndef TMA1_MCP_FIT_H
#define TMA1_MCP_FIT_H

#include "tma1/base/json.h"

/* Claude Code passes 45,000 characters to its model, and Codex 40,000 bytes. */
#define MCP_RESULT_MAX_BYTES 32000

/* What a result gives up first. Each text may be NULL. */
struct cutting {
    const char *list;  /* every array of this name is shortened */
    const char *count; /* the outermost member that counts it */
    bool keeps_end;
    bool is_page; /* `has_more` and `next_offset` then lead to what was left out */
    const char *advice;
};

/* Appends the object `result`. One that would pass `max_bytes`, once escaped, loses list items,
 * then the ends of long strings, and gets `truncated` and a `note`. */
void mcp_add_fitted(struct buf *out, struct span result, const struct cutting *cutting,
                    size_t max_bytes);

#endif
