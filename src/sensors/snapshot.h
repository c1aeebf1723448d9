/* What a working tree held when it was last looked at. Blocking, and for one thread at a time. */
#ifndef TMA1_SENSORS_SNAPSHOT_H
#define TMA1_SENSORS_SNAPSHOT_H

#include "look.h"

#define SNAPSHOT_FOLDERS_MAX 2048
#define SNAPSHOT_WANTED_MAX 256
#define SNAPSHOT_ENTRIES_MAX 50000
#define SNAPSHOT_FOLDER_ENTRIES_MAX 5000

struct snapshot;

/* Copies both paths, and reads nothing: list the tree itself first. What is there by now is no
 * change. `data_dir` is left out, should it lie in the tree. */
struct snapshot *snapshot_new(struct str tree, struct str data_dir);
void snapshot_free(struct snapshot *snapshot);
void snapshot_look(struct snapshot *snapshot, struct look *look);

#endif
