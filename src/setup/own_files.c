#include "own_files.h"

#include "user_file.h"

#include "tma1/base/fs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define CREATED_FOLDER "created folder"

int make_own_folders(struct site *site, struct str folder, struct error *err)
{
    const char *path = arena_copy(&site->arena, folder).ptr;
    if (folder.len == 0 || path_exists(path))
        return 0;
    if (make_own_folders(site, path_parent(folder), err) < 0 || fs_make_dirs(path, err) < 0)
        return -1;
    receipt_put(&site->receipt, path, CREATED_FOLDER, "");
    return 0;
}

int write_receipt(struct site *site, struct error *err)
{
    struct note note;
    size_t cursor = site->receipt.count;
    if (receipt_next(&site->receipt, &cursor, &note) &&
        make_own_folders(site, str_of(site->config->data_dir), err) < 0)
        return -1;
    return receipt_save(&site->receipt, err);
}

void save_receipt(struct site *site)
{
    struct error err;
    if (!site->request->is_dry_run && write_receipt(site, &err) < 0)
        site_report(site, STEP_FAILED, site->receipt.path, err.message);
}

static int write_own_file(struct site *site, const struct user_file *old, struct str text,
                          mode_t mode, struct error *err)
{
    if (make_own_folders(site, path_parent(str_of(old->path)), err) < 0 ||
        user_file_replace(old, text, mode, err) < 0)
        return -1;
    if ((mode & S_IXUSR) && chmod(old->path, mode) < 0)
        return error_errno(err, "cannot make it executable");
    return 0;
}

enum step_kind change_own_file(struct site *site, const char *path, const char *purpose,
                               struct str text, mode_t mode)
{
    struct user_file old;
    struct error err;
    int rc = user_file_read(&old, path, &err);
    enum step_kind kind = old.exists ? STEP_UPDATED : STEP_CREATED;
    if (str_equal(buf_str(&old.text), text) && !(mode & S_IXUSR & ~old.info.st_mode))
        kind = STEP_UNCHANGED;
    else if (rc == 0 && !site->request->is_dry_run)
        rc = write_own_file(site, &old, text, mode, &err);
    user_file_release(&old);
    site_report(site, rc < 0 ? STEP_FAILED : kind, path, rc < 0 ? err.message : purpose);
    return rc < 0 ? STEP_FAILED : kind;
}

void remove_own_file(struct site *site, const char *path, const char *purpose)
{
    if (!path_exists(path))
        return;
    if (site->request->is_dry_run || unlink(path) == 0)
        site_report(site, STEP_REMOVED, path, purpose);
    else
        site_report(site, STEP_FAILED, path,
                    site_format(site, "cannot delete it: %s", strerror(errno)));
}

void remove_own_folders(struct site *site, bool is_last)
{
    if (site->request->is_dry_run)
        return;
    /* Inner folders were noted later. Those that hold the receipt can only go after it. */
    struct receipt *receipt = &site->receipt;
    const char *outermost = NULL;
    bool is_needed = false;
    struct note note;
    for (size_t cursor = receipt->count; receipt_next(receipt, &cursor, &note);) {
        bool is_folder = strcmp(note.key, CREATED_FOLDER) == 0;
        if (is_folder && path_within(str_of(receipt->path), str_of(note.file)))
            outermost = note.file;
        else if (is_folder && (rmdir(note.file) == 0 || errno == ENOENT || is_last))
            receipt_put(receipt, note.file, note.key, NULL);
        else
            is_needed = true;
    }
    if (!is_needed)
        receipt->count = 0;
    save_receipt(site);
    struct str folder = str_of(site->config->data_dir);
    while (outermost && path_within(folder, str_of(outermost)) &&
           rmdir(arena_copy(&site->arena, folder).ptr) == 0)
        folder = path_parent(folder);
}
