/* The spool is bounded without being listed for each event, and without a lock.
 *
 * The length of the file `tally` is the space in use: before an event is written, one byte is
 * appended for every 8 KiB of it begun. The daemon only removes events, so the tally errs on the
 * high side. The directory is counted afresh when the tally says "full" and the directory has
 * changed since the tally did. A spool that stays full thus costs each hook two stat calls. */
#include "tma1/base/spooling.h"

#include "tma1/base/fs.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TALLY_FILE "tally"
#define TEMPORARY_SUFFIX ".tmp"
#define UNIT_BYTES 8192
/* At most this many files, and 512 MiB plus the events that are being written. */
#define UNITS_MAX 65536
/* After this long a temporary file has no writer, and a count is not trusted: clocks jump. */
#define STALE_SECONDS 600

static int open_spool(const char *data_dir)
{
    char *path = xasprintf("%s/" SPOOL_DIRECTORY, data_dir);
    int fd = fs_make_dirs(path, NULL) < 0 ? -1 : open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(path);
    return fd;
}

static int open_for_appending(int spool, const char *name)
{
    return openat(spool, name, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC,
                  0600);
}

static off_t units_of(off_t bytes)
{
    return bytes / UNIT_BYTES + 1;
}

static bool is_stale(const struct stat *info)
{
    time_t age = time(NULL) - info->st_mtime;
    return age > STALE_SECONDS || age < -1;
}

/* Also removes what killed hooks left half written. */
static off_t count_units(int spool)
{
    int fd = openat(spool, ".", O_RDONLY | O_DIRECTORY);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory) {
        if (fd >= 0)
            close(fd);
        return UNITS_MAX;
    }
    off_t units = 0;
    const struct dirent *entry;
    while (units < UNITS_MAX && (entry = readdir(directory))) {
        bool is_temporary = str_ends(str_of(entry->d_name), TEMPORARY_SUFFIX);
        struct stat info;
        if ((!is_temporary && !str_ends(str_of(entry->d_name), SPOOL_SUFFIX)) ||
            fstatat(spool, entry->d_name, &info, 0) < 0)
            continue;
        if (!is_temporary || !is_stale(&info) || unlinkat(spool, entry->d_name, 0) < 0)
            units += units_of(info.st_size);
    }
    closedir(directory);
    return units;
}

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

static bool has_room(int spool, int tally)
{
    struct stat counted, directory;
    if (fstat(tally, &counted) < 0 || fstat(spool, &directory) < 0)
        return false;
    if (counted.st_size > 0 && counted.st_size < UNITS_MAX)
        return true;
    if (counted.st_size > 0 && is_before(directory.st_mtim, counted.st_mtim) && !is_stale(&counted))
        return false;
    off_t units = count_units(spool);
    return ftruncate(tally, units) == 0 && futimens(tally, NULL) == 0 && units < UNITS_MAX;
}

static bool reserve(int spool, size_t bytes)
{
    int tally = open_for_appending(spool, TALLY_FILE);
    if (tally < 0)
        return false;
    size_t units = (size_t)units_of((off_t)bytes);
    char *marks = xcalloc(units, 1);
    bool reserved = has_room(spool, tally) && fs_write_all(tally, (struct str){marks, units}) == 0;
    free(marks);
    close(tally);
    return reserved;
}

static bool write_event(int spool, const struct envelope *event, struct str bytes)
{
    char *temporary = xasprintf("%.*s" TEMPORARY_SUFFIX, STR_ARG(event->id));
    char *name = xasprintf("%013" PRId64 "-%.*s" SPOOL_SUFFIX, event->time_ms, STR_ARG(event->id));
    bool kept = false;
    int fd = openat(spool, temporary, O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (fd >= 0) {
        bool written = fs_write_all(fd, bytes) == 0;
        kept = close(fd) == 0 && written && renameat(spool, temporary, spool, name) == 0;
        if (!kept)
            unlinkat(spool, temporary, 0);
    }
    free(name);
    free(temporary);
    return kept;
}

bool spool_keep(const char *data_dir, const struct envelope *event)
{
    int spool = open_spool(data_dir);
    if (spool < 0)
        return false;
    struct buf bytes = BUF_INIT;
    envelope_add(&bytes, event);
    bool kept = reserve(spool, bytes.len) && write_event(spool, event, buf_str(&bytes));
    buf_release(&bytes);
    close(spool);
    return kept;
}

/* With a hole, which needs no room on a full disk. */
static bool lengthen(int fd, int64_t count)
{
    struct stat info;
    (void)flock(fd, LOCK_EX);
    return fstat(fd, &info) == 0 && ftruncate(fd, info.st_size + (off_t)count) == 0;
}

bool spool_count_dropped(const char *data_dir, int64_t count)
{
    int spool = open_spool(data_dir);
    if (spool < 0)
        return false;
    int fd = open_for_appending(spool, SPOOL_DROPPED_FILE);
    bool counted = fd >= 0 && lengthen(fd, count);
    if (fd >= 0)
        close(fd);
    close(spool);
    return counted;
}
