/* Lines in on stdin and out on stdout, whether those are pipes, sockets, files or a terminal. */
#ifndef TMA1_MCP_LINES_H
#define TMA1_MCP_LINES_H

#include "tma1/base/buf.h"

#include <uv.h>

#define MCP_LINE_MAX_BYTES ((size_t)4 * 1024 * 1024)

/* The owner fills in the first three, and zeroes the rest. Loop thread only. */
struct mcp_input {
    uv_loop_t *loop;
    void (*arrived)(void *arg); /* more can be taken */
    void *arg;

    uv_work_t work;
    bool is_reading;
    struct buf chunk; /* the worker's, while it is reading */
    struct buf unread;
    size_t taken;    /* bytes of `unread` */
    size_t searched; /* likewise, for the end of a line */
    bool is_skipping;
    bool has_ended;
};

enum mcp_line {
    LINE_NONE, /* `arrived` will run, unless the input has ended */
    LINE_WHOLE,
    LINE_TOO_LONG,
};

/* `*line` is valid until the next call. Nothing more is read until a call finds no line. */
enum mcp_line mcp_take_line(struct mcp_input *input, struct str *line);
/* Once the loop has ended. */
void mcp_input_release(struct mcp_input *input);

/* Blocks until the client has taken it. What it can no longer take is dropped. */
void mcp_put_line(struct str line);

#endif
