/* What is wrong with the knowledge in a data directory. It needs no daemon and changes nothing.
 * Blocking; any thread. */
#ifndef TMA1_KNOWLEDGE_INSPECT_H
#define TMA1_KNOWLEDGE_INSPECT_H

#include "tma1/base/arena.h"

enum ailment {
    AILMENT_DATABASE, /* knowledge.db is damaged or newer */
    AILMENT_FILE,     /* a memory or note is left out */
    AILMENT_INDEX,    /* a file is not as the index has it */
    AILMENT_FOLDER,   /* a project's folder has vanished; `detail` is the project */
    AILMENT_GARDENER, /* its last round did not finish */
};

struct knowledge_inspection {
    const char *data_dir;
    const char *home;
    /* The texts are borrowed, and followed by a NUL. */
    void (*found)(enum ailment ailment, struct str path, struct str detail, void *arg);
    void *arg;

    /* Results. */
    bool is_used;
    int64_t items;
};

void knowledge_inspect(struct knowledge_inspection *inspection);

#endif
