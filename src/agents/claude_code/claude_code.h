/* Claude Code. One model call is one `assistant` line per content block, all with the same
 * message id; OTLP and the record of compactions know only its request id. */
#ifndef TMA1_AGENTS_CLAUDE_CODE_H
#define TMA1_AGENTS_CLAUDE_CODE_H

#include "../decode.h"

struct claude_state {
    int64_t first_ms; /* of the file's first dated line */
    int64_t last_ms;
    bool has_prompt;
    bool has_start;
    char side_call_model[NAME_MAX_BYTES + 1]; /* asked for by the last recorded side call */
    struct open_calls shells;
};

/* The members of a transcript line that are read. */
struct claude_line {
    struct origin origin;
    struct span type, subtype, uuid, message, request_id, attachment, data, error;
    struct span tool_detail, denial, prompt_source, is_meta, is_summary, cost, error_status;
};

void claude_read_line(struct transcript *file, struct span json, struct records *out);
bool claude_may_hold_numbers(const struct transcript *file, struct str line);

/* The calls of an `assistant`, `attachment` or `system` line. */
void claude_read_reply_call(const struct claude_line *line, struct records *out);
void claude_read_side_call(const struct claude_line *line, struct claude_state *state,
                           struct records *out);
void claude_read_failed_call(const struct claude_line *line, struct records *out);
/* Lets an answered call be matched by its counts. Older releases, and gateways that give no
 * request id, leave OTLP and the transcript with no id in common. */
void claude_allow_match(struct call *call, const struct origin *origin);
/* The purpose of a call, from Claude Code's name for what asked. */
struct str claude_purpose(struct str source);

/* How a tool call ended. */
struct claude_result {
    struct str output;
    struct span detail; /* the tool's structured result; may be absent */
    int64_t outcome;
    bool is_shell;
};

int64_t claude_tool_kind(struct str name);
void claude_start_tool(struct record *record, struct span input, struct records *out);
void claude_end_tool(struct record *record, const struct claude_result *result,
                     struct records *out);
void claude_read_hook(struct span payload, const struct origin *origin, struct event *event,
                      struct records *out);

bool claude_sent_otlp(const struct otlp_item *item);
void claude_read_otlp(const struct otlp_item *item, struct records *out);

#endif
