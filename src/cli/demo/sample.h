/* The made-up projects, and the tasks that agents do in them. In every text, {} stands for the
 * session's subject, {^} for the same with a capital, and {f} for its file. {#} stands for a name
 * that differs from hunk to hunk, and {_} for the same in snake case. */
#ifndef TMA1_CLI_DEMO_SAMPLE_H
#define TMA1_CLI_DEMO_SAMPLE_H

#include "tma1/base/buf.h"

#define SAMPLE_SUBJECTS 6
#define SAMPLE_FILES 4
#define SAMPLE_OWN_FILES 2
#define SAMPLE_PROJECTS 4
#define SAMPLE_TASKS 8

struct sample_project {
    const char *name;
    const char *subjects[SAMPLE_SUBJECTS];
    /* The subject's code, its test, and files that all subjects share. */
    const char *files[SAMPLE_FILES];
    const char *code_hunk;
    const char *test_hunk;
    const char *test;
    const char *test_passes;
    const char *test_fails;
    const char *lint;
    const char *deploy; /* needs the user's permission */
};

/* A turn's moves are letters, each a model call and the tool that it asks for:
 *   s searches     r reads a file    b reads a very long log    d delegates to a subagent
 *   e edits code   t edits the test  p the test passes          f the test fails
 *   l lints        g shows the diff  w waits for a permission   x the API fails
 * Where a live session should stand when the demo starts is marked by |. */
struct sample_turn {
    const char *prompt; /* NULL for no turn */
    const char *moves;
    const char *answer;
};

struct sample_task {
    const char *title;
    const char *branch;
    struct sample_turn turns[2];
};

extern const struct sample_project sample_projects[SAMPLE_PROJECTS];
extern const struct sample_task sample_tasks[SAMPLE_TASKS];
/* For live sessions. */
extern const struct sample_task sample_waiting, sample_stuck, sample_refused, sample_busy;

/* Appends a text with its marks filled in. `name` chooses what {#} and {_} stand for. */
void sample_add_text(struct buf *out, const char *pattern, const struct sample_project *project,
                     int subject, uint64_t name);
/* Appends the lines of a hunk as they are after its edit, or were before. */
void sample_add_side(struct buf *out, const char *hunk, bool is_after);

#endif
