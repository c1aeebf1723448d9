/* Watches folders for changes. Loop thread only. */
#ifndef TMA1_INGEST_WATCHER_H
#define TMA1_INGEST_WATCHER_H

#include "scan.h"

#include <uv.h>

/* Starts zeroed but for the first four. */
struct watcher {
    uv_loop_t *loop;
    const struct roots *roots;
    void (*changed)(struct str path, void *arg);
    void *arg;

    struct map watches; /* by path */
    struct map later;   /* the paths to report when the timer fires */
    uv_timer_t *later_timer;
    bool was_cut_down;
    bool was_refused; /* by the kernel */
    bool has_warned;
};

/* Appends each folder that it began to watch to `added`, ended by a NUL. */
void watcher_apply(struct watcher *watcher, const struct watch_wishes *wishes, struct buf *added);
/* How often everything must be scanned, for what no watch reports. */
uint64_t watcher_scan_interval_ms(const struct watcher *watcher);
void watcher_close(struct watcher *watcher);

#endif
