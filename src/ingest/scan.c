#include "scan.h"

#include "snapshot.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MARK_WITHIN_BYTES ((size_t)1024 * 1024)
#define DEPTH_MAX 16
/* A folder younger than this may have appeared between a scan and the start of a watch. */
#define FRESH_MS MS_PER_MINUTE
/* Nothing reports that a lock was released. */
#define LOCKED_RETRY_MS (2 * MS_PER_SECOND)

void watch_wishes_add(struct watch_wishes *wishes, struct str path, struct watch_wish wish)
{
    wishes->items =
        xgrow(wishes->items, &wishes->capacity, wishes->count + 1, sizeof(*wishes->items));
    wish.path = str_dup(path);
    wishes->items[wishes->count++] = wish;
}

static void keep_first_wishes(struct watch_wishes *wishes, size_t count)
{
    while (wishes->count > count)
        free(wishes->items[--wishes->count].path);
}

void watch_wishes_release(struct watch_wishes *wishes)
{
    keep_first_wishes(wishes, 0);
    free(wishes->items);
    buf_release(&wishes->later_paths);
    *wishes = (struct watch_wishes){0};
}

static void look_later(struct watch_wishes *wishes, struct str path, int64_t delay_ms)
{
    if (wishes->later_paths.len == 0 || delay_ms < wishes->later_ms)
        wishes->later_ms = delay_ms;
    buf_printf(&wishes->later_paths, "%.*s%c", STR_ARG(path), '\0');
}

/* `root` may be NULL. */
static bool is_wanted(const struct root *root, const struct agent *agent, struct str path)
{
    if (root && root->only_file && !str_is(path_base(path), root->only_file))
        return false;
    return agent_file_form(agent, path) != FILE_IGNORED;
}

struct walk {
    const struct scan *scan;
    const struct root *root; /* NULL outside the roots */
    const struct agent *agent;
    struct buf path;
    bool fresh_only; /* leaves out the folders that have not changed lately */
    size_t depth;
    struct stat above[DEPTH_MAX]; /* to notice a link that leads back up */
};

static bool is_loop(const struct walk *walk, const struct stat *folder)
{
    for (size_t i = 0; i < walk->depth; i++) {
        if (walk->above[i].st_ino == folder->st_ino && walk->above[i].st_dev == folder->st_dev)
            return true;
    }
    return walk->depth == DEPTH_MAX;
}

static int64_t walk_folder(struct walk *walk, const struct stat *info);

/* These two return when the newest thing at or below the walk's path was modified. */
static int64_t walk_entry(struct walk *walk, DIR *folder, const struct dirent *entry)
{
    bool is_transcript = is_wanted(walk->root, walk->agent, buf_str(&walk->path));
    struct stat info;
    if ((entry->d_type == DT_REG && !is_transcript) ||
        fstatat(dirfd(folder), entry->d_name, &info, 0) < 0)
        return 0;
    struct stamp stamp = stamp_of(&info);
    if (S_ISREG(info.st_mode) && is_transcript) {
        stamp = snapshot_stamp(walk->agent, walk->path.data, &info);
        files_found(walk->scan->files, walk->agent, buf_str(&walk->path), stamp);
        return stamp.modified_ns;
    }
    bool is_stale = walk->fresh_only && stamp.modified_ns / NS_PER_MS < clock_now_ms() - FRESH_MS;
    return S_ISDIR(info.st_mode) && !is_stale ? walk_folder(walk, &info) : 0;
}

static int64_t walk_folder(struct walk *walk, const struct stat *info)
{
    if (is_loop(walk, info) || (walk->root && !root_enters(walk->root, buf_str(&walk->path))))
        return 0;
    DIR *folder = opendir(walk->path.data);
    if (!folder) {
        if (errno != ENOENT && walk->scan->warning->len == 0)
            buf_printf(walk->scan->warning, "a folder is not counted: cannot list '%s': %s\n",
                       walk->path.data, strerror(errno));
        return 0;
    }
    walk->above[walk->depth++] = *info;
    int64_t newest = stamp_of(info).modified_ns;
    size_t len = walk->path.len;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        buf_printf(&walk->path, "/%s", entry->d_name);
        int64_t modified = walk_entry(walk, folder, entry);
        newest = modified > newest ? modified : newest;
        buf_set_len(&walk->path, len);
    }
    closedir(folder);
    walk->depth--;
    /* New sessions appear near the top, however long that has been quiet. */
    size_t top_depth = walk->root && walk->root->folders ? 0 : 1;
    int64_t priority = walk->depth <= top_depth ? INT64_MAX - (int64_t)walk->depth : newest;
    watch_wishes_add(walk->scan->wishes, buf_str(&walk->path),
                     (struct watch_wish){.priority = priority, .inode = stamp_of(info).inode});
    return newest;
}

static void walk_from(const struct scan *scan, const struct agent *agent, const char *path,
                      const struct stat *info, bool fresh_only)
{
    struct walk walk = {.scan = scan, .agent = agent, .fresh_only = fresh_only};
    walk.root = roots_holding(scan->roots, str_of(path));
    buf_add_cstr(&walk.path, path);
    walk_folder(&walk, info);
    buf_release(&walk.path);
}

static bool is_folder(struct str path, struct stat *info)
{
    char *name = str_dup(path);
    bool found = stat(name, info) == 0 && S_ISDIR(info->st_mode);
    free(name);
    return found;
}

static void scan_root(const struct scan *scan, const struct root *root)
{
    struct stat info;
    struct str above = str_of(root->path);
    if (is_folder(above, &info))
        walk_from(scan, root->agent, root->path, &info, false);
    do
        above = path_parent(above);
    while (above.len > 1 && !is_folder(above, &info));
    const struct watch_wish wish = {
        .leads_to_root = true,
        .priority = INT64_MAX,
        .inode = above.len > 1 ? stamp_of(&info).inode : 0,
    };
    watch_wishes_add(scan->wishes, above, wish);
}

/* Looks at a file that no walk has reached. */
static void scan_file(const struct scan *scan, const struct agent *agent, const char *path)
{
    struct stat info;
    struct file *known = files_find(scan->files, str_of(path));
    const struct root *root = roots_holding(scan->roots, str_of(path));
    bool exists = stat(path, &info) == 0;
    if (exists && S_ISREG(info.st_mode) && is_wanted(root, agent, str_of(path))) {
        if (!root)
            watch_wishes_add(scan->wishes, path_parent(str_of(path)),
                             (struct watch_wish){.priority = stamp_of(&info).modified_ns});
        files_found(scan->files, agent, str_of(path), snapshot_stamp(agent, path, &info));
    } else if (known && (exists || errno == ENOENT || errno == ENOTDIR)) {
        files_forget(scan->files, known);
    }
}

static void scan_unseen_files(const struct scan *scan)
{
    files_unshelve_unseen(scan->files);
    const struct map *known = &scan->files->by_path;
    struct file **unseen = (struct file **)xcalloc(known->count, sizeof(struct file *));
    size_t count = 0;
    struct file *file;
    for (size_t at = 0; (file = map_next(known, &at, NULL));) {
        file->is_outside_walks = !file->is_seen;
        if (!file->is_seen)
            unseen[count++] = file;
    }
    for (size_t i = 0; i < count; i++)
        scan_file(scan, unseen[i]->agent, unseen[i]->path);
    free((void *)unseen);
}

static int most_wanted_first(const void *left, const void *right)
{
    const struct watch_wish *a = left;
    const struct watch_wish *b = right;
    return (a->priority < b->priority) - (a->priority > b->priority);
}

void scan_all(const struct scan *scan)
{
    struct file *file;
    for (size_t at = 0; (file = map_next(&scan->files->by_path, &at, NULL));)
        file->is_seen = false;
    struct shelved *shelved;
    for (size_t at = 0; (shelved = shelf_next(&scan->files->shelf, &at));)
        shelved->is_seen = false;
    buf_clear(scan->warning);
    for (size_t i = 0; i < scan->roots->count; i++)
        scan_root(scan, &scan->roots->items[i]);
    scan_unseen_files(scan);

    struct watch_wishes *wishes = scan->wishes;
    wishes->is_complete = true;
    wishes->was_cut_down = wishes->count > SCAN_WATCHES_MAX;
    if (wishes->was_cut_down) {
        qsort(wishes->items, wishes->count, sizeof(*wishes->items), most_wanted_first);
        keep_first_wishes(wishes, SCAN_WATCHES_MAX);
    }
}

/* The file itself, or the database whose log it is. */
static const struct file *known_file(const struct scan *scan, struct str path)
{
    if (str_ends(path, "-wal"))
        path.len -= strlen("-wal");
    return files_find(scan->files, path);
}

void scan_locked_later(const struct scan *scan)
{
    struct str path;
    for (struct str rest = buf_str(&scan->files->locked_paths); str_split(&rest, '\0', &path);)
        look_later(scan->wishes, path, LOCKED_RETRY_MS);
    buf_clear(&scan->files->locked_paths);
}

void scan_changed(const struct scan *scan, const char *path)
{
    const struct root *root = roots_holding(scan->roots, str_of(path));
    const struct file *known = known_file(scan, str_of(path));
    int64_t rest_ms = known ? known->rests_until_ms - clock_steady_ms() : 0;
    struct stat info;
    if (rest_ms > 0) {
        look_later(scan->wishes, str_of(known->path), rest_ms);
    } else if (known) {
        scan_file(scan, known->agent, known->path);
    } else if (root && strcmp(root->path, path) != 0) {
        if (is_folder(str_of(path), &info))
            walk_from(scan, root->agent, path, &info, false);
        else
            scan_file(scan, root->agent, path);
    } else {
        for (size_t i = 0; i < scan->roots->count; i++) {
            if (path_within(str_of(scan->roots->items[i].path), str_of(path)))
                scan_root(scan, &scan->roots->items[i]);
        }
    }
}

void scan_newly_watched(const struct scan *scan, const char *path)
{
    const struct root *root = roots_holding(scan->roots, str_of(path));
    struct stat info;
    if (root && is_folder(str_of(path), &info)) {
        walk_from(scan, root->agent, path, &info, true);
        return;
    }
    for (size_t i = 0; i < scan->roots->count; i++) {
        root = &scan->roots->items[i];
        if (!path_within(str_of(root->path), str_of(path)))
            continue;
        if (is_folder(str_of(root->path), &info))
            walk_from(scan, root->agent, root->path, &info, true);
        else
            scan_root(scan, root);
    }
}

static bool bears_mark(const struct agent *agent, const char *path)
{
    struct stat info;
    if (!agent->transcript_mark || !agent->is_transcript(str_of(path)) || stat(path, &info) < 0 ||
        !S_ISREG(info.st_mode))
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct buf start = BUF_INIT;
    bool is_marked = fs_read_at(fd, 0, MARK_WITHIN_BYTES, &start) == 0 &&
                     str_contains(buf_str(&start), agent->transcript_mark);
    buf_release(&start);
    close(fd);
    return is_marked;
}

void scan_named(const struct scan *scan, const struct agent *agent, const char *path)
{
    const struct root *root = roots_holding(scan->roots, str_of(path));
    if (path[0] != '/' || strstr(path, "/../"))
        return;
    if (!root && !files_find(scan->files, str_of(path)) && !bears_mark(agent, path))
        return;
    scan_file(scan, root ? root->agent : agent, path);
    /* Its subagents' files are in a folder of the same name, which no root may hold. */
    struct str folder = str_head(str_of(path), strlen(path) - strlen(".jsonl"));
    struct stat info;
    if (!root && str_ends(str_of(path), ".jsonl") && files_find(scan->files, str_of(path)) &&
        is_folder(folder, &info)) {
        char *name = str_dup(folder);
        walk_from(scan, agent, name, &info, false);
        free(name);
    }
}
