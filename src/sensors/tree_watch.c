#include "tree_watch.h"

#include "checkout.h"
#include "moment.h"
#include "snapshot.h"
#include "tma1/base/clock.h"
#include "tma1/base/folder_watch.h"
#include "tma1/base/fs.h"
#include "tma1/base/log.h"

#include <stdlib.h>

/* A save can take several steps, so a look waits for a pause, though not for ever. */
#define PAUSE_MS 100
#define GATHER_MS_MAX 500
/* Past this the kernel's own queue may have overflowed, which libuv does not tell. */
#define NOTICES_MAX 4096
#define POLL_MS 2000
/* Polling rests this many times as long as it works. */
#define POLL_REST_FACTOR 50

struct tree_watch {
    struct tree_watch_owner owner;
    struct worker *worker;
    char *tree;
    struct map folders;     /* of struct folder_watch, by path */
    struct map git_folders; /* likewise */
    struct buf git_list;    /* the paths in git_folders, as a look gave them */
    uv_timer_t timer;
    bool polls;
    bool is_partial;
    bool is_closing;
    bool is_timer_closed;

    struct look next;
    size_t notices;           /* that went into `next` */
    uint64_t first_notice_ms; /* on the loop's clock */
    bool is_due;              /* `next` starts as soon as the worker is free */

    struct job job;
    struct snapshot *snapshot; /* these three are the worker's while it is busy */
    struct look current;
    int64_t took_ms;
    bool is_busy;

    uint64_t started; /* looks are numbered from 1 */
    uint64_t settled; /* the last one that left nothing to follow up */
    uint64_t awaited; /* the last one that may find an outside change */
};

static void close_all_folders(struct tree_watch *watch)
{
    map_release(&watch->folders, folder_watch_close);
    map_release(&watch->git_folders, folder_watch_close);
}

static void free_when_idle(struct tree_watch *watch)
{
    if (watch->is_busy || !watch->is_timer_closed)
        return;
    snapshot_free(watch->snapshot);
    look_release(&watch->next);
    buf_release(&watch->git_list);
    free(watch->tree);
    free(watch);
}

static void run_look(struct job *job)
{
    struct tree_watch *watch = CONTAINER_OF(job, struct tree_watch, job);
    int64_t start_ms = clock_steady_ms();
    snapshot_look(watch->snapshot, &watch->current);
    watch->took_ms = clock_steady_ms() - start_ms;
}

static void look_soon(struct tree_watch *watch)
{
    watch->is_due = watch->is_busy;
    if (watch->is_busy)
        return;
    uv_timer_stop(&watch->timer);
    watch->current = watch->next;
    watch->next = (struct look){0};
    watch->notices = 0;
    watch->is_busy = true;
    watch->started++;
    worker_submit(watch->worker, &watch->job);
}

static void on_timer(uv_timer_t *timer)
{
    struct tree_watch *watch = timer->data;
    watch->next.lists_all |= watch->polls;
    watch->next.reads_git |= watch->polls;
    look_soon(watch);
}

static void count_notice(struct tree_watch *watch, struct str path, int64_t now_us)
{
    if (watch->awaited <= watch->started &&
        watch->owner.is_outside(path, (struct interval){now_us, now_us}, watch->owner.arg))
        watch->awaited = watch->started + 1;
    uint64_t now_ms = uv_now(watch->timer.loop);
    if (watch->notices++ == 0)
        watch->first_notice_ms = now_ms;
    if (watch->notices > NOTICES_MAX)
        watch->next.lists_all = watch->next.reads_git = true;
    if (now_ms + PAUSE_MS <= watch->first_notice_ms + GATHER_MS_MAX)
        uv_timer_start(&watch->timer, on_timer, PAUSE_MS, 0);
}

static void on_file_notice(uv_fs_event_t *handle, const char *name, int events, int status)
{
    (void)events;
    const struct folder_watch *folder = handle->data;
    struct tree_watch *watch = folder->owner;
    if (name_is_noise(str_of(name)))
        return;
    int64_t now_us = moment_now();
    char *path = xasprintf("%s/%s", folder->path, name ? name : "");
    if (status < 0 || !name) {
        watch->next.lists_all = true;
    } else if (watch->next.paths.count < NOTICES_MAX) {
        int64_t *noticed_us = xmalloc(sizeof(*noticed_us));
        *noticed_us = now_us;
        free(map_put(&watch->next.paths, str_of(path), noticed_us));
    }
    /* A folder's own removal comes under its name, and nothing watches the top one's parent. */
    if (str_is(str_of(folder->path), watch->tree) &&
        str_equal(path_base(str_of(watch->tree)), str_of(name))) {
        watch->next.renews_tree = watch->next.reads_git = true;
        buf_clear(&watch->git_list);
    }
    count_notice(watch, str_of(path), now_us);
    free(path);
}

/* Editors and prompts run `git status` all day, and the index that it rewrites is of no interest.
 */
static void on_git_notice(uv_fs_event_t *handle, const char *name, int events, int status)
{
    static const char *const telling[] = {"HEAD",    "packed-refs",  "logs",         "info",
                                          "exclude", "rebase-merge", "rebase-apply", NULL};
    (void)events, (void)status;
    const struct folder_watch *folder = handle->data;
    struct tree_watch *watch = folder->owner;
    bool is_branch =
        str_contains(str_of(folder->path), "/refs/heads") && !str_ends(str_of(name), ".lock");
    if (name && !is_branch && !str_is_any(str_of(name), telling))
        return;
    if (str_is(str_of(name), "exclude"))
        watch->next.has_new_rules = watch->next.lists_all = true;
    /* A branch's folder may have been deleted and made again, which ends its watch. */
    buf_clear(&watch->git_list);
    watch->next.reads_git = true;
    watch->next.git_noticed_us = moment_now();
    count_notice(watch, STR_EMPTY, watch->next.git_noticed_us);
}

/* Gives up all of the tree's watches, since other programs are as short of them. */
static void start_polling(struct tree_watch *watch, int cause)
{
    if (!*watch->owner.has_warned)
        log_warn("the system refused a watch, so projects are polled for changes",
                 LOG_TEXT("tree", watch->tree), LOG_TEXT("error", uv_strerror(cause)));
    *watch->owner.has_warned = true;
    watch->polls = true;
    close_all_folders(watch);
}

/* Replaces any watch of that path, which follows a folder that may have moved or gone. */
static void watch_folder(struct tree_watch *watch, struct map *map, struct str path)
{
    if (watch->polls)
        return;
    uv_fs_event_cb notice = map == &watch->folders ? on_file_notice : on_git_notice;
    int rc = folder_watch_add(map, watch->timer.loop, path, notice, watch);
    if (rc < 0 && rc != UV_ENOENT && rc != UV_ENOTDIR && rc != UV_EACCES && rc != UV_ENAMETOOLONG)
        start_polling(watch, rc);
}

/* Returns true when git must be read again, as it may have changed before it was watched. */
static bool watch_git(struct tree_watch *watch, struct str list)
{
    if (str_equal(list, buf_str(&watch->git_list)))
        return false;
    struct map old = watch->git_folders;
    watch->git_folders = (struct map){0};
    for (struct str rest = list, path; str_split(&rest, '\0', &path);)
        watch_folder(watch, &watch->git_folders, path);
    map_release(&old, folder_watch_close);
    buf_clear(&watch->git_list);
    buf_add_str(&watch->git_list, list);
    return true;
}

/* Returns true when the look calls for another. */
static bool follow_up(struct tree_watch *watch, const struct look *look)
{
    struct look *next = &watch->next;
    for (struct str rest = buf_str(&look->lost), path; str_split(&rest, '\0', &path);)
        folder_watch_close(map_remove(&watch->folders, path));
    for (struct str rest = buf_str(&look->found), path; str_split(&rest, '\0', &path);)
        watch_folder(watch, &watch->folders, path);
    buf_add_str(&next->folders, buf_str(&look->found));
    bool has_new_git = look->reads_git && watch_git(watch, buf_str(&look->git_folders));
    next->reads_git |= has_new_git;
    if (look->found_new_rules)
        next->has_new_rules = next->lists_all = next->reads_git = true;
    return look->found.len > 0 || look->found_new_rules || has_new_git;
}

static void on_looked(struct job *job)
{
    struct tree_watch *watch = CONTAINER_OF(job, struct tree_watch, job);
    struct look look = watch->current;
    watch->is_busy = false;
    if (watch->is_closing) {
        look_release(&look);
        free_when_idle(watch);
        return;
    }
    watch->is_partial = look.is_partial;
    bool has_more = follow_up(watch, &look);
    if (!has_more)
        watch->settled = watch->started;
    uint64_t rest_ms = (uint64_t)watch->took_ms * POLL_REST_FACTOR;
    if (has_more || watch->is_due)
        look_soon(watch);
    else if (watch->polls)
        uv_timer_start(&watch->timer, on_timer, rest_ms > POLL_MS ? rest_ms : POLL_MS, 0);
    watch->owner.looked(&look, watch->owner.arg);
    look_release(&look);
}

struct tree_watch *tree_watch_start(uv_loop_t *loop, struct worker *worker, struct str tree,
                                    struct str data_dir, struct tree_watch_owner owner)
{
    struct tree_watch *watch = xmalloc(sizeof(*watch));
    *watch = (struct tree_watch){
        .owner = owner,
        .worker = worker,
        .tree = str_dup(tree),
        .job = {run_look, on_looked},
        .snapshot = snapshot_new(tree, data_dir),
        .next = {.reads_git = true},
        .awaited = 1,
    };
    uv_timer_init(loop, &watch->timer);
    watch->timer.data = watch;
    watch_folder(watch, &watch->folders, tree);
    buf_add(&watch->next.folders, watch->tree, tree.len + 1);
    look_soon(watch);
    return watch;
}

static void on_timer_closed(uv_handle_t *handle)
{
    struct tree_watch *watch = handle->data;
    watch->is_timer_closed = true;
    free_when_idle(watch);
}

void tree_watch_close(struct tree_watch *watch)
{
    watch->is_closing = true;
    close_all_folders(watch);
    uv_close((uv_handle_t *)&watch->timer, on_timer_closed);
}

void tree_watch_hurry(struct tree_watch *watch)
{
    if (watch->notices > 0)
        look_soon(watch);
}

void tree_watch_cover(struct tree_watch *watch, struct str folder)
{
    if (!watch->is_partial || map_get(&watch->folders, folder))
        return;
    buf_printf(&watch->next.wanted, "%.*s%c", STR_ARG(folder), '\0');
    watch->awaited = watch->started + 1;
    look_soon(watch);
}

uint64_t tree_watch_mark(const struct tree_watch *watch)
{
    return watch->awaited;
}

bool tree_watch_has_reached(const struct tree_watch *watch, uint64_t mark)
{
    return watch->settled >= mark;
}
