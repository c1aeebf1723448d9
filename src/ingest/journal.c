#include "journal.h"

#include "tma1/base/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEGMENT_BYTES_MAX ((int64_t)4 * 1024 * 1024)
#define READ_BYTES ((size_t)1024 * 1024)

bool journal_mark_before(struct journal_mark a, struct journal_mark b)
{
    return a.segment != b.segment ? a.segment < b.segment : a.offset < b.offset;
}

static char *segment_path(const char *directory, int64_t segment)
{
    return xasprintf("%s/%010lld.log", directory, (long long)segment);
}

int journal_open(struct journal *journal, const char *directory, int64_t max_bytes,
                 struct journal_mark *start, struct error *err)
{
    *journal = (struct journal){.directory = xstrdup(directory), .fd = -1, .max_bytes = max_bytes};
    if (fs_make_dirs(directory, err) < 0)
        return -1;
    DIR *folder = opendir(directory);
    if (!folder)
        return error_errno(err, "cannot list '%s'", directory);
    int64_t oldest = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct str name = str_of(entry->d_name);
        int64_t segment;
        struct stat info;
        if (name.len != sizeof("0123456789.log") - 1 || !str_ends(name, ".log") ||
            !str_to_int(str_head(name, 10), &segment) || segment <= 0 ||
            fstatat(dirfd(folder), entry->d_name, &info, 0) < 0)
            continue;
        journal->bytes += info.st_size;
        if (oldest == 0 || segment < oldest)
            oldest = segment;
        if (segment > journal->end.segment)
            journal->end.segment = segment;
    }
    closedir(folder);
    journal->end.segment++;
    *start = (struct journal_mark){oldest ? oldest : journal->end.segment, 0};
    return 0;
}

void journal_seal(struct journal *journal)
{
    if (journal->fd < 0)
        return;
    close(journal->fd);
    journal->fd = -1;
    journal->end = (struct journal_mark){journal->end.segment + 1, 0};
}

void journal_close(struct journal *journal)
{
    journal_seal(journal);
    free(journal->directory);
    journal->directory = NULL;
}

static int write_entry(struct journal *journal, struct str entry, struct error *err)
{
    if (journal->fd < 0) {
        char *path = segment_path(journal->directory, journal->end.segment);
        journal->fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        free(path);
    }
    if (journal->fd >= 0 && fs_write_all(journal->fd, entry) == 0)
        return 0;
    error_errno(err, "cannot write to '%s'", journal->directory);
    /* Nothing may follow half an entry. */
    if (journal->fd >= 0 && ftruncate(journal->fd, (off_t)journal->end.offset) < 0)
        journal_seal(journal);
    return -1;
}

int journal_append(struct journal *journal, const struct envelope *hook, struct error *err)
{
    if (journal->bytes >= journal->max_bytes) {
        journal_seal(journal);
        return error_set(err, "the queue of hooks is full (TMA1_QUEUE_LIMIT_MB)");
    }
    struct buf entry = BUF_INIT;
    envelope_add(&entry, hook);
    int rc = write_entry(journal, buf_str(&entry), err);
    if (rc == 0) {
        journal->bytes += (int64_t)entry.len;
        journal->end.offset += (int64_t)entry.len;
    }
    buf_release(&entry);
    if (journal->end.offset >= SEGMENT_BYTES_MAX || journal->end.offset >= journal->max_bytes / 4)
        journal_seal(journal);
    return rc;
}

/* Takes the whole entries in `bytes`. Returns how many bytes they were, or -1. */
static int64_t take_entries(struct journal_reading *reading, struct str bytes, struct error *err)
{
    struct str rest = bytes;
    for (bool was_broken = false; rest.len > 0;) {
        struct envelope hook;
        struct str line;
        enum envelope_status status = envelope_take(&rest, &hook);
        if (status == ENVELOPE_PARTIAL)
            break;
        if (status == ENVELOPE_NEWER)
            return error_set(err, "'%s' holds hooks in a newer format; upgrade tma1",
                             reading->directory);
        if (status == ENVELOPE_OK) {
            reading->take(&hook, reading->arg);
            reading->taken++;
        } else {
            reading->damaged += !was_broken;
            str_split(&rest, '\n', &line);
        }
        was_broken = status == ENVELOPE_BROKEN;
    }
    return (int64_t)(bytes.len - rest.len);
}

/* Returns how many bytes were taken, 0 at the end of the segment, or -1. */
static int64_t read_segment(struct journal_reading *reading, int fd, size_t available,
                            struct error *err)
{
    struct buf bytes = BUF_INIT;
    int64_t taken = 0;
    /* Reads on, for an entry that is longer than one read. */
    for (size_t wanted = READ_BYTES; taken == 0 && bytes.len < available; wanted *= 2) {
        size_t before = bytes.len;
        size_t len = wanted < available - before ? wanted : available - before;
        if (fs_read_at(fd, reading->at.offset + (int64_t)before, len, &bytes) < 0)
            taken = error_errno(err, "cannot read '%s'", reading->directory);
        else if (bytes.len == before)
            break;
        else
            taken = take_entries(reading, buf_str(&bytes), err);
    }
    buf_release(&bytes);
    return taken;
}

int journal_read(struct journal_reading *reading, struct journal_mark end, struct error *err)
{
    struct journal_mark *at = &reading->at;
    int64_t taken = 0;
    while (taken == 0 && journal_mark_before(*at, end)) {
        char *path = segment_path(reading->directory, at->segment);
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0 && errno != ENOENT)
            taken = error_errno(err, "cannot read '%s'", path);
        free(path);
        bool is_last = at->segment == end.segment;
        if (fd >= 0) {
            taken = read_segment(reading, fd,
                                 is_last ? (size_t)(end.offset - at->offset) : SIZE_MAX, err);
            close(fd);
        }
        /* Half an entry at the end of a segment was never acknowledged. */
        if (taken == 0)
            *at = is_last ? end : (struct journal_mark){at->segment + 1, 0};
    }
    if (taken > 0)
        at->offset += taken;
    return taken < 0 ? -1 : 0;
}

int64_t journal_delete(const char *directory, int64_t first, int64_t last)
{
    int64_t freed = 0;
    for (int64_t segment = first; segment < last; segment++) {
        char *path = segment_path(directory, segment);
        struct stat info;
        if (stat(path, &info) == 0 && unlink(path) == 0)
            freed += info.st_size;
        free(path);
    }
    return freed;
}
