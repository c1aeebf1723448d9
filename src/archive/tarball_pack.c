#include "layout.h"
#include "tarball.h"

#include "tma1/base/fs.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define CHUNK_BYTES ((size_t)256 * 1024)

static int fail(struct archive *tar, struct error *err)
{
    int code = archive_errno(tar);
    return error_set(err, "cannot write the archive: %s",
                     code > 0 ? strerror(code) : archive_error_string(tar));
}

static int add_header(struct archive *tar, const char *name, const struct stat *info,
                      struct error *err)
{
    struct archive_entry *header = archive_entry_new();
    archive_entry_set_pathname(header, name);
    archive_entry_set_filetype(header, AE_IFREG);
    archive_entry_set_perm(header, 0600);
    archive_entry_set_size(header, info->st_size);
    archive_entry_set_mtime(header, info->st_mtime, 0);
    int result = archive_write_header(tar, header);
    archive_entry_free(header);
    return result < ARCHIVE_WARN ? fail(tar, err) : 0;
}

static int add_file(struct archive *tar, const struct tarball_entry *entry, int fd,
                    struct error *err)
{
    struct stat info;
    if (fstat(fd, &info) < 0)
        return error_errno(err, "cannot read '%s'", entry->source);
    if ((uint64_t)info.st_size > entry_max_bytes(str_of(entry->name)))
        return error_set(err, "'%s' is larger than 16 MiB", entry->source);
    struct buf chunk = BUF_INIT;
    int rc = add_header(tar, entry->name, &info, err);
    for (int64_t at = 0; rc == 0 && at < info.st_size; at += (int64_t)chunk.len) {
        buf_clear(&chunk);
        if (fs_read_at(fd, at, CHUNK_BYTES, &chunk) < 0)
            rc = error_errno(err, "cannot read '%s'", entry->source);
        else if (chunk.len == 0)
            rc = error_set(err, "'%s' changed while it was read; try again", entry->source);
        else if (archive_write_data(tar, chunk.data, chunk.len) < 0)
            rc = fail(tar, err);
    }
    buf_release(&chunk);
    return rc;
}

static int add_entries(struct archive *tar, const struct tarball_entry entries[], size_t count,
                       struct error *err)
{
    for (const struct tarball_entry *entry = entries; entry < entries + count; entry++) {
        int fd = open(entry->source, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0 && errno == ENOENT)
            continue;
        if (fd < 0)
            return error_errno(err, "cannot read '%s'", entry->source);
        int rc = add_file(tar, entry, fd, err);
        close(fd);
        if (rc < 0)
            return -1;
    }
    return archive_write_close(tar) == ARCHIVE_OK ? 0 : fail(tar, err);
}

/* GNU's format keeps a name's bytes, whatever the locale. */
int tarball_pack(int fd, const struct tarball_entry entries[], size_t count, struct error *err)
{
    struct archive *tar = archive_write_new();
    bool is_open = archive_write_set_format_gnutar(tar) == ARCHIVE_OK &&
                   archive_write_add_filter_gzip(tar) == ARCHIVE_OK &&
                   archive_write_set_bytes_in_last_block(tar, 1) == ARCHIVE_OK &&
                   archive_write_open_fd(tar, fd) == ARCHIVE_OK;
    int rc = is_open ? add_entries(tar, entries, count, err) : fail(tar, err);
    /* Else its end would be written, and what there is would pass for whole. */
    if (rc < 0)
        archive_write_fail(tar);
    archive_write_free(tar);
    return rc;
}
