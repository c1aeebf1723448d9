#include "reconcile.h"

#include "../recall/index.h"
#include "sources.h"

#include "tma1/base/fs.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

/* Enough for the first hook to find a few hundred files indexed. */
#define OPENING_MS 60

struct pending {
    struct str path;
    bool is_thorough;
    bool is_put_off;
};

struct reconcile {
    struct arena arena;
    struct pending *queue;
    size_t count;
    size_t capacity;
    size_t next;
    bool is_thorough;
    bool is_first;
    bool has_removed;
    int64_t changes;
};

static const char *const shelves[] = {MEMORY_FOLDER, NOTES_FOLDER};

static void enqueue(struct reconcile *pass, struct pending pending)
{
    pending.path = arena_copy(&pass->arena, pending.path);
    pass->queue = xgrow(pass->queue, &pass->capacity, pass->count + 1, sizeof(*pass->queue));
    pass->queue[pass->count++] = pending;
}

static void empty(struct reconcile *pass)
{
    arena_release(&pass->arena);
    free(pass->queue);
    pass->queue = NULL;
    pass->count = pass->capacity = pass->next = 0;
}

/* Calls `each` with the path of every entry that is not hidden. */
static void list(struct corpus *corpus, struct str folder,
                 void (*each)(struct corpus *corpus, struct str path, void *arg), void *arg)
{
    DIR *dir = opendir(source_absolute(corpus, folder));
    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        if (entry->d_name[0] != '.')
            each(corpus, arena_printf(corpus->arena, "%s/%s", folder.ptr, entry->d_name), arg);
    }
    if (dir)
        closedir(dir);
}

static bool is_folder(struct corpus *corpus, struct str path)
{
    return fs_is_folder(source_absolute(corpus, path));
}

static void take_file(struct corpus *corpus, struct str path, void *seen)
{
    struct reconcile *pass = corpus->reconcile;
    if (source_has_name(path_base(path)) && !map_put(seen, path, pass))
        enqueue(pass, (struct pending){path, pass->is_thorough});
}

static void take_entry(struct corpus *corpus, struct str path, void *seen)
{
    if (is_folder(corpus, path))
        list(corpus, path, take_file, seen);
    else
        take_file(corpus, path, seen);
}

void reconcile_start(struct corpus *corpus, bool is_thorough)
{
    struct reconcile *pass = corpus->reconcile;
    if (!pass)
        return;
    struct map seen = {0};
    empty(pass);
    pass->is_thorough |= is_thorough;
    for (size_t i = 0; i < COUNT_OF(shelves); i++)
        list(corpus, str_of(shelves[i]), take_entry, &seen);
    sqlite3_stmt *row = db_bind(&corpus->db, "knowledge/items#sources", NULL, 0);
    while (db_next(&corpus->db, row))
        take_file(corpus, db_bytes(row, 0), &seen);
    map_release(&seen, NULL);
}

void reconcile_add(struct corpus *corpus, struct str path)
{
    if (corpus->reconcile)
        enqueue(corpus->reconcile, (struct pending){path, true});
}

/* A file that is gone comes last: if it was moved, its item has then followed it. */
static void follow(struct corpus *corpus, struct reconcile *pass, struct pending pending)
{
    bool is_gone = access(source_absolute(corpus, pending.path), F_OK) < 0;
    if (is_gone && !pending.is_put_off) {
        enqueue(pass, (struct pending){pending.path, .is_put_off = true});
    } else if (source_follow(corpus, pending.path, pending.is_thorough)) {
        pass->changes++;
        pass->has_removed |= is_gone;
    }
}

static bool work_until(struct corpus *corpus, int64_t deadline_ms)
{
    struct reconcile *pass = corpus->reconcile;
    if (!pass)
        return false;
    struct arena *outer = corpus->arena, scraps = {0};
    corpus->arena = &scraps;
    while (pass->next < pass->count && clock_steady_ms() < deadline_ms) {
        follow(corpus, pass, pass->queue[pass->next++]);
        arena_clear(&scraps);
    }
    corpus->arena = outer;
    arena_release(&scraps);
    if (pass->next < pass->count)
        return true;
    if (pass->has_removed)
        search_index_scrub(corpus);
    empty(pass);
    *pass = (struct reconcile){.changes = pass->changes};
    return false;
}

bool reconcile_some(struct corpus *corpus)
{
    return work_until(corpus, clock_steady_ms() + SLICE_MS);
}

int64_t reconcile_changes(const struct corpus *corpus)
{
    return corpus->reconcile ? corpus->reconcile->changes : 0;
}

void reconcile_open(struct corpus *corpus)
{
    corpus->reconcile = xcalloc(1, sizeof(*corpus->reconcile));
    corpus->reconcile->is_first = true;
    /* So that they can be watched. A write reports what is wrong with them. */
    for (size_t i = 0; i < COUNT_OF(shelves) && !corpus->is_temporary; i++)
        (void)fs_make_dirs(source_absolute(corpus, str_of(shelves[i])), NULL);
    reconcile_start(corpus, false);
    work_until(corpus, corpus->is_temporary ? INT64_MAX : clock_steady_ms() + OPENING_MS);
}

void reconcile_release(struct corpus *corpus)
{
    if (corpus->reconcile)
        empty(corpus->reconcile);
    free(corpus->reconcile);
    corpus->reconcile = NULL;
}

struct folder_taker {
    void (*each)(const char *path, void *arg);
    void *arg;
};

static void give_folder(struct corpus *corpus, struct str path, void *arg)
{
    const struct folder_taker *taker = arg;
    if (is_folder(corpus, path))
        taker->each(source_absolute(corpus, path), taker->arg);
}

void reconcile_list_folders(struct corpus *corpus, void (*each)(const char *path, void *arg),
                            void *arg)
{
    struct folder_taker taker = {each, arg};
    for (size_t i = 0; i < COUNT_OF(shelves); i++) {
        /* The data directory is busy, so it is only watched for a folder that is missing. */
        if (!is_folder(corpus, str_of(shelves[i])))
            each(corpus->data_dir, arg);
        give_folder(corpus, str_of(shelves[i]), &taker);
        list(corpus, str_of(shelves[i]), give_folder, &taker);
    }
}

bool reconcile_defers(struct errand *errand, int (*step)(struct errand *errand))
{
    if (!errand->corpus->reconcile || !errand->corpus->reconcile->is_first)
        return false;
    reconcile_some(errand->corpus);
    errand_yield(errand, step);
    return true;
}
