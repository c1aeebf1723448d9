#include "program.h"

#include "tma1/base/buf.h"
#include "tma1/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROBE_MS 10000
#define PROBE_MAX_BYTES 4096
#define PART_MAX_DIGITS 6
#define PART_SCALE 1000000

#ifdef __APPLE__
extern char **environ;
#endif

static bool is_program(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

const char *program_find(struct arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    struct str rest = str_of(getenv("PATH")), folder;
    while (str_split(&rest, ':', &folder)) {
        const char *path = arena_printf(arena, "%.*s/%s", STR_ARG(folder), name).ptr;
        if (str_starts(folder, "/") && is_program(path))
            return path;
    }
    return NULL;
}

static int64_t version_at(const char *at)
{
    int64_t number = 0;
    for (int parts = 0; parts < 3; parts++) {
        size_t digits = strspn(at, "0123456789");
        int64_t part;
        if (digits > PART_MAX_DIGITS || !str_to_int((struct str){at, digits}, &part) ||
            (parts < 2 && at[digits] != '.'))
            return 0;
        number = number * PART_SCALE + part;
        at += digits + 1;
    }
    return number;
}

int64_t version_number(const char *text)
{
    int64_t number = 0;
    for (; *text && number == 0; text++)
        number = version_at(text);
    return number;
}

static bool spawn_probe(const char *path, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    char *const arguments[] = {(char *)path, "--version", NULL};
    int rc = posix_spawn(pid, path, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return rc == 0;
}

static void read_answer(int fd, struct buf *out)
{
    int64_t deadline = clock_steady_ms() + PROBE_MS;
    while (out->len < PROBE_MAX_BYTES) {
        struct pollfd waiting = {fd, POLLIN};
        int64_t left = deadline - clock_steady_ms();
        if (left <= 0 || poll(&waiting, 1, (int)left) <= 0)
            return;
        ssize_t got = read(fd, buf_reserve(out, PROBE_MAX_BYTES), PROBE_MAX_BYTES);
        buf_set_len(out, out->len + (got > 0 ? (size_t)got : 0));
        if (got <= 0)
            return;
    }
}

int64_t program_version(const char *path)
{
    int ends[2];
    if (pipe(ends) < 0)
        return 0;
    pid_t pid;
    bool has_started = spawn_probe(path, ends[1], &pid);
    close(ends[1]);
    struct buf answer = BUF_INIT;
    if (has_started) {
        read_answer(ends[0], &answer);
        kill(pid, SIGKILL);
        while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    close(ends[0]);
    int64_t version = version_number(buf_cstr(&answer));
    buf_release(&answer);
    return version;
}
