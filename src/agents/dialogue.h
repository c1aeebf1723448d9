/* Turns the parts of a conversation into records, for agents whose formats differ only in
 * spelling: prompts, replies, and tool calls with their kind, files, command and hunks. */
#ifndef TMA1_AGENTS_DIALOGUE_H
#define TMA1_AGENTS_DIALOGUE_H

#include "decode.h"

/* One entry of a transcript. The caller fills it in, and may move the origin's time. */
struct dialogue {
    struct records *out;
    struct origin origin;
    struct str model;
    /* Tells the entry from every other, of any session. Each message's id is made of it and of
     * how many messages were added before; a tool's, of it and the tool call's id. */
    struct hash entry;
    int64_t message_count;
    bool numbers_only;  /* messages, tool calls and events are left out */
    bool may_be_copied; /* these two as in struct message */
    bool is_retold;
};

/* A dialogue of this file, dated at its creation, and with no session yet. */
struct dialogue dialogue_in(const struct agent *agent, const struct transcript *file,
                            struct records *out);

struct activity *dialogue_activity(struct dialogue *dialogue);
/* A subagent's title and state are not its session's, and are left out. */
void dialogue_title(struct dialogue *dialogue, struct span title, int64_t rank);
void dialogue_state(struct dialogue *dialogue, int64_t state);
void dialogue_call(struct dialogue *dialogue, struct call call);
/* One event for each `type` and `subject`. It is filled in for nothing with numbers_only. */
struct event *dialogue_event(struct dialogue *dialogue, const char *type, struct str subject);
void dialogue_session_start(struct dialogue *dialogue, struct str path, struct str metadata);

/* `content` is a string or an array of blocks with `text`. An empty one adds nothing. */
void dialogue_say(struct dialogue *dialogue, enum message_type type, struct span content);
/* A person's prompt also offers a title and sets the session running. A subagent's is never one. */
void dialogue_prompt(struct dialogue *dialogue, struct span content, bool from_person);

/* The kind of a tool, by the names that agents commonly give them. */
int64_t tool_kind_of(struct str name);

/* A tool call's id, made unique if a subagent and its parent could both have been given it. */
struct str dialogue_tool_id(const struct dialogue *dialogue, struct str id);

struct tool_start {
    struct str id;
    struct str name;
    struct span input; /* its path, command and changes are found under their common names */
    int64_t kind;      /* 0 to go by the name */
};

struct tool_end {
    struct str id;
    int64_t kind;
    int64_t outcome; /* a non-zero exit code makes a success a failure */
    struct str output;
    struct str printed; /* the output without the agent's own lines around it; may be empty */
    struct maybe exit_code;
    struct maybe duration_ms;
    struct str edited_path; /* with `diff`, the unified diff that an edit really made */
    struct span diff;
};

/* Each adds the tool call, its message and its event, at the origin's time. OTLP adds no event,
 * and a message only where it retells a conversation. */
void dialogue_tool_start(struct dialogue *dialogue, const struct tool_start *start);
void dialogue_tool_end(struct dialogue *dialogue, const struct tool_end *end);
/* Finds the last `label` near the end of `*output` that a number follows. Returns the number, and
 * cuts that line and what follows off `*output`. */
struct maybe take_exit_code(struct str *output, const char *label);

/* For dialogue_tools.c. */
struct message *dialogue_message(struct dialogue *dialogue, enum message_type type,
                                 struct str tool_use_id);

#endif
