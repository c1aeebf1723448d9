/* The facts of the status line, as JSON and as a line. */
#ifndef TMA1_CLI_STATUSLINE_PRINT_H
#define TMA1_CLI_STATUSLINE_PRINT_H

#include "tma1/base/json_writer.h"

/* From Claude Code's input and the daemon's answer, which may be absent. What is unknown is left
 * out. */
void statusline_write(struct writer *out, struct span input, struct span answer, int64_t now_ms);
/* Takes what statusline_write wrote. */
void statusline_add(struct buf *out, struct span facts, int64_t now_ms);

#endif
