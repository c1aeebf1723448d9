/* Notices of changes in one folder, not in those below it. Loop thread only. */
#ifndef TMA1_BASE_FOLDER_WATCH_H
#define TMA1_BASE_FOLDER_WATCH_H

#include "tma1/base/map.h"

#include <uv.h>

struct folder_watch {
    uv_fs_event_t handle; /* its `data` is this */
    void *owner;
    char *path;
};

/* Adds a watch to `watches` under its path, and closes the one that was there. Returns 0 or libuv's
 * error; a watch that could not start is added too, and stays silent. */
int folder_watch_add(struct map *watches, uv_loop_t *loop, struct str path, uv_fs_event_cb notice,
                     void *owner);
/* Fits map_release, and accepts NULL. No notice follows, and the loop frees it later. */
void folder_watch_close(void *watch);

#endif
