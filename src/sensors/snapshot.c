/* A notice from the system only says where to look. What changed is the difference between the
 * disk and the snapshot, so a save by rename is a modification, a file that came and went is
 * nothing, and polling is the same code with every folder listed.
 *
 * A new folder is handed to the loop and listed in a later look, once it is watched. Nothing can
 * then fall between its listing and its watch. */
#include "snapshot.h"

#include "head.h"
#include "moment.h"
#include "tma1/base/fs.h"
#include "tma1/base/log.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#define GIT_FILE_MAX 8192
/* A file this fresh could be written again without its time changing. */
#define RACY_US (20 * US_PER_MS)

struct entry {
    uint64_t inode;
    int64_t size;
    int64_t modified_us;
    uint32_t listing; /* the last one that saw it */
    bool is_folder;
    bool is_racy;
    bool is_ignored; /* of a file, once it has changed; it saves asking git again */
};

struct folder {
    struct map entries;
    int64_t since_us; /* what a listing finds has happened after this */
    bool is_listed;
    bool is_baseline; /* its first listing finds what was always there */
    bool is_renewed;  /* it may be another folder of the same name, and so may those in it */
};

struct snapshot {
    struct checkout checkout;
    char *data_dir;
    struct map folders; /* by absolute path */
    size_t entry_count;
    uint32_t listing;
    bool is_partial;
    struct known_head head;
    struct look *look; /* the one in progress */
};

static void add_path(struct buf *list, struct str path)
{
    buf_add_str(list, path);
    buf_add_char(list, '\0');
}

static void free_folder(void *value)
{
    struct folder *folder = value;
    map_release(&folder->entries, free);
    free(folder);
}

static void add_folder(struct snapshot *snapshot, struct str path, struct folder folder)
{
    struct folder *copy = xmalloc(sizeof(*copy));
    *copy = folder;
    map_put(&snapshot->folders, path, copy);
}

struct snapshot *snapshot_new(struct str tree, struct str data_dir)
{
    struct snapshot *snapshot = xcalloc(1, sizeof(*snapshot));
    snapshot->checkout.tree = str_of(str_dup(tree));
    snapshot->data_dir = str_dup(data_dir);
    add_folder(snapshot, tree, (struct folder){.since_us = moment_now(), .is_baseline = true});
    return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
    map_release(&snapshot->folders, free_folder);
    free((char *)snapshot->checkout.tree.ptr);
    free(snapshot->data_dir);
    free(snapshot);
}

static bool has_room(struct snapshot *snapshot, size_t count, size_t most)
{
    if (count >= most && !snapshot->is_partial) {
        log_warn("a project is too large to be watched whole; its deepest folders are left out",
                 LOG_TEXT("tree", snapshot->checkout.tree.ptr));
        snapshot->is_partial = true;
    }
    return count < most;
}

/* One folder of data must not use up the room of all the others. */
static bool has_room_for_file(struct snapshot *snapshot, const struct folder *folder)
{
    return has_room(snapshot, snapshot->entry_count, SNAPSHOT_ENTRIES_MAX) &&
           has_room(snapshot, folder->entries.count, SNAPSHOT_FOLDER_ENTRIES_MAX);
}

static void report_file(struct snapshot *snapshot, struct entry *entry, struct str path,
                        enum change_type type, struct interval when)
{
    if (!entry->is_ignored)
        entry->is_ignored = checkout_ignores(&snapshot->checkout, path, false);
    if (!entry->is_ignored)
        look_report(snapshot->look, (struct change_seen){.type = type, .path = path}, when);
}

/* Drops all that lies below the entry. Unless `when` is NULL, its files count as deleted. */
static void forget(struct snapshot *snapshot, struct entry *entry, struct str path,
                   const struct interval *when)
{
    if (!entry->is_folder && when)
        report_file(snapshot, entry, path, CHANGE_FILE_DELETED, *when);
    struct folder *folder = entry->is_folder ? map_remove(&snapshot->folders, path) : NULL;
    if (!folder)
        return;
    add_path(&snapshot->look->lost, path);
    struct str name;
    for (size_t at = 0; (entry = map_next(&folder->entries, &at, &name));) {
        char *inner = xasprintf("%.*s/%.*s", STR_ARG(path), STR_ARG(name));
        forget(snapshot, entry, str_of(inner), when);
        free(inner);
    }
    snapshot->entry_count -= folder->entries.count;
    free_folder(folder);
}

/* True for another repository or worktree. A submodule is part of this one. */
static bool is_other_tree(struct str path)
{
    char *git = xasprintf("%.*s/.git", STR_ARG(path));
    struct buf link = BUF_INIT;
    struct stat info;
    bool is_other = stat(git, &info) == 0 && (fs_read_file(git, GIT_FILE_MAX, &link, NULL) < 0 ||
                                              !str_contains(buf_str(&link), "/modules/"));
    buf_release(&link);
    free(git);
    return is_other;
}

static bool is_left_out(struct snapshot *snapshot, struct str folder)
{
    return str_is(folder, snapshot->data_dir) || str_is(path_base(folder), ".git") ||
           name_is_noise(path_base(folder)) ||
           checkout_ignores(&snapshot->checkout, folder, true) || is_other_tree(folder);
}

static void add_wanted(struct snapshot *snapshot, struct str path)
{
    struct stat info;
    if (map_get(&snapshot->folders, path) || stat(path.ptr, &info) < 0 ||
        snapshot->folders.count >= SNAPSHOT_FOLDERS_MAX + SNAPSHOT_WANTED_MAX)
        return;
    for (struct str at = path; at.len > snapshot->checkout.tree.len; at = path_parent(at)) {
        if (is_left_out(snapshot, at))
            return;
    }
    add_folder(snapshot, path, (struct folder){.since_us = moment_now(), .is_baseline = true});
    add_path(&snapshot->look->found, path);
}

/* Decides whether the folder at `path` is watched. `fresh` is how it starts if it was not. */
static void judge_folder(struct snapshot *snapshot, struct entry *entry, struct str path,
                         struct folder fresh)
{
    struct folder *folder = map_get(&snapshot->folders, path);
    if (!folder && !has_room(snapshot, snapshot->folders.count, SNAPSHOT_FOLDERS_MAX))
        return;
    if (is_left_out(snapshot, path)) {
        forget(snapshot, entry, path, NULL);
    } else if (!folder) {
        add_folder(snapshot, path, fresh);
        add_path(&snapshot->look->found, path);
    } else if (fresh.is_renewed) {
        folder->is_renewed = true;
        add_path(&snapshot->look->found, path);
    }
}

static bool differs(const struct entry *entry, const struct stat *info)
{
    return entry->inode != info->st_ino || entry->size != info->st_size ||
           entry->modified_us != moment_of(info->st_mtim);
}

static void remove_entry(struct snapshot *snapshot, struct folder *folder, struct str path,
                         struct interval when)
{
    struct entry *entry = map_remove(&folder->entries, path_base(path));
    forget(snapshot, entry, path, &when);
    snapshot->entry_count--;
    free(entry);
}

static void note_rules(struct snapshot *snapshot, const struct folder *folder, struct str name)
{
    if (folder->is_listed && (str_is(name, ".gitignore") || str_is(name, ".git")))
        snapshot->look->found_new_rules = true;
}

/* Compares what is at `path`, which is followed by a NUL, with its entry in `folder`.
 * `noticed_us` is 0 unless the system named it. */
static void examine(struct snapshot *snapshot, struct folder *folder, struct str path,
                    int64_t noticed_us)
{
    struct str name = path_base(path);
    struct entry *entry = map_get(&folder->entries, name);
    struct stat info;
    bool exists = lstat(path.ptr, &info) == 0;
    bool is_folder = exists && S_ISDIR(info.st_mode);
    exists = exists && (is_folder || S_ISREG(info.st_mode) || S_ISLNK(info.st_mode));
    struct interval when = {noticed_us, noticed_us};
    if (noticed_us == 0)
        when = interval_of_stamp(exists ? moment_of(info.st_ctim) : 0, folder->since_us);
    if (entry && (!exists || entry->is_folder != is_folder)) {
        note_rules(snapshot, folder, name);
        remove_entry(snapshot, folder, path, when);
        entry = NULL;
    }
    bool is_new = !entry;
    if (!exists)
        return;
    if (is_new && !is_folder && !has_room_for_file(snapshot, folder)) {
        if (noticed_us > 0)
            report_file(snapshot, &(struct entry){0}, path, CHANGE_FILE_MODIFIED, when);
        return;
    }
    if (is_new && !has_room(snapshot, snapshot->entry_count, SNAPSHOT_ENTRIES_MAX))
        return;
    if (is_new) {
        entry = xcalloc(1, sizeof(*entry));
        map_put(&folder->entries, name, entry);
        snapshot->entry_count++;
    }
    bool has_changed = is_folder ? is_new || entry->inode != info.st_ino || noticed_us > 0
                                 : differs(entry, &info) || (entry->is_racy && noticed_us > 0);
    *entry = (struct entry){
        .inode = info.st_ino,
        .size = info.st_size,
        .modified_us = moment_of(info.st_mtim),
        .listing = snapshot->listing,
        .is_folder = is_folder,
        .is_racy = llabs(moment_now() - moment_of(info.st_mtim)) < RACY_US,
        .is_ignored = entry->is_ignored && !snapshot->look->has_new_rules,
    };
    if (has_changed)
        note_rules(snapshot, folder, name);
    if (str_is(name, ".git")) {
        entry->is_ignored = true;
    } else if (is_folder && (has_changed || folder->is_renewed)) {
        const struct folder fresh = {
            .since_us = is_new && noticed_us > 0 ? noticed_us : folder->since_us,
            .is_baseline = folder->is_baseline,
            .is_renewed = !is_new,
        };
        judge_folder(snapshot, entry, path, fresh);
    } else if (is_folder && snapshot->look->has_new_rules) {
        const struct folder fresh = {.since_us = moment_now(), .is_baseline = true};
        judge_folder(snapshot, entry, path, fresh);
    } else if (!is_folder && folder->is_baseline) {
        int64_t changed_us = moment_of(info.st_ctim);
        if (changed_us > folder->since_us && changed_us <= moment_now())
            report_file(snapshot, entry, path, CHANGE_FILE_MODIFIED, when);
    } else if (!is_folder && has_changed) {
        report_file(snapshot, entry, path, is_new ? CHANGE_FILE_ADDED : CHANGE_FILE_MODIFIED, when);
    }
}

static void remove_unlisted(struct snapshot *snapshot, struct folder *folder, struct str path)
{
    struct buf missing = BUF_INIT;
    const struct entry *entry;
    struct str name;
    for (size_t at = 0; (entry = map_next(&folder->entries, &at, &name));) {
        if (entry->listing != snapshot->listing)
            buf_printf(&missing, "%.*s/%.*s%c", STR_ARG(path), STR_ARG(name), '\0');
    }
    struct stat info;
    int64_t stamp_us = stat(path.ptr, &info) == 0 ? moment_of(info.st_ctim) : 0;
    for (struct str rest = buf_str(&missing), inner; str_split(&rest, '\0', &inner);) {
        note_rules(snapshot, folder, path_base(inner));
        remove_entry(snapshot, folder, inner, interval_of_stamp(stamp_us, folder->since_us));
    }
    buf_release(&missing);
}

/* A folder that cannot be read keeps its entries: its parent tells whether it is gone. */
static void list_folder(struct snapshot *snapshot, struct str path)
{
    struct folder *folder = map_get(&snapshot->folders, path);
    DIR *stream = folder ? opendir(path.ptr) : NULL;
    if (!stream)
        return;
    int64_t started_us = moment_now();
    snapshot->listing++;
    struct buf inner = BUF_INIT;
    for (const struct dirent *item; (item = readdir(stream));) {
        struct str name = str_of(item->d_name);
        if (str_is(name, ".") || str_is(name, "..") || name_is_noise(name))
            continue;
        buf_clear(&inner);
        buf_printf(&inner, "%s/%s", path.ptr, item->d_name);
        examine(snapshot, folder, buf_str(&inner), 0);
    }
    closedir(stream);
    buf_release(&inner);
    remove_unlisted(snapshot, folder, path);
    *folder = (struct folder){folder->entries, started_us, .is_listed = true};
}

void snapshot_look(struct snapshot *snapshot, struct look *look)
{
    snapshot->look = look;
    struct str path;
    const int64_t *noticed_us;
    for (size_t at = 0; (noticed_us = map_next(&look->paths, &at, &path));) {
        struct folder *folder = map_get(&snapshot->folders, path_parent(path));
        if (folder && folder->is_listed)
            examine(snapshot, folder, arena_copy(&look->arena, path), *noticed_us);
    }
    for (struct str rest = buf_str(&look->wanted); str_split(&rest, '\0', &path);)
        add_wanted(snapshot, path);
    if (look->lists_all) {
        const struct folder *folder;
        for (size_t at = 0; (folder = map_next(&snapshot->folders, &at, &path));) {
            if (folder->is_listed)
                add_path(&look->folders, path);
        }
    }
    for (struct str rest = buf_str(&look->folders); str_split(&rest, '\0', &path);)
        list_folder(snapshot, path);
    if (look->renews_tree) {
        struct folder *top = map_get(&snapshot->folders, snapshot->checkout.tree);
        top->is_renewed = true;
        add_path(&look->found, snapshot->checkout.tree);
    }
    if (look->reads_git)
        head_look(&snapshot->head, &snapshot->checkout, look);
    struct stat info;
    look->is_gone = stat(snapshot->checkout.tree.ptr, &info) < 0;
    look->is_partial = snapshot->is_partial;
    checkout_release(&snapshot->checkout);
    snapshot->look = NULL;
}
