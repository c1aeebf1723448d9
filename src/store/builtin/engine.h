/* The store's threads: one that writes, and a few that read. Also the timers that sweep expired
 * rows and give memory back. Everything here is for the loop's thread. */
#ifndef TMA1_STORE_BUILTIN_ENGINE_H
#define TMA1_STORE_BUILTIN_ENGINE_H

#include "catalog.h"
#include "reader.h"

#include <uv.h>

struct engine;

/* Embed a task in whatever carries its input and result. It must live until `done` is called. */
struct engine_task {
    bool writes;
    /* On a worker's thread. `catalog` is NULL unless the task writes. */
    void (*run)(struct engine_task *task, struct catalog *catalog, struct reader *reader);
    void (*done)(struct engine_task *task);
    struct engine_task *next;
};

/* Takes over the catalog of the file at `path`, which must outlive the engine. */
struct engine *builtin_engine_new(uv_loop_t *loop, struct catalog *catalog, const char *path);
/* Tasks that write run one at a time, in order. */
void builtin_engine_submit(struct engine *engine, struct engine_task *task);
/* Finishes every submitted task, closes the file and frees the engine, all through the loop. */
void builtin_engine_close(struct engine *engine);

#endif
