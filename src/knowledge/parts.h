/* The layer is made of parts: memories, recall, tasks and so on. Each is one of these and a line in
 * parts.c. Any member may be NULL. */
#ifndef TMA1_KNOWLEDGE_PARTS_H
#define TMA1_KNOWLEDGE_PARTS_H

#include "visit.h"

/* A hook of a session whose project has been written to, or of any while global memories exist. */
struct seen_hook {
    const struct visit *visit;
    struct str type;         /* "PostToolUse" */
    struct str agent_id;     /* the subagent; empty for the main thread */
    struct span payload;     /* masked */
    const struct tool *tool; /* NULL when it is about none */
    int64_t tokens_spent;    /* by telemetry in the same answer */
};

struct part {
    const struct operation *operations; /* up to the first without a name */

    /* On the worker, in a transaction. */
    void (*open)(struct corpus *corpus); /* the database on disk has been opened */
    void (*see_hook)(struct corpus *corpus, const struct seen_hook *hook);
    /* Appends whole lines for the agent, at SessionStart, SubagentStart, UserPromptSubmit and
     * after a tool. If they come too late, what this changed in the database is undone. */
    void (*say)(struct corpus *corpus, const struct seen_hook *hook, struct buf *lines);
    /* A row of `steps` has been added or completed, from a hook or a transcript. */
    void (*see_step)(struct corpus *corpus, const struct visit *visit, struct str tool_id);
    void (*end_session)(struct corpus *corpus, const struct visit *visit);
    /* Frees what it keeps in the corpus, which may then be opened again. No transaction. */
    void (*release)(struct corpus *corpus);

    /* On the loop. */
    void (*start)(struct knowledge *knowledge);   /* once, when the database is on disk */
    void (*changed)(struct knowledge *knowledge); /* after start: the corpus or the settings have */
    void (*stop)(struct knowledge *knowledge);    /* only after start */
    void (*close)(struct knowledge *knowledge);   /* then, and also when it never started */
};

/* Ends with NULL. */
extern const struct part *const parts[];

extern const struct part briefing_part;
extern const struct part docket_part;
extern const struct part garden_part;
extern const struct part lookup_part;
extern const struct part memory_part;
extern const struct part project_part;
extern const struct part recall_part;
extern const struct part report_part;
extern const struct part work_part;

#endif
