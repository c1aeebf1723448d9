#include "tail.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/hash.h"
#include "tma1/base/json.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#define READ_BYTES ((size_t)256 * 1024)
#define SAMPLE_BYTES 1024
#define ENDING_BYTES ((size_t)32 * 1024)

struct tail {
    char *path;
    int fd;
    struct tail_mark mark;
    int64_t file_offset; /* of the next read */
    struct buf data;
    size_t taken;    /* of `data`; mark.offset is here */
    size_t searched; /* how much after that is known to hold no line break */

    ZSTD_DStream *zstd;
    struct buf compressed;
    size_t compressed_taken;
    int64_t to_discard; /* inflated bytes before the mark */
};

static int64_t sample_at(const struct tail *tail, int64_t offset)
{
    size_t len = offset < SAMPLE_BYTES ? (size_t)offset : SAMPLE_BYTES;
    struct buf bytes = BUF_INIT;
    /* A failed read gives another hash, which is the safe answer. */
    (void)fs_read_at(tail->fd, 0, len, &bytes);
    (void)fs_read_at(tail->fd, offset - (int64_t)len, len, &bytes);
    int64_t sample = (int64_t)hash_bytes(buf_str(&bytes));
    buf_release(&bytes);
    return sample;
}

static bool continues(const struct tail *tail, const struct tail_mark *mark, struct stamp now)
{
    if (stamp_equal(mark->stamp, now))
        return true;
    /* A file that changed without growing was rewritten, perhaps where no sample looks. */
    return !tail->zstd && mark->stamp.inode == now.inode && now.size > mark->stamp.size &&
           now.size >= mark->offset && sample_at(tail, mark->offset) == mark->sample;
}

struct tail *tail_open(const char *path, struct tail_mark *mark, struct error *err)
{
    struct stat info;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &info) < 0 || !S_ISREG(info.st_mode)) {
        if (fd >= 0) {
            close(fd);
            errno = ENOENT;
        }
        error_errno(err, "cannot read '%s'", path);
        return NULL;
    }
    struct tail *tail = xcalloc(1, sizeof(*tail));
    tail->path = xstrdup(path);
    tail->fd = fd;
    if (str_ends(str_of(path), ".zst") && !(tail->zstd = ZSTD_createDStream()))
        abort();
    if (!continues(tail, mark, stamp_of(&info)))
        *mark = (struct tail_mark){0};
    tail->mark = *mark;
    tail->mark.stamp = stamp_of(&info);
    if (tail->zstd)
        tail->to_discard = mark->offset;
    else
        tail->file_offset = mark->offset;
    return tail;
}

void tail_close(struct tail *tail)
{
    if (!tail)
        return;
    close(tail->fd);
    ZSTD_freeDStream(tail->zstd);
    buf_release(&tail->compressed);
    buf_release(&tail->data);
    free(tail->path);
    free(tail);
}

/* These three add bytes, and return 1, or 0 at the end of the file, or -1. */
static int read_file(struct tail *tail, struct buf *out, struct error *err)
{
    size_t before = out->len;
    if (fs_read_at(tail->fd, tail->file_offset, READ_BYTES, out) < 0)
        return error_errno(err, "cannot read '%s'", tail->path);
    tail->file_offset += (int64_t)(out->len - before);
    return out->len > before;
}

static int inflate_some(struct tail *tail, struct error *err)
{
    for (;;) {
        ZSTD_inBuffer in = {tail->compressed.data, tail->compressed.len, tail->compressed_taken};
        ZSTD_outBuffer out = {buf_reserve(&tail->data, READ_BYTES), READ_BYTES, 0};
        size_t result = ZSTD_decompressStream(tail->zstd, &out, &in);
        if (ZSTD_isError(result))
            return error_set(err, "cannot read '%s': %s", tail->path, ZSTD_getErrorName(result));
        tail->compressed_taken = in.pos;
        buf_set_len(&tail->data, tail->data.len + out.pos);
        if (out.pos > 0)
            return 1;
        if (in.pos < in.size)
            continue;
        buf_clear(&tail->compressed);
        tail->compressed_taken = 0;
        int more = read_file(tail, &tail->compressed, err);
        if (more <= 0)
            return more;
    }
}

static int fill(struct tail *tail, struct error *err)
{
    buf_consume(&tail->data, tail->taken);
    tail->taken = 0;
    if (!tail->zstd)
        return read_file(tail, &tail->data, err);
    int more = inflate_some(tail, err);
    tail->taken = str_head(buf_str(&tail->data), (size_t)tail->to_discard).len;
    tail->to_discard -= (int64_t)tail->taken;
    return more;
}

static void take(struct tail *tail, size_t len)
{
    tail->taken += len;
    tail->mark.offset += (int64_t)len;
    tail->searched = 0;
}

enum tail_result tail_next(struct tail *tail, struct str *line, int64_t *offset, struct error *err)
{
    for (bool at_end = false;;) {
        struct str rest = str_skip(buf_str(&tail->data), tail->taken);
        const char *end = memchr(rest.ptr + tail->searched, '\n', rest.len - tail->searched);
        *line = end ? str_head(rest, (size_t)(end - rest.ptr)) : rest;
        *offset = tail->mark.offset;
        bool was_skipping = tail->mark.in_long_line;
        if (was_skipping || line->len > TAIL_LINE_MAX) {
            take(tail, line->len + (end != NULL));
            tail->mark.in_long_line = end == NULL;
            if (!was_skipping)
                return TAIL_TOO_LONG;
            if (end)
                continue;
        } else if (end || (at_end && json_is_whole_object(*line))) {
            /* A last line need not end with a line break, as long as it is all there. */
            take(tail, line->len + (end != NULL));
            return TAIL_LINE;
        } else {
            tail->searched = rest.len;
        }
        if (at_end)
            return TAIL_END;
        int more = fill(tail, err);
        if (more < 0)
            return TAIL_ERROR;
        at_end = more == 0;
    }
}

struct tail_mark tail_mark(struct tail *tail)
{
    if (!tail->zstd)
        tail->mark.sample = sample_at(tail, tail->mark.offset);
    return tail->mark;
}

int64_t tail_size(const struct tail *tail)
{
    return tail->mark.stamp.size;
}

static int64_t birth_ms(const struct tail *tail)
{
#if defined(__APPLE__)
    struct stat info;
    if (fstat(tail->fd, &info) == 0 && info.st_birthtimespec.tv_sec > 0)
        return info.st_birthtimespec.tv_sec * MS_PER_SECOND +
               info.st_birthtimespec.tv_nsec / NS_PER_MS;
#elif defined(STATX_BTIME)
    struct statx info;
    if (statx(tail->fd, "", AT_EMPTY_PATH, STATX_BTIME, &info) == 0 &&
        (info.stx_mask & STATX_BTIME) && info.stx_btime.tv_sec > 0)
        return info.stx_btime.tv_sec * MS_PER_SECOND + info.stx_btime.tv_nsec / NS_PER_MS;
#endif
    (void)tail;
    return clock_now_ms();
}

/* 0 when the end of the file shows none. */
static int64_t last_stamp_ms(const struct tail *tail)
{
    int64_t size = tail->mark.stamp.size;
    struct buf ending = BUF_INIT;
    int64_t start = size > (int64_t)ENDING_BYTES ? size - (int64_t)ENDING_BYTES : 0;
    (void)fs_read_at(tail->fd, start, (size_t)(size - start), &ending);
    int64_t latest = 0;
    struct str rest = buf_str(&ending);
    while (str_after(rest, "\"timestamp\":", &rest)) {
        struct str value = str_skip(str_trim(str_head(rest, CLOCK_TEXT_SIZE)), 1);
        struct str text;
        int64_t ms;
        if (str_split(&value, '"', &text) && clock_parse(text, &ms) && ms > latest)
            latest = ms;
    }
    buf_release(&ending);
    return latest;
}

int64_t tail_created_ms(struct tail *tail)
{
    int64_t born = birth_ms(tail);
    int64_t written = tail->zstd ? 0 : last_stamp_ms(tail);
    if (written == 0)
        written = tail->mark.stamp.modified_ns / NS_PER_MS;
    return written > 0 && written < born ? written : born;
}
