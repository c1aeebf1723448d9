/* The new text goes to a sibling, which is then exchanged with the file in one step. That leaves
 * what was really there to be compared with what we read, so a write that came in between is put
 * back rather than lost. Where a new inode could not stand for the old one, the text is written in
 * place, with the sibling as a spare copy meanwhile. */
#include "user_file.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __APPLE__
#include <copyfile.h>
#else
#include <sys/xattr.h>
#endif

#define MAX_LINKS 40
#define ATTRIBUTE_MAX_BYTES 65536

/* Unlike realpath, this also follows a link to a file that is not there yet. */
static char *follow_links(const char *start)
{
    char *path = xstrdup(start);
    for (int i = 0; i < MAX_LINKS; i++) {
        char target[PATH_MAX];
        ssize_t len = readlink(path, target, sizeof(target) - 1);
        if (len <= 0)
            break;
        target[len] = '\0';
        char *next = target[0] == '/'
                         ? xstrdup(target)
                         : xasprintf("%.*s/%s", STR_ARG(path_parent(str_of(path))), target);
        free(path);
        path = next;
    }
    return path;
}

int user_file_read(struct user_file *file, const char *path, struct error *err)
{
    *file = (struct user_file){.path = follow_links(path)};
    if (stat(file->path, &file->info) < 0)
        return errno == ENOENT ? 0 : error_errno(err, "cannot read it");
    file->exists = true;
    return fs_read_file(file->path, USER_FILE_MAX_BYTES, &file->text, err);
}

void user_file_release(struct user_file *file)
{
    free(file->path);
    buf_release(&file->text);
}

bool file_mentions(const char *path, const char *text)
{
    struct buf found = BUF_INIT;
    (void)fs_read_file(path, USER_FILE_MAX_BYTES, &found, NULL);
    bool is_there = str_contains(buf_str(&found), text);
    buf_release(&found);
    return is_there;
}

int64_t user_file_age_ms(const struct user_file *file)
{
    struct timespec modified = file->info.st_mtim;
    return clock_now_ms() - (modified.tv_sec * MS_PER_SECOND + modified.tv_nsec / NS_PER_MS);
}

/* Equal text is not enough: a file that is rewritten in place is empty again and again. */
static bool is_found_at(const struct user_file *file, const char *path)
{
    struct stat now;
    return fs_file_holds(path, buf_str(&file->text)) && stat(path, &now) == 0 &&
           now.st_ino == file->info.st_ino && (size_t)now.st_size == file->text.len &&
           now.st_mtim.tv_sec == file->info.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == file->info.st_mtim.tv_nsec;
}

bool user_file_is_current(const struct user_file *file)
{
    struct stat now;
    return file->exists ? is_found_at(file, file->path) : stat(file->path, &now) < 0;
}

static int changed(struct error *err)
{
    return error_set_code(err, EAGAIN, "another program keeps changing it; try again");
}

#ifdef __APPLE__
static int exchange(const char *a, const char *b)
{
    return renamex_np(a, b, RENAME_SWAP);
}

static bool copy_attributes(const char *from, const char *to)
{
    return copyfile(from, to, NULL, COPYFILE_ACL | COPYFILE_XATTR) == 0;
}
#else
static int exchange(const char *a, const char *b)
{
    return renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE);
}

/* Access control lists are among them. */
static bool copy_attributes(const char *from, const char *to)
{
    (void)removexattr(to, "system.posix_acl_access"); /* as inherited from the folder */
    char *names = xmalloc(ATTRIBUTE_MAX_BYTES), *value = xmalloc(ATTRIBUTE_MAX_BYTES);
    ssize_t total = listxattr(from, names, ATTRIBUTE_MAX_BYTES);
    bool copied = total >= 0 || errno == ENOTSUP;
    for (ssize_t at = 0; copied && at < total; at += (ssize_t)strlen(names + at) + 1) {
        ssize_t len = getxattr(from, names + at, value, ATTRIBUTE_MAX_BYTES);
        copied = len >= 0 && setxattr(to, names + at, value, (size_t)len, 0) == 0;
    }
    free(names);
    free(value);
    return copied;
}
#endif

/* Sets `*is_twin` when the sibling can stand for the file in all but its text. */
static int write_sibling(const struct user_file *file, const char *sibling, struct str text,
                         mode_t mode, bool *is_twin)
{
    (void)unlink(sibling);
    int fd = open(sibling, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->exists ? 0600 : mode);
    if (fd < 0)
        return -1;
    const struct stat *info = &file->info;
    *is_twin = file->exists && info->st_nlink == 1 && fchown(fd, info->st_uid, info->st_gid) == 0 &&
               copy_attributes(file->path, sibling) && fchmod(fd, info->st_mode & 07777) == 0;
    int rc = fs_write_all(fd, text) < 0 || fsync(fd) < 0 ? -1 : 0;
    int code = errno;
    close(fd);
    errno = code;
    return rc;
}

static int write_at(int fd, size_t offset, struct str bytes)
{
    return lseek(fd, (off_t)offset, SEEK_SET) < 0 ? -1 : fs_write_all(fd, bytes);
}

/* The file grows first, so that a full disk is met before anything is overwritten. */
static int write_in_place(const struct user_file *file, struct str text, struct error *err)
{
    int fd = open(file->path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot write it");
    size_t old_len = file->text.len;
    int rc = 0;
    if (!user_file_is_current(file)) {
        rc = changed(err);
    } else if (write_at(fd, old_len, str_skip(text, old_len)) < 0 ||
               write_at(fd, 0, str_head(text, old_len)) < 0 || ftruncate(fd, (off_t)text.len) < 0 ||
               fsync(fd) < 0) {
        rc = error_errno(err, "cannot write it");
        if (write_at(fd, 0, buf_str(&file->text)) < 0 || ftruncate(fd, (off_t)old_len) < 0)
            error_wrap(err, "it may be damaged");
    }
    close(fd);
    return rc;
}

static int create(const struct user_file *file, const char *sibling, struct error *err)
{
    if (link(sibling, file->path) == 0)
        return 0;
    if (!user_file_is_current(file))
        return changed(err);
    return rename(sibling, file->path) < 0 ? error_errno(err, "cannot create it") : 0;
}

static int swap_in(const struct user_file *file, const char *sibling, struct str text,
                   struct error *err)
{
    if (!user_file_is_current(file))
        return changed(err);
    if (exchange(sibling, file->path) < 0) {
        if (errno == ENOENT)
            return changed(err);
        /* Not every file system can exchange, and a mount point cannot even be renamed over. */
        return rename(sibling, file->path) == 0 ? 0 : write_in_place(file, text, err);
    }
    if (is_found_at(file, sibling))
        return 0;
    /* If the way back does not yield our text, a still newer one had replaced it, which stands. */
    if (exchange(sibling, file->path) == 0 && !fs_file_holds(sibling, text))
        (void)exchange(sibling, file->path);
    return changed(err);
}

int user_file_replace(const struct user_file *file, struct str text, mode_t mode, struct error *err)
{
    char *sibling = xasprintf("%s.tma1-%ld", file->path, (long)getpid());
    bool is_twin = false;
    int rc = write_sibling(file, sibling, text, mode, &is_twin);
    bool is_folder_closed = rc < 0 && (errno == EACCES || errno == EROFS);
    if (file->exists && (is_folder_closed || (rc == 0 && !is_twin)))
        rc = write_in_place(file, text, err);
    else if (rc < 0)
        error_errno(err, "cannot write it");
    else if (file->exists)
        rc = swap_in(file, sibling, text, err);
    else
        rc = create(file, sibling, err);
    (void)unlink(sibling);
    free(sibling);
    return rc;
}

int user_file_delete(const struct user_file *file, struct error *err)
{
    if (!user_file_is_current(file))
        return changed(err);
    return unlink(file->path) < 0 ? error_errno(err, "cannot delete it") : 0;
}
