/* A row of tma1_sessions, as every report of sessions shows it. Any thread. */
#ifndef TMA1_REPORTS_SESSION_ROW_H
#define TMA1_REPORTS_SESSION_ROW_H

#include "tma1/base/json_writer.h"
#include "tma1/reports/projects.h"

/* What some calls used. */
struct spending {
    int64_t calls;
    int64_t input;
    int64_t output;
    int64_t reasoning;
    int64_t cache_read;
    int64_t cache_write;
    int64_t cost; /* billionths of a dollar */
    int64_t unpriced_calls;
    int64_t failed_calls;
};

void spending_add(struct spending *sum, const struct spending *part);
/* Some agents report no tokens, or only their output. Failed calls alone are known to be free. */
bool spending_knows_prompts(const struct spending *spending);
bool spending_knows_output(const struct spending *spending);
bool spending_knows_cost(const struct spending *spending);
/* Writes members of the open object, with null for what is unknown. */
void spending_write(struct writer *out, const struct spending *spending);

/* Between a store's dollars and billionths. */
int64_t span_billionths(struct span dollars);
void write_dollars(struct writer *out, const char *name, int64_t billionths);

struct session_row {
    int64_t start_ms;
    int64_t last_ms;
    struct str agent;
    struct str id;
    struct str parent_id;
    struct str title;
    struct str cwd;
    struct str project_root;
    struct str branch;
    struct str state;
    struct spending spent;
    int64_t tool_calls;
    int64_t failed_tool_calls;
    int64_t subagents; /* those that called a model; negative until they are counted */
};

/* Takes the next row of "reports/sessions#rows". Its texts are in `arena`. */
bool session_row_next(struct span_cursor *rows, struct arena *arena, struct session_row *row);
/* Writes members of the open object. */
void session_row_write(struct writer *out, const struct session_row *row,
                       const struct projects *projects, int64_t now_ms);
/* Appends the shell command that continues the session, or nothing when its agent has none. */
void session_row_add_resume(struct buf *out, const struct session_row *row);

#endif
