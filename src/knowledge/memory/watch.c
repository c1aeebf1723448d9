/* Notices edits by hand. Each folder is watched on its own. A change in a project's folder names
 * its file; any other change leads to a round: list the folders, watch them, then pass over all
 * files. The first round also checks the cited files, which may have changed meanwhile. */
#include "cited.h"
#include "reconcile.h"
#include "sources.h"

#include "tma1/base/folder_watch.h"
#include "tma1/base/fs.h"

#include <stdlib.h>
#include <string.h>

#define DEBOUNCE_MS 300
/* For when a folder cannot be watched, or the index cannot be written. */
#define RETRY_MS MS_PER_MINUTE

enum round_step {
    LISTING,
    FOLLOWING,
    CHECKING_CITED,
    RESTING
};

struct memory_watch {
    struct knowledge *knowledge;
    uv_timer_t timer;
    struct map folders;
    struct map changed; /* paths, as keys */
    bool wants_round;
    bool is_partial; /* a change could go unnoticed */
    bool is_stopped;
    int holds; /* the timer, and the chore while it is out */

    /* The worker's while the chore is out. */
    struct chore chore;
    enum round_step step;
    bool starts_pass;
    bool has_checked_cited;
    struct map taken; /* `changed`, or the folders that were listed */
    struct buf cited_after;
};

static void let_go(struct memory_watch *watch)
{
    if (--watch->holds > 0)
        return;
    map_release(&watch->changed, NULL);
    map_release(&watch->taken, NULL);
    buf_release(&watch->cited_after);
    free(watch);
}

static void take_folder(const char *path, void *arg)
{
    struct memory_watch *watch = arg;
    map_put(&watch->taken, str_of(path), watch);
}

static void follow(struct memory_watch *watch, struct corpus *corpus)
{
    if (watch->starts_pass)
        reconcile_start(corpus, false);
    watch->starts_pass = false;
    struct str path;
    for (size_t cursor = 0; map_next(&watch->taken, &cursor, &path);)
        reconcile_add(corpus, path);
    map_release(&watch->taken, NULL);
    if (!reconcile_some(corpus))
        watch->step = watch->has_checked_cited ? RESTING : CHECKING_CITED;
}

static int run_step(struct chore *chore, struct corpus *corpus)
{
    struct memory_watch *watch = CONTAINER_OF(chore, struct memory_watch, chore);
    if (watch->step == LISTING) {
        reconcile_list_folders(corpus, take_folder, watch);
    } else if (watch->step == FOLLOWING) {
        follow(watch, corpus);
    } else {
        struct str after = buf_str(&watch->cited_after);
        watch->has_checked_cited = !cited_refresh_some(corpus, &after);
        buf_clear(&watch->cited_after);
        buf_add_str(&watch->cited_after, after);
        watch->step = watch->has_checked_cited ? RESTING : CHECKING_CITED;
    }
    return 0;
}

static void on_due(uv_timer_t *timer)
{
    struct memory_watch *watch = timer->data;
    memory_watch_resume(watch->knowledge);
}

static void on_retry(uv_timer_t *timer)
{
    struct memory_watch *watch = timer->data;
    watch->wants_round = true;
    memory_watch_resume(watch->knowledge);
}

static void on_notice(uv_fs_event_t *handle, const char *name, int events, int status)
{
    (void)events;
    const struct folder_watch *folder = handle->data;
    struct memory_watch *watch = folder->owner;
    struct str inside =
        str_skip(str_of(folder->path), strlen(watch->knowledge->config->data_dir) + 1);
    struct str file = str_of(name);
    if (inside.len == 0 && !str_is(file, MEMORY_FOLDER) && !str_is(file, NOTES_FOLDER))
        return;
    if (status < 0 || !name || !str_contains(inside, "/")) {
        watch->wants_round = true;
    } else if (source_has_name(file)) {
        char *path = xasprintf("%s/%s", inside.ptr, name);
        map_put(&watch->changed, str_of(path), watch);
        free(path);
    } else {
        return;
    }
    if (!uv_is_active((uv_handle_t *)&watch->timer) ||
        uv_timer_get_due_in(&watch->timer) > DEBOUNCE_MS)
        uv_timer_start(&watch->timer, on_due, DEBOUNCE_MS, 0);
}

/* All anew, since a folder of the same name may be another folder. */
static void watch_folders(struct memory_watch *watch)
{
    struct str path;
    map_release(&watch->folders, folder_watch_close);
    watch->is_partial = false;
    for (size_t cursor = 0; map_next(&watch->taken, &cursor, &path);) {
        if (folder_watch_add(&watch->folders, watch->timer.loop, path, on_notice, watch) < 0)
            watch->is_partial = true;
    }
    map_release(&watch->taken, NULL);
}

static void take_changed(struct memory_watch *watch)
{
    watch->taken = watch->changed;
    watch->changed = (struct map){0};
    watch->step = FOLLOWING;
}

static void submit(struct memory_watch *watch);

static void on_step_done(struct chore *chore)
{
    struct memory_watch *watch = CONTAINER_OF(chore, struct memory_watch, chore);
    knowledge_report(chore);
    arena_release(&chore->arena);
    if (watch->is_stopped) {
        let_go(watch);
        return;
    }
    watch->holds--;
    if (chore->has_failed) {
        map_release(&watch->taken, NULL);
        watch->step = RESTING;
        watch->is_partial = true;
    } else if (watch->step == LISTING) {
        watch_folders(watch);
        take_changed(watch);
        watch->starts_pass = true;
    }
    if (watch->step != RESTING)
        submit(watch);
    else
        memory_watch_resume(watch->knowledge);
}

static void submit(struct memory_watch *watch)
{
    watch->holds++;
    watch->chore = (struct chore){run_step, on_step_done};
    chore_submit(watch->knowledge, &watch->chore);
}

void memory_watch_resume(struct knowledge *knowledge)
{
    struct memory_watch *watch = knowledge->memory_watch;
    if (!watch || watch->holds > 1 || uv_is_active((uv_handle_t *)&watch->timer) ||
        !feature_is_on(&knowledge->config->knowledge, FEATURE_KNOWLEDGE))
        return;
    if (watch->wants_round)
        watch->step = LISTING;
    else if (watch->changed.count > 0)
        take_changed(watch);
    watch->wants_round = false;
    if (watch->step != RESTING)
        submit(watch);
    else if (watch->is_partial)
        uv_timer_start(&watch->timer, on_retry, RETRY_MS, 0);
}

void memory_watch_start(struct knowledge *knowledge)
{
    if (knowledge->config->temporary)
        return;
    struct memory_watch *watch = xmalloc(sizeof(*watch));
    *watch = (struct memory_watch){knowledge, .wants_round = true, .holds = 1, .step = RESTING};
    uv_timer_init(knowledge->loop, &watch->timer);
    watch->timer.data = watch;
    knowledge->memory_watch = watch;
    memory_watch_resume(knowledge);
}

static void on_timer_closed(uv_handle_t *timer)
{
    let_go(timer->data);
}

void memory_watch_stop(struct knowledge *knowledge)
{
    struct memory_watch *watch = knowledge->memory_watch;
    if (!watch)
        return;
    knowledge->memory_watch = NULL;
    watch->is_stopped = true;
    map_release(&watch->folders, folder_watch_close);
    uv_close((uv_handle_t *)&watch->timer, on_timer_closed);
}
