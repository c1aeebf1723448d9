/* pi's session entries, which OpenClaw writes too: as JSON lines, or as the rows of a database. */
#ifndef TMA1_AGENTS_PI_H
#define TMA1_AGENTS_PI_H

#include "../genai.h"

struct pi_state {
    char session_id[NAME_MAX_BYTES + 1];
    char parent_id[NAME_MAX_BYTES + 1];
    char root_id[NAME_MAX_BYTES + 1]; /* of a subagent, the session that its work belongs to */
    char cwd[PATH_MAX_BYTES + 1];
    char model[NAME_MAX_BYTES + 1];
    int64_t started_ms;
    int64_t last_ms;
};

/* Takes what a header says into the state, where that does not know better. */
void pi_read_header(struct pi_state *state, struct span header, struct records *out);
/* Takes the model that an entry changes to or was answered by. Returns false when it has none. */
bool pi_note_model(struct pi_state *state, struct span entry, struct records *out);
/* The dialogue of the entry that the file's state has reached. */
struct dialogue pi_dialogue(const struct agent *agent, const struct transcript *file,
                            struct records *out);
void pi_read_entry(const struct agent *agent, struct transcript *file, struct span entry,
                   struct records *out);
bool pi_may_hold_numbers(const struct transcript *file, struct str line);

/* A `toolCall` block, and the messages of the roles `toolResult` and `bashExecution`. */
void pi_read_tool_call(struct dialogue *dialogue, struct span block, bool was_cut);
void pi_read_tool_result(struct dialogue *dialogue, struct span message);
void pi_read_own_command(struct dialogue *dialogue, struct span message, struct span entry_id);

/* A session's id as it is stored: that of the agent named `owner`, which may be empty. */
struct str openclaw_session_id(struct str owner, struct str id, struct records *out);
bool openclaw_sent_otlp(const struct otlp_item *item);
void openclaw_read_otlp(const struct otlp_item *item, struct records *out);

#endif
