/* Blocking file helpers. What they create is private: directories 0700, files 0600. */
#ifndef TMA1_BASE_FS_H
#define TMA1_BASE_FS_H

#include "tma1/base/buf.h"
#include "tma1/base/error.h"

#include <sys/stat.h>

/* macOS has other names than POSIX for a file's times. */
#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

/* Creates a directory and any missing parents. */
int fs_make_dirs(const char *path, struct error *err);
/* The same for the directory that is to hold `path`. */
int fs_make_parent(const char *path, struct error *err);
/* Appends a regular file to `out`. The code is ENOENT when missing, EFBIG past `max_bytes`. */
int fs_read_file(const char *path, size_t max_bytes, struct buf *out, struct error *err);
/* True when the file can be read, and holds just `text`. */
bool fs_file_holds(const char *path, struct str text);
/* Follows links. */
bool fs_is_folder(const char *path);
/* Replaces a file whole or not at all, and syncs it. */
int fs_replace_file(const char *path, struct str content, struct error *err);
/* Removes a file, or a folder and all below it, following no link. Returns -1 with errno set when
 * it cannot. */
int fs_remove_tree(const char *path);
/* Writes all of `bytes`. Returns -1 with errno set when it cannot. */
int fs_write_all(int fd, struct str bytes);
/* Appends up to `len` bytes from `offset` to `out`; fewer only at the end of the file.
 * Returns -1 with errno set on failure. */
int fs_read_at(int fd, int64_t offset, size_t len, struct buf *out);

/* What stat says of a file. While it stays the same, the file has not changed. */
struct stamp {
    int64_t inode;
    int64_t size;
    int64_t modified_ns;
};

struct stamp stamp_of(const struct stat *info);
bool stamp_equal(struct stamp a, struct stamp b);

/* What follows the last slash, and what precedes it ("/" for a top-level name). */
struct str path_base(struct str path);
struct str path_parent(struct str path);
/* "/" stays as it is. */
struct str path_without_final_slash(struct str path);
/* True when `path` is `directory` or lies beneath it. */
bool path_within(struct str path, struct str directory);

#endif
