/* Preloaded into tma1's programs on Linux, this makes their writes fail and moves their clocks.
 * All of them map the file that TMA1_TEST_SHIM names, and the test changes it while they run.
 * harness/faults.py builds it, and has the same layout. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
/* Each function is defined under the names that a program with large files calls. */
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct control {
    _Atomic int64_t steps; /* counted so far */
    _Atomic int64_t first_failing;
    _Atomic int64_t last_failing;
    _Atomic int64_t error; /* with ENOSPC, only what needs more room is a step */
    _Atomic int64_t failures;
    _Atomic int64_t wall_seconds; /* added to the clocks */
    _Atomic int64_t steady_seconds;
    _Atomic int64_t suspends_store; /* the next one, before its main function */
    char prefix[PATH_MAX];          /* of the paths that count */
};

static struct control *control;

__attribute__((constructor)) static void map_control(int argc, char **argv)
{
    const char *path = getenv("TMA1_TEST_SHIM");
    int fd = path ? (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR) : -1;
    if (fd < 0)
        return;
    void *mapped = mmap(NULL, sizeof(*control), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    control = mapped == MAP_FAILED ? NULL : mapped;
    close(fd);
    if (control && argc > 1 && strcmp(argv[1], "store") == 0 &&
        atomic_exchange(&control->suspends_store, 0))
        (void)raise(SIGSTOP);
}

/* Whether to fail a change to `name` in the directory `fd`, or with no name to `fd` itself. */
static bool fails(int fd, const char *name, bool needs_room)
{
    if (!control || control->error == 0 || (control->error == ENOSPC && !needs_room))
        return false;
    char link[64], path[PATH_MAX] = "";
    if (!name || name[0] != '/') {
        (void)snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
        if (readlink(link, path, sizeof(path) - 1) < 0)
            return false;
        name = path;
    }
    if (strncmp(name, control->prefix, strlen(control->prefix)) != 0)
        return false;
    int64_t step = ++control->steps;
    if (step < control->first_failing || step > control->last_failing)
        return false;
    control->failures++;
    errno = (int)control->error;
    return true;
}

static bool grows(int fd, off64_t end)
{
    struct stat64 info;
    return control && control->error == ENOSPC && fstat64(fd, &info) == 0 && end > info.st_size;
}

/* Defines `name` to fail when `failing` holds, and else to call the next library's. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists */
#define NEXT(type, name, parameters) \
    static type(*_Atomic next) parameters; \
    if (!next) \
    next = __extension__(type(*) parameters) dlsym(RTLD_NEXT, #name)

#define WRAP(type, name, parameters, arguments, failing) \
    type name parameters \
    { \
        NEXT(type, name, parameters); \
        return (failing) ? -1 : next arguments; \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names */
WRAP(int, fsync, (int fd), (fd), fails(fd, NULL, false))
WRAP(int, fdatasync, (int fd), (fd), fails(fd, NULL, false))
WRAP(int, ftruncate64, (int fd, off64_t size), (fd, size), fails(fd, NULL, false))
WRAP(int, mkdir, (const char *path, mode_t mode), (path, mode), fails(AT_FDCWD, path, true))
WRAP(int, mkostemp64, (char *path, int flags), (path, flags), fails(AT_FDCWD, path, false))
WRAP(int, unlink, (const char *path), (path), fails(AT_FDCWD, path, false))
WRAP(int, unlinkat, (int fd, const char *name, int flags), (fd, name, flags),
     fails(fd, name, false))
WRAP(int, rename, (const char *from, const char *to), (from, to), fails(AT_FDCWD, to, false))
WRAP(int, renameat, (int from_fd, const char *from, int fd, const char *to),
     (from_fd, from, fd, to), fails(fd, to, false))

/* An input/output error leaves half of the bytes behind. */
ssize_t write(int fd, const void *bytes, size_t len)
{
    NEXT(ssize_t, write, (int, const void *, size_t));
    if (!fails(fd, NULL, true))
        return next(fd, bytes, len);
    if (errno == EIO && next(fd, bytes, len / 2) >= 0)
        errno = EIO;
    return -1;
}

WRAP(ssize_t, pwrite64, (int fd, const void *bytes, size_t len, off64_t at), (fd, bytes, len, at),
     fails(fd, NULL, grows(fd, at + (off64_t)len)))

static int open_in(int fd, const char *name, int flags, va_list rest)
{
    NEXT(int, openat64, (int, const char *, int, ...));
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & O_CREAT);
    return writes && fails(fd, name, false) ? -1 : next(fd, name, flags, mode);
}

int open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_in(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}

int openat64(int directory, const char *name, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_in(directory, name, flags, rest);
    va_end(rest);
    return fd;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int rc = (int)syscall(SYS_clock_gettime, clock, now);
    if (rc == 0 && control && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE))
        now->tv_sec += control->wall_seconds;
    if (rc == 0 && control && (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE))
        now->tv_sec += control->steady_seconds;
    return rc;
}

time_t time(time_t *out)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_REALTIME, &now);
    if (out)
        *out = now.tv_sec;
    return now.tv_sec;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
