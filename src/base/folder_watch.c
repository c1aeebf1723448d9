#include "tma1/base/folder_watch.h"

#include <stdlib.h>

int folder_watch_add(struct map *watches, uv_loop_t *loop, struct str path, uv_fs_event_cb notice,
                     void *owner)
{
    struct folder_watch *folder = xmalloc(sizeof(*folder));
    *folder = (struct folder_watch){.owner = owner, .path = str_dup(path)};
    uv_fs_event_init(loop, &folder->handle);
    folder->handle.data = folder;
    int rc = uv_fs_event_start(&folder->handle, notice, folder->path, 0);
    folder_watch_close(map_put(watches, path, folder));
    return rc;
}

static void on_closed(uv_handle_t *handle)
{
    struct folder_watch *folder = handle->data;
    free(folder->path);
    free(folder);
}

void folder_watch_close(void *watch)
{
    struct folder_watch *folder = watch;
    if (folder)
        uv_close((uv_handle_t *)&folder->handle, on_closed);
}
