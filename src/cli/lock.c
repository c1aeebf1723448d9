#include "lock.h"

#include "tma1/base/fs.h"
#include "tma1/cli/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#define LOCK_FILE "daemon.lock"
/* The file is one line, "<version> <pid> <url>", or empty while its holder is no daemon yet. */
#define LOCK_VERSION "1"
#define POLL_MS 20
#define PATIENCE_MS 2000

static int open_lock(const struct config *config, int flags)
{
    char *path = config_path(config, LOCK_FILE);
    int fd = open(path, flags | O_CLOEXEC, 0600);
    free(path);
    return fd;
}

static bool is_held_by_daemon(const struct config *config, int fd, struct lock_holder *holder)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(fd, F_GETLK, &lock) < 0 || lock.l_type == F_UNLCK)
        return false;
    struct buf line = BUF_INIT;
    (void)fs_read_at(fd, 0, sizeof(holder->url) + 32, &line);
    struct str rest = buf_str(&line);
    struct str version, pid_text;
    int64_t pid = 0;
    bool is_daemon = str_ends(rest, "\n") && str_split(&rest, ' ', &version) &&
                     str_split(&rest, ' ', &pid_text) && str_to_int(pid_text, &pid) &&
                     str_copy(holder->url, sizeof(holder->url), str_trim(rest));
    holder->pid = (long)pid;
    holder->can_be_signalled = lock.l_pid > 0;
    (void)token_read(config->data_dir, holder->token);
    buf_release(&line);
    /* The holder may not yet have erased what a killed daemon wrote. The kernel cannot name a
     * holder in another process namespace. */
    return is_daemon && (lock.l_pid <= 0 || lock.l_pid == pid);
}

/* The user or an older program may have made it. A home folder is not ours to change. */
static void close_to_others(const struct config *config)
{
    struct stat info;
    bool is_open = stat(config->data_dir, &info) == 0 && info.st_uid == geteuid() &&
                   (info.st_mode & (S_IRWXG | S_IRWXO)) && !(info.st_mode & S_ISVTX);
    if (is_open && !path_within(str_of(config->home), str_of(config->data_dir)))
        (void)chmod(config->data_dir, info.st_mode & S_IRWXU);
}

int lock_take(const struct config *config, struct lock_holder *holder, struct error *err)
{
    if (fs_make_dirs(config->data_dir, err) < 0)
        return -1;
    close_to_others(config);
    int fd = open_lock(config, O_RDWR | O_CREAT);
    if (fd < 0)
        return error_errno(err, "cannot write in '%s'", config->data_dir);
    for (int64_t waited_ms = 0;; waited_ms += POLL_MS) {
        struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        if (fcntl(fd, F_SETLK, &lock) == 0 && ftruncate(fd, 0) == 0)
            return fd;
        if (errno != EACCES && errno != EAGAIN) {
            error_errno(err, "cannot lock '%s'", config->data_dir);
            break;
        }
        if (is_held_by_daemon(config, fd, holder)) {
            error_set_code(err, EBUSY, "another daemon is already running on '%s': pid %ld, at %s",
                           config->data_dir, holder->pid, holder->url);
            break;
        }
        if (waited_ms == PATIENCE_MS)
            terminal_complain("tma1",
                              STR("waiting for another tma1 to finish with the data directory"));
        uv_sleep(POLL_MS);
    }
    close(fd);
    return -1;
}

void lock_publish(int fd, const char *url)
{
    char *line = xasprintf(LOCK_VERSION " %ld %s\n", (long)getpid(), url);
    (void)fs_write_all(fd, str_of(line));
    free(line);
}

void lock_retract(int fd)
{
    if (ftruncate(fd, 0) < 0)
        log_warn("cannot clear the lock file");
}

bool lock_find_daemon(const struct config *config, struct lock_holder *holder)
{
    int fd = open_lock(config, O_RDONLY);
    if (fd < 0)
        return false;
    bool found = is_held_by_daemon(config, fd, holder);
    close(fd);
    return found;
}

void lock_follow_port(struct config *config, const struct lock_holder *holder)
{
    const char *colon = holder ? strrchr(holder->url, ':') : NULL;
    int64_t port;
    if (colon && str_of(getenv("TMA1_PORT")).len == 0 && str_to_int(str_of(colon + 1), &port))
        config->port = (int)port;
}
