/* A session's figures, as the context block, the context file and the MCP tools give them. */
#ifndef TMA1_PERCEPTION_SUMMARY_H
#define TMA1_PERCEPTION_SUMMARY_H

#include "working_set.h"

#include "tma1/base/json_writer.h"

#define SUMMARY_TOOLS_MAX 12
#define SUMMARY_FILES_MAX 8

/* It borrows from the working set. */
struct summary {
    moment started_at; /* these three are of its tool calls */
    moment last_at;
    int64_t minutes;
    const struct tool_count *tools[SUMMARY_TOOLS_MAX]; /* the most called first */
    size_t tool_count;
    struct str files[SUMMARY_FILES_MAX]; /* the newest first */
    size_t file_count;
    const struct known_file *focus; /* NULL when nothing was edited lately */
};

struct summary summary_of(const struct working_set *set);
/* The session as the MCP tools show it, or null when it has no tool calls. */
void summary_write(struct writer *out, const char *name, const struct working_set *set);
/* The members "actions" and "action_count": starts and ends of tool calls, newest first. */
void summary_write_actions(struct writer *out, const struct working_set *set, int64_t limit);

#endif
