/* What the parts of perception that live on the loop share. */
#ifndef TMA1_PERCEPTION_STATE_H
#define TMA1_PERCEPTION_STATE_H

#include "answer.h"

#include "tma1/base/worker.h"
#include "tma1/perception/perception.h"

struct perception {
    uv_loop_t *loop;
    const struct config *config;
    struct ingest *ingest;
    struct sensors *sensors;
    struct roster roster;
    bool has_recent_sessions;
    moment last_tick;

    struct worker *reader;    /* a hook waits for it */
    struct worker *writer;    /* NULL until a context file is written */
    struct map context_files; /* being written, by path */
    bool has_warned_of_file;

    size_t holds; /* it is freed when the last is given up, and its owner has one */
    void (*closed)(void *arg);
    void *closed_arg;
};

void perception_hold(struct perception *perception);
void perception_let_go(struct perception *perception);

/* Now, and later than every hook so far. */
moment perception_now(struct perception *perception);
/* Adds a record to its session's working set, and reports a build that it ends. */
void perception_see(struct perception *perception, const struct record *record, moment tick);
/* Takes in what ingest_recall gave. */
void perception_remember(struct perception *perception, const struct news *news);
/* The project is that of `cwd`. Valid until the next call into the sensors. */
struct scene perception_scene(struct perception *perception, const struct working_set *set,
                              struct str cwd);

/* context_file.c: replaces .tma1-context.md in the scene's working tree, soon. */
void context_file_update(struct perception *perception, const struct scene *scene);

#endif
