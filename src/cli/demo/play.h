/* One made-up session, played step by step on a clock of its own. A voice writes each step as
 * one agent would. */
#ifndef TMA1_CLI_DEMO_PLAY_H
#define TMA1_CLI_DEMO_PLAY_H

#include "sample.h"
#include "stage.h"

#include "tma1/agents/records.h"

/* A model call, and the tool that it asks for. Texts are never NULL. */
struct move {
    const char *id;
    const char *says;
    int fresh_tokens;
    int cached_tokens;
    int output_tokens;
    int call_ms;

    enum tool_kind tool; /* TOOL_OTHER when the call ends the turn */
    const char *target;  /* a path, a command, a pattern or a subagent's task */
    const char *command; /* what does the same in a shell */
    const char *result;  /* for an edit, its hunk */
    bool fails;
    bool needs_permission;
    int tool_ms;
};

struct play;

/* Each writes at the play's `now_ms`. Those that an agent has nothing for are NULL. */
struct voice {
    void (*begin)(struct play *play);
    void (*prompt)(struct play *play, const char *text);
    void (*call)(struct play *play, const struct move *move);
    void (*result)(struct play *play, const struct move *move);
    void (*refusal)(struct play *play, const struct move *move);
    void (*end)(struct play *play);
};

extern const struct voice claude_code_voice, codex_voice, copilot_voice;

struct part {
    const struct voice *voice;
    const char *model;
    const struct sample_project *project;
    const struct sample_task *task;
    int subject;
    bool is_live; /* it sends hooks, and its lines are written as they happen */
};

/* An edit that was played. */
struct played_edit {
    const char *path; /* under the project */
    const char *hunk;
    struct played_edit *earlier;
};

struct play {
    struct stage *stage; /* NULL while it is only being timed */
    struct part part;
    struct arena arena;
    uint64_t luck;
    int64_t now_ms; /* of its next step */
    bool is_over;

    const char *id;
    const char *cwd;
    const char *branch;
    const char *title;
    const char *path; /* of its transcript, under the home; the voice sets it */
    struct buf lines; /* not yet written there */
    int serial;       /* for the voice's ids */
    int64_t turn_ms;  /* when the turn began */

    size_t turn;
    const char *next_move; /* NULL between turns */
    struct move move;
    bool awaits_result;
    int moves_made;
    int detours; /* more reading, before the task's own moves */
    int context_tokens;
    int new_tokens;
    struct played_edit *last_edit;
};

void play_init(struct play *play, struct stage *stage, const struct part *part, uint64_t seed,
               int64_t start_ms);
void play_release(struct play *play);
/* Plays every step up to that time, and writes the transcript so far. */
void play_until(struct play *play, int64_t ms);
/* How long the part takes from its start until the move before its mark has begun. */
int64_t play_time_to_mark(const struct part *part, uint64_t seed);
/* A text of sample.h with the subject filled in. It lives as long as the play. */
const char *play_text(struct play *play, const char *pattern);

#endif
