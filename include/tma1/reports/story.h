/* One session from start to end: its steps, model calls, turns and subagents, and what made it
 * cost what it did. docs/reference/sessions.md has its JSON. Any thread. */
#ifndef TMA1_REPORTS_STORY_H
#define TMA1_REPORTS_STORY_H

#include "tma1/reports/cost_kinds.h"
#include "tma1/reports/session_row.h"

#define STORY_UNKNOWN INT64_MIN
#define STORY_RANKED 5
#define STORY_PREVIEW_STEPS 500

/* Steps of one millisecond come in this order. */
enum step_type {
    STEP_EVENT,
    STEP_CONTEXT, /* text that the agent put in the user's mouth */
    STEP_PROMPT,
    STEP_INJECTED, /* by tma1 */
    STEP_THINKING,
    STEP_REPLY,
    STEP_SCRIPT, /* a request for tools that is no tool call itself */
    STEP_TOOL,
    STEP_ERROR, /* of a model call */
};

struct step_tool {
    struct str kind;
    struct str outcome;
    struct str error;
    struct span files;
    int64_t exit_code; /* each of these five may be STORY_UNKNOWN */
    int64_t duration_ms;
    int64_t result_bytes;
    int64_t lines_added;
    int64_t lines_removed;
    struct str command;
    struct str input;
    struct str result;
    struct str patch;
    bool has_launched; /* a subagent */
    /* What its result is estimated to have cost, as part of every later prompt. */
    int64_t carried_tokens;
    int64_t carried_calls;
    int64_t carried_cost;
};

struct story_step {
    enum step_type type;
    int64_t time_ms;
    struct str id;
    struct str name; /* of a tool, an event or a model */
    struct str text; /* of a tool, one line about it */
    int64_t length;  /* of the whole text, in characters */
    bool is_cut;
    bool is_quiet; /* routine, and left out unless asked for */
    struct str agent_id;
    struct str agent_type;
    size_t thread;
    size_t turn;
    struct step_tool *tool; /* NULL unless it is a tool or a script */
};

struct story_call {
    int64_t time_ms;
    struct str id;
    struct str agent_id;
    struct str purpose;
    struct str status;
    struct billable billable;
    struct spending spent;
    int64_t context; /* these two are 0 when unknown */
    int64_t window;
    int64_t duration_ms; /* these two may be STORY_UNKNOWN */
    int64_t ttft_ms;
    size_t thread;
    size_t turn;
    int64_t costs[COST_KIND_COUNT];
    /* If it lost the cache: the call before it in its conversation. */
    const struct story_call *before_miss;
};

/* A turn, a thread, or the calls of one model. */
struct story_part {
    struct str name;
    struct str id;       /* a turn's prompt, or a thread's agent_id */
    struct str type;     /* of a subagent */
    size_t parent;       /* the thread that launched it, */
    struct str launcher; /* and the step that did */
    int64_t start_ms;
    int64_t end_ms;
    struct spending spent;
    int64_t tool_calls;
    int64_t failed_tool_calls;
};

struct story_parts {
    struct story_part *items;
    size_t count;
    size_t capacity;
};

struct story_file {
    struct str path;
    int64_t reads;
    int64_t edits;
};

/* Zero it, set `session`, and read. */
struct story {
    struct session_row session;
    struct arena arena;
    struct story_step **steps; /* by time */
    size_t step_count;
    size_t step_capacity;
    struct story_call *calls; /* by time */
    size_t call_count;
    size_t call_capacity;
    struct story_parts turns;   /* the first holds what precedes the first prompt */
    struct story_parts threads; /* the first is the main one */
    struct story_parts models;  /* dearest first */
    struct story_file *files;   /* most touched first */
    size_t file_count;
    int64_t costs[COST_KIND_COUNT];
    const struct story_step *dearest_results[STORY_RANKED]; /* up to the first NULL */
};

enum story_read {
    STORY_CALLS,
    STORY_TOOLS,
    STORY_MESSAGES,
    STORY_EVENTS,
    STORY_HOOK_TEXTS,
    STORY_READ_COUNT,
};

struct story_scope {
    bool is_whole;   /* whole texts, with inputs, results and patches; else an outline */
    struct str step; /* only the step with this id, unless it is empty */
    bool is_preview; /* only enough for story_keep_newest */
};

/* Writes the first statements. Once they are answered, the second function may write one more. */
void story_ask(const struct session_row *session, struct story_scope scope,
               struct buf statements[STORY_READ_COUNT]);
void story_ask_more(const struct session_row *session, struct story_scope scope,
                    const struct str bodies[STORY_READ_COUNT],
                    struct buf statements[STORY_READ_COUNT]);
/* A statement for the ids of the steps whose whole text holds `text`. */
void story_ask_matches(const struct session_row *session, struct str text, struct buf *statement);

/* Fills in steps and calls. The story borrows `bodies`. */
void story_read(struct story *story, const struct str bodies[STORY_READ_COUNT]);
/* Keeps the main thread's last STORY_PREVIEW_STEPS steps, in place of an analysis. */
void story_keep_newest(struct story *story);
/* Fills in the rest. Without `prices`, every cost is of the kind COST_OTHER. */
void story_analyse(struct story *story, const struct prices *prices);
void story_release(struct story *story);

/* Each writes members of the open object. */
void story_write_analysis(struct writer *out, const struct story *story);
void story_write_steps(struct writer *out, const struct story *story, bool is_whole);

#endif
