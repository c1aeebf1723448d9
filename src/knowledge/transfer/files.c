#include "files.h"

#include "../memory/markdown.h"
#include "../memory/sources.h"
#include "../projects.h"

#include "tma1/base/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

/* A shelf, a project, and a name. */
#define PATH_DEPTH 3

struct walk {
    const char *data_dir;
    int (*take)(void *arg, const char *path, struct error *err);
    void *arg;
};

struct file_merge {
    struct knowledge_import *import;
    struct map ids; /* of the items here */
    struct buf text;
    struct arena arena;
};

bool knowledge_is_item_path(struct str path)
{
    struct str shelf, project;
    return str_split(&path, '/', &shelf) && str_split(&path, '/', &project) &&
           (str_is(shelf, MEMORY_FOLDER) || str_is(shelf, NOTES_FOLDER)) &&
           file_name_check(project, "project", NULL) == 0 && !str_contains(path, "/") &&
           source_has_name(path);
}

static int walk_below(const struct walk *walk, const char *path, int depth, struct error *err)
{
    char *absolute = xasprintf("%s/%s", walk->data_dir, path);
    struct dirent **entries = NULL;
    struct stat info;
    int count = 0, rc = 0;
    if (depth < PATH_DEPTH)
        count = scandir(absolute, &entries, NULL, alphasort);
    else if (knowledge_is_item_path(str_of(path)) && stat(absolute, &info) == 0 &&
             S_ISREG(info.st_mode))
        rc = walk->take(walk->arg, path, err);
    if (count < 0 && errno != ENOENT && errno != ENOTDIR)
        rc = error_errno(err, "cannot read '%s'", absolute);
    for (int i = 0; i < count; i++) {
        char *below = xasprintf("%s/%s", path, entries[i]->d_name);
        if (rc == 0 && entries[i]->d_name[0] != '.')
            rc = walk_below(walk, below, depth + 1, err);
        free(below);
        free(entries[i]);
    }
    free((void *)entries);
    free(absolute);
    return rc;
}

int knowledge_each_item(const char *data_dir,
                        int (*take)(void *arg, const char *path, struct error *err), void *arg,
                        struct error *err)
{
    const struct walk walk = {data_dir, take, arg};
    return walk_below(&walk, MEMORY_FOLDER, 1, err) < 0 ? -1
                                                        : walk_below(&walk, NOTES_FOLDER, 1, err);
}

static const char *path_in(struct file_merge *merge, const char *folder, const char *path)
{
    return arena_printf(&merge->arena, "%s/%s", folder, path).ptr;
}

/* Reads it into `text`. `*id` is empty for a file that has none, or does not parse. */
static int read_item(struct file_merge *merge, const char *folder, const char *path, struct str *id,
                     struct error *err)
{
    struct item item = {0};
    struct error unparsed;
    arena_clear(&merge->arena);
    buf_clear(&merge->text);
    *id = STR_EMPTY;
    if (fs_read_file(path_in(merge, folder, path), KNOWLEDGE_FILE_MAX, &merge->text, err) < 0)
        return -1;
    if (merge->text.len <= ITEM_FILE_MAX &&
        markdown_read(&merge->arena, buf_str(&merge->text), str_starts(str_of(path), NOTES_FOLDER),
                      &item, &unparsed) == 0)
        *id = item.id;
    return 0;
}

static int note_ours(void *arg, const char *path, struct error *err)
{
    struct file_merge *merge = arg;
    struct str id;
    if (read_item(merge, merge->import->config->data_dir, path, &id, err) < 0)
        return err->code == EFBIG ? 0 : -1;
    if (id.len > 0)
        map_put(&merge->ids, id, merge);
    return 0;
}

static int put_file(struct file_merge *merge, const char *source, const char *target,
                    struct error *err)
{
    struct stat info;
    const char *folder = arena_copy(&merge->arena, path_parent(str_of(target))).ptr;
    if (fs_make_dirs(folder, err) < 0 || fs_replace_file(target, buf_str(&merge->text), err) < 0)
        return -1;
    if (stat(source, &info) == 0)
        (void)utimensat(AT_FDCWD, target, (struct timespec[]){{0, UTIME_OMIT}, {info.st_mtime}}, 0);
    return 0;
}

static int take_theirs(void *arg, const char *path, struct error *err)
{
    struct file_merge *merge = arg;
    struct knowledge_import *import = merge->import;
    struct str id;
    struct stat info;
    if (read_item(merge, import->folder, path, &id, err) < 0)
        return -1;
    struct tally *tally =
        str_starts(str_of(path), NOTES_FOLDER) ? &import->notes : &import->memories;
    const char *target = path_in(merge, import->config->data_dir, path);
    if ((id.len > 0 && map_get(&merge->ids, id)) || fs_file_holds(target, buf_str(&merge->text))) {
        tally->known++;
        return 0;
    }
    if (lstat(target, &info) == 0) {
        buf_printf(&import->collisions, "%s\n", path);
        return 0;
    }
    tally->added++;
    return import->is_dry_run ? 0
                              : put_file(merge, path_in(merge, import->folder, path), target, err);
}

int item_files_merge(struct knowledge_import *import, struct error *err)
{
    struct file_merge merge = {import};
    int rc = knowledge_each_item(import->config->data_dir, note_ours, &merge, err);
    if (rc == 0)
        rc = knowledge_each_item(import->folder, take_theirs, &merge, err);
    map_release(&merge.ids, NULL);
    buf_release(&merge.text);
    arena_release(&merge.arena);
    return rc;
}
