/* Chats made of steps, as Antigravity and Devin's older agent, Cascade, both have them. */
#ifndef TMA1_AGENTS_EDITORS_CASCADE_H
#define TMA1_AGENTS_EDITORS_CASCADE_H

#include "chat.h"

enum step_role {
    STEP_OTHER,
    STEP_PROMPT,
    STEP_REPLY,
    STEP_TOOL,
};

struct cascade_step {
    int64_t index;
    enum step_role role;
    bool is_implicit;   /* a prompt that the editor sent */
    bool calls_tools;   /* of a reply */
    int64_t created_ms; /* these two are 0 when unknown */
    int64_t completed_ms;
    struct str text;
    struct str thinking;
    struct tool_start start;
    struct tool_end end; /* its outcome is the step's, whatever the role */
};

/* A chat's id is the name of its file. */
struct str cascade_id(const struct transcript *file, struct records *out);
void cascade_add_step(const struct dialogue *chat, struct cascade_step step);
/* The dialogue of the chat's call of that index, at `time_ms` unless that is 0. */
struct dialogue cascade_call_at(const struct dialogue *chat, int64_t index, int64_t time_ms);

/* True for an encrypted chat, and only if the user has allowed asking the editor for it. */
bool cascade_is_wanted(struct str path);
/* Reads such a chat from the running editor. Blocks. */
int cascade_ask_editor(const struct agent *agent, struct transcript *file, struct records *out,
                       struct error *err);

#endif
