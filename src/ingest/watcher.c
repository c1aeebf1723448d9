#include "watcher.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/log.h"

#include <stdlib.h>

/* Room for the folders that appear between two full scans. */
#define WATCHES_MAX (SCAN_WATCHES_MAX + 512)

struct watch {
    uv_fs_event_t handle;
    struct watcher *watcher;
    char *path;
    int64_t inode;
    bool leads_to_root;
    bool is_wanted;
};

static void on_closed(uv_handle_t *handle)
{
    struct watch *watch = handle->data;
    free(watch->path);
    free(watch);
}

static void close_watch(void *value)
{
    struct watch *watch = value;
    uv_close((uv_handle_t *)&watch->handle, on_closed);
}

static void drop_unwanted(struct watcher *watcher)
{
    struct map kept = {0};
    struct watch *watch;
    for (size_t at = 0; (watch = map_next(&watcher->watches, &at, NULL));) {
        if (watch->is_wanted)
            map_put(&kept, str_of(watch->path), watch);
        else
            close_watch(watch);
    }
    map_release(&watcher->watches, NULL);
    watcher->watches = kept;
}

/* Marks the watches at and below `path` as unwanted, and the others as wanted. */
static void mark_below(struct watcher *watcher, struct str path)
{
    struct watch *watch;
    for (size_t at = 0; (watch = map_next(&watcher->watches, &at, NULL));)
        watch->is_wanted = !path_within(str_of(watch->path), path);
}

static void report(struct watcher *watcher, struct str path, bool was_renamed)
{
    /* A watch follows its folder, not its name. The scan asks for it again if need be. */
    if (was_renamed && map_get(&watcher->watches, path)) {
        mark_below(watcher, path);
        drop_unwanted(watcher);
    }
    watcher->changed(path, watcher->arg);
}

static void on_event(uv_fs_event_t *handle, const char *name, int events, int status)
{
    const struct watch *watch = handle->data;
    struct watcher *watcher = watch->watcher;
    struct str folder = str_of(watch->path);
    bool has_name = status == 0 && name && name[0];
    char *path = xasprintf("%s/%s", watch->path, has_name ? name : "");
    if (has_name && (!watch->leads_to_root || roots_below(watcher->roots, str_of(path))))
        report(watcher, str_of(path), events & UV_RENAME);
    /* What happens to the folder itself comes under its own name. */
    if (!has_name || ((events & UV_RENAME) && str_is(path_base(folder), name)))
        report(watcher, folder, events & UV_RENAME);
    free(path);
}

static bool add_watch(struct watcher *watcher, const struct watch_wish *wish)
{
    struct watch *watch = xmalloc(sizeof(*watch));
    *watch = (struct watch){
        .watcher = watcher,
        .path = xstrdup(wish->path),
        .inode = wish->inode,
        .leads_to_root = wish->leads_to_root,
        .is_wanted = true,
    };
    uv_fs_event_init(watcher->loop, &watch->handle);
    watch->handle.data = watch;
    int rc = uv_fs_event_start(&watch->handle, on_event, wish->path, 0);
    if (rc == 0) {
        map_put(&watcher->watches, str_of(wish->path), watch);
        return true;
    }
    close_watch(watch);
    if (rc == UV_ENOENT || rc == UV_EACCES)
        return false;
    if (!watcher->has_warned)
        log_warn("cannot watch for changes; polling instead", LOG_TEXT("path", wish->path),
                 LOG_TEXT("error", uv_strerror(rc)));
    watcher->has_warned = true;
    watcher->was_refused = true;
    return false;
}

static void on_later(uv_timer_t *timer)
{
    struct watcher *watcher = timer->data;
    const char *path;
    for (size_t at = 0; (path = map_next(&watcher->later, &at, NULL));)
        watcher->changed(str_of(path), watcher->arg);
    map_release(&watcher->later, free);
}

static void report_later(struct watcher *watcher, struct str paths, uint64_t delay_ms)
{
    struct str path;
    while (str_split(&paths, '\0', &path))
        free(map_put(&watcher->later, path, str_dup(path)));
    if (!watcher->later_timer) {
        watcher->later_timer = xmalloc(sizeof(*watcher->later_timer));
        uv_timer_init(watcher->loop, watcher->later_timer);
        watcher->later_timer->data = watcher;
    }
    uv_timer_t *timer = watcher->later_timer;
    if (!uv_is_active((uv_handle_t *)timer) || uv_timer_get_due_in(timer) > delay_ms)
        uv_timer_start(timer, on_later, delay_ms, 0);
}

static void free_timer(uv_handle_t *timer)
{
    free(timer);
}

void watcher_apply(struct watcher *watcher, const struct watch_wishes *wishes, struct buf *added)
{
    if (wishes->later_paths.len > 0)
        report_later(watcher, buf_str(&wishes->later_paths), (uint64_t)wishes->later_ms);
    if (wishes->is_complete) {
        mark_below(watcher, STR("/"));
        for (size_t i = 0; i < wishes->count; i++) {
            struct watch *watch = map_get(&watcher->watches, str_of(wishes->items[i].path));
            if (watch)
                watch->is_wanted = true;
        }
        drop_unwanted(watcher);
        watcher->was_cut_down = wishes->was_cut_down;
        watcher->was_refused = false;
    }
    for (size_t i = 0; i < wishes->count && !watcher->was_refused; i++) {
        const struct watch_wish *wish = &wishes->items[i];
        struct str path = str_of(wish->path);
        struct watch *watch = map_get(&watcher->watches, path);
        if (watch && wish->inode != 0 && watch->inode != wish->inode) {
            close_watch(map_remove(&watcher->watches, path));
            watch = NULL;
        }
        if (watch)
            watch->leads_to_root &= wish->leads_to_root;
        else if (watcher->watches.count >= WATCHES_MAX)
            watcher->was_cut_down = true;
        else if (add_watch(watcher, wish))
            buf_add(added, path.ptr, path.len + 1);
    }
}

uint64_t watcher_scan_interval_ms(const struct watcher *watcher)
{
    if (watcher->was_refused)
        return 5 * MS_PER_SECOND;
    return (watcher->was_cut_down ? 2 : 10) * MS_PER_MINUTE;
}

void watcher_close(struct watcher *watcher)
{
    map_release(&watcher->watches, close_watch);
    map_release(&watcher->later, free);
    if (watcher->later_timer)
        uv_close((uv_handle_t *)watcher->later_timer, free_timer);
    watcher->later_timer = NULL;
}
