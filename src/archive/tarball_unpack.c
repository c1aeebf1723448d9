/* The gzip layer is undone here, because libarchive neither checks its checksum nor limits it. */
#include "layout.h"
#include "tarball.h"

#include "tma1/base/fs.h"
#include "tma1/base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#define CHUNK_BYTES 65536
#define GZIP_WINDOW_BITS (15 + 16)
#define FREE_GROWTH_BYTES ((uint64_t)64 * 1024 * 1024)
#define GROWTH_MAX 200
#define ENTRIES_MAX 500000
#define QUOTED_MAX 200

struct unpacking {
    int fd;
    const char *folder;
    struct archive *tar;
    z_stream gzip;
    bool is_at_end;
    bool has_failed;
    struct error failure;
    unsigned char packed[CHUNK_BYTES];
    unsigned char unpacked[CHUNK_BYTES];
};

static int refill(struct unpacking *unpacking, struct error *err)
{
    ssize_t count;
    while ((count = read(unpacking->fd, unpacking->packed, CHUNK_BYTES)) < 0 && errno == EINTR)
        continue;
    if (count <= 0)
        return count < 0 ? error_errno(err, "cannot read it") : error_set(err, "it is cut short");
    unpacking->gzip.next_in = unpacking->packed;
    unpacking->gzip.avail_in = (uInt)count;
    return 0;
}

static int inflate_chunk(struct unpacking *unpacking, struct error *err)
{
    z_stream *gzip = &unpacking->gzip;
    gzip->next_out = unpacking->unpacked;
    gzip->avail_out = CHUNK_BYTES;
    while (!unpacking->is_at_end && gzip->avail_out == CHUNK_BYTES) {
        if (gzip->avail_in == 0 && refill(unpacking, err) < 0)
            return -1;
        int result = inflate(gzip, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END)
            return error_set(err, "it is damaged, or no .tar.gz");
        unpacking->is_at_end = result == Z_STREAM_END;
    }
    if (gzip->total_out > FREE_GROWTH_BYTES + (uint64_t)gzip->total_in * GROWTH_MAX)
        return error_set(err, "it unpacks to more than %d times its size", GROWTH_MAX);
    return 0;
}

static la_ssize_t read_chunk(struct archive *tar, void *arg, const void **chunk)
{
    (void)tar;
    struct unpacking *unpacking = arg;
    *chunk = unpacking->unpacked;
    if (!unpacking->has_failed)
        unpacking->has_failed = inflate_chunk(unpacking, &unpacking->failure) < 0;
    return unpacking->has_failed ? -1 : (la_ssize_t)(CHUNK_BYTES - unpacking->gzip.avail_out);
}

static int fail(struct unpacking *unpacking, struct error *err)
{
    return error_set(err, "%s",
                     unpacking->has_failed ? unpacking->failure.message
                                           : "it is damaged, or no .tar.gz");
}

static bool leads_outside(struct str name)
{
    bool leads = str_starts(name, "/");
    for (struct str part; str_split(&name, '/', &part);)
        leads |= str_is(part, "..");
    return leads;
}

static const char *fault_of(struct archive_entry *header, struct str name)
{
    if (leads_outside(name))
        return "leads outside the data directory";
    if (archive_entry_hardlink(header) || archive_entry_filetype(header) == AE_IFLNK)
        return "is a link";
    if (archive_entry_filetype(header) == AE_IFDIR)
        return NULL;
    if (archive_entry_filetype(header) != AE_IFREG || archive_entry_sparse_count(header) > 0)
        return "is not a plain file";
    if (entry_max_bytes(name) == 0)
        return "has no place in an export";
    return (uint64_t)archive_entry_size(header) > entry_max_bytes(name) ? "is larger than 16 MiB"
                                                                        : NULL;
}

static int copy_data(struct unpacking *unpacking, int fd, struct error *err)
{
    const void *block;
    size_t len;
    la_int64_t offset;
    int result;
    while ((result = archive_read_data_block(unpacking->tar, &block, &len, &offset)) ==
           ARCHIVE_OK) {
        if (fs_write_all(fd, (struct str){block, len}) < 0)
            return error_errno(err, "cannot write in '%s'", unpacking->folder);
    }
    return result == ARCHIVE_EOF ? 0 : fail(unpacking, err);
}

static int write_entry(struct unpacking *unpacking, struct str name, time_t modified,
                       struct error *err)
{
    char *path = xasprintf("%s/%.*s", unpacking->folder, STR_ARG(name));
    int rc = fs_make_parent(path, err);
    int fd = rc == 0 ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (fd >= 0) {
        rc = copy_data(unpacking, fd, err);
        (void)futimens(fd, (struct timespec[]){{0, UTIME_OMIT}, {modified}});
        close(fd);
    } else if (rc == 0) {
        rc = error_errno(err, "cannot unpack '%.*s'", STR_ARG(text_cut(name, QUOTED_MAX)));
    }
    free(path);
    return rc;
}

static int take_entry(struct unpacking *unpacking, struct archive_entry *header, struct error *err)
{
    struct str name = str_of(archive_entry_pathname(header));
    if (str_starts(name, "./"))
        name = str_skip(name, 2);
    const char *fault = fault_of(header, name);
    if (fault)
        return error_set(err, "its entry '%.*s' %s", STR_ARG(text_cut(name, QUOTED_MAX)), fault);
    if (archive_entry_filetype(header) == AE_IFDIR)
        return 0;
    return write_entry(unpacking, name, archive_entry_mtime(header), err);
}

static int take_entries(struct unpacking *unpacking, struct error *err)
{
    struct archive_entry *header;
    const void *padding;
    if (archive_read_support_format_tar(unpacking->tar) != ARCHIVE_OK ||
        archive_read_open(unpacking->tar, unpacking, NULL, read_chunk, NULL) != ARCHIVE_OK)
        return fail(unpacking, err);
    for (int count = 0, result;
         (result = archive_read_next_header(unpacking->tar, &header)) != ARCHIVE_EOF; count++) {
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return fail(unpacking, err);
        if (count == ENTRIES_MAX)
            return error_set(err, "it has more than %d entries", ENTRIES_MAX);
        if (take_entry(unpacking, header, err) < 0)
            return -1;
    }
    while (read_chunk(unpacking->tar, unpacking, &padding) > 0)
        continue;
    return unpacking->has_failed ? fail(unpacking, err) : 0;
}

int tarball_unpack(int fd, const char *folder, struct error *err)
{
    struct unpacking *unpacking = xcalloc(1, sizeof(*unpacking));
    unpacking->fd = fd;
    unpacking->folder = folder;
    unpacking->tar = archive_read_new();
    if (!unpacking->tar || inflateInit2(&unpacking->gzip, GZIP_WINDOW_BITS) != Z_OK)
        abort();
    int rc = take_entries(unpacking, err);
    archive_read_free(unpacking->tar);
    inflateEnd(&unpacking->gzip);
    free(unpacking);
    return rc;
}
