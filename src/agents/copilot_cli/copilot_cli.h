/* GitHub Copilot CLI. A session is one file of events, its subagents' included. Newer releases
 * write a usage record for each call. Older ones give only each reply's output, and the session's
 * totals when they exit. */
#ifndef TMA1_AGENTS_COPILOT_CLI_H
#define TMA1_AGENTS_COPILOT_CLI_H

#include "../genai.h"

struct copilot_state {
    char session_id[NAME_MAX_BYTES + 1];
    char cwd[PATH_MAX_BYTES + 1];
    char branch[NAME_MAX_BYTES + 1];
    char model[NAME_MAX_BYTES + 1];
    int64_t last_ms;
    bool has_usage_records;
    bool needs_totals;       /* some call had no usage record */
    struct open_calls tools; /* the note is the kind, plus 1 */
};

struct copilot_event {
    struct dialogue dialogue;
    struct transcript *file;
    struct copilot_state *state;
    struct str id;
    struct span data;
};

void copilot_read_line(struct transcript *file, struct span json, struct records *out);
/* The agent's own id for a session, as it is stored. */
struct str copilot_session_id(struct str id, struct records *out);

/* Offers the name and folder that the session now has. */
void copilot_read_workspace(struct copilot_event *event);
void copilot_read_tool_start(struct copilot_event *event);
void copilot_read_tool_end(struct copilot_event *event);

void copilot_read_usage_record(struct copilot_event *event);
void copilot_read_reply_call(struct copilot_event *event);
void copilot_read_totals(struct copilot_event *event);
void copilot_read_error(struct copilot_event *event);
void copilot_read_otlp(const struct otlp_item *span, struct records *out);

#endif
