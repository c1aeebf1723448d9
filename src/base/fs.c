#include "tma1/base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int fs_make_dirs(const char *path, struct error *err)
{
    struct stat info;
    if (stat(path, &info) == 0) {
        if (!S_ISDIR(info.st_mode))
            return error_set_code(err, ENOTDIR, "'%s' is not a directory", path);
        return 0;
    }
    struct str parent = path_parent(str_of(path));
    if (parent.len > 0 && !str_is(parent, path)) {
        char *parent_path = str_dup(parent);
        int rc = fs_make_dirs(parent_path, err);
        free(parent_path);
        if (rc < 0)
            return rc;
    }
    if (mkdir(path, 0700) == 0)
        return 0;
    if (errno != EEXIST)
        return error_errno(err, "cannot create '%s'", path);
    /* Another process was first, or a link that leads nowhere is in the way. */
    if (stat(path, &info) < 0 || !S_ISDIR(info.st_mode))
        return error_set_code(err, ENOTDIR, "'%s' is not a directory", path);
    return 0;
}

int fs_make_parent(const char *path, struct error *err)
{
    char *parent = str_dup(path_parent(str_of(path)));
    int rc = fs_make_dirs(parent, err);
    free(parent);
    return rc;
}

static int read_open_file(int fd, const char *path, size_t max_bytes, struct buf *out,
                          struct error *err)
{
    struct stat info;
    if (fstat(fd, &info) < 0)
        return error_errno(err, "cannot read '%s'", path);
    if (!S_ISREG(info.st_mode))
        return error_set_code(err, EINVAL, "cannot read '%s': not a regular file", path);
    if ((uint64_t)info.st_size > max_bytes)
        return error_set_code(err, EFBIG, "cannot read '%s': larger than %zu bytes", path,
                              max_bytes);
    if (fs_read_at(fd, 0, (size_t)info.st_size, out) < 0)
        return error_errno(err, "cannot read '%s'", path);
    return 0;
}

int fs_read_file(const char *path, size_t max_bytes, struct buf *out, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return error_errno(err, "cannot read '%s'", path);
    int rc = read_open_file(fd, path, max_bytes, out, err);
    close(fd);
    return rc;
}

bool fs_file_holds(const char *path, struct str text)
{
    struct buf found = BUF_INIT;
    bool is_same =
        fs_read_file(path, text.len, &found, NULL) == 0 && str_equal(buf_str(&found), text);
    buf_release(&found);
    return is_same;
}

bool fs_is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

int fs_replace_file(const char *path, struct str content, struct error *err)
{
    char *sibling = xasprintf("%s.tmp.XXXXXX", path);
    int rc = 0;
    int fd = mkostemp(sibling, O_CLOEXEC);
    if (fd < 0 || fs_write_all(fd, content) < 0 || fsync(fd) < 0 || rename(sibling, path) < 0)
        rc = error_errno(err, "cannot write '%s'", path);
    if (fd >= 0) {
        close(fd);
        if (rc < 0)
            unlink(sibling);
    }
    free(sibling);
    return rc;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info;
    (void)kind;
    (void)walk;
    return remove(path);
}

int fs_remove_tree(const char *path)
{
    enum {
        OPEN_FOLDERS = 16
    };
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

int fs_write_all(int fd, struct str bytes)
{
    while (bytes.len > 0) {
        ssize_t written = write(fd, bytes.ptr, bytes.len);
        if (written < 0 && errno != EINTR)
            return -1;
        if (written > 0)
            bytes = str_skip(bytes, (size_t)written);
    }
    return 0;
}

int fs_read_at(int fd, int64_t offset, size_t len, struct buf *out)
{
    while (len > 0) {
        ssize_t got = pread(fd, buf_reserve(out, len), len, (off_t)offset);
        if (got == 0)
            break;
        if (got < 0) {
            if (errno == EINTR)
                continue;
            return -1;
        }
        buf_set_len(out, out->len + (size_t)got);
        offset += got;
        len -= (size_t)got;
    }
    return 0;
}

struct stamp stamp_of(const struct stat *info)
{
    uint64_t modified_ns =
        (uint64_t)info->st_mtim.tv_sec * 1000000000U + (uint64_t)info->st_mtim.tv_nsec;
    return (struct stamp){(int64_t)info->st_ino, (int64_t)info->st_size, (int64_t)modified_ns};
}

bool stamp_equal(struct stamp a, struct stamp b)
{
    return a.inode == b.inode && a.size == b.size && a.modified_ns == b.modified_ns;
}

struct str path_base(struct str path)
{
    size_t start = path.len;
    while (start > 0 && path.ptr[start - 1] != '/')
        start--;
    return str_skip(path, start);
}

struct str path_parent(struct str path)
{
    size_t with_slash = path.len - path_base(path).len;
    return str_head(path, with_slash > 1 ? with_slash - 1 : with_slash);
}

struct str path_without_final_slash(struct str path)
{
    while (path.len > 1 && str_ends(path, "/"))
        path.len--;
    return path;
}

bool path_within(struct str path, struct str directory)
{
    if (directory.len == 0 || !str_equal(str_head(path, directory.len), directory))
        return false;
    return path.len == directory.len || path.ptr[directory.len] == '/' || str_ends(directory, "/");
}
