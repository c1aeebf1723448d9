/* `tma1 store` as a process: its arguments, its lock, and the ways it ends. */
#include "tma1/store/builtin.h"

#include "service.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#define USAGE "tma1 store --data-home DIR --http-addr IP:PORT [--users FILE] [--exit-with-stdin]"
#define LOCK_WAIT_MS 3000
#define LOCK_POLL_MS 10
#define STOP_GRACE_MS 5000
/* All that SQLite may allocate. A statement that needs more fails. */
#define SQLITE_MEMORY_MAX (INT64_C(512) * 1024 * 1024)

struct options {
    const char *data_home;
    const char *address;
    const char *users_path;
    bool exit_with_stdin;
    char host[64];
    int port;
};

struct process {
    struct service service;
    struct http_server *server;
    uv_signal_t signals[2];
};

static int parse_address(struct options *options, struct error *err)
{
    const char *colon = strrchr(options->address, ':');
    struct str host = {options->address, colon ? (size_t)(colon - options->address) : 0};
    if (str_starts(host, "[") && str_ends(host, "]"))
        host = (struct str){host.ptr + 1, host.len - 2};
    int64_t port;
    if (host.len == 0 || !str_copy(options->host, sizeof(options->host), host) ||
        !str_to_int(str_of(colon + 1), &port) || port < 1 || port > UINT16_MAX)
        return error_set(err, "the address '%s' is not IP:PORT", options->address);
    options->port = (int)port;
    return 0;
}

static int parse_options(int argc, char **argv, struct options *options, struct error *err)
{
    for (int i = 1; i < argc; i++) {
        bool has_value = i + 1 < argc;
        if (strcmp(argv[i], "--exit-with-stdin") == 0)
            options->exit_with_stdin = true;
        else if (has_value && strcmp(argv[i], "--data-home") == 0)
            options->data_home = argv[++i];
        else if (has_value && strcmp(argv[i], "--http-addr") == 0)
            options->address = argv[++i];
        else if (has_value && strcmp(argv[i], "--users") == 0)
            options->users_path = argv[++i];
        else
            return error_set(err, "unexpected '%s'; usage: " USAGE, argv[i]);
    }
    if (!options->data_home || !options->address)
        return error_set(err, "usage: " USAGE);
    return parse_address(options, err);
}

/* Nothing needs saving first: every acknowledged write is in the log already. */
static void *exit_at_end_of_stdin(void *arg)
{
    (void)arg;
    char ignored[256];
    ssize_t count;
    do {
        count = read(STDIN_FILENO, ignored, sizeof(ignored));
    } while (count > 0 || (count < 0 && errno == EINTR));
    _exit(0);
}

static int follow_parent(struct error *err)
{
#ifdef __linux__
    /* A suspended process would not see its stdin end. */
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    (void)fcntl(STDIN_FILENO, F_SETFL, fcntl(STDIN_FILENO, F_GETFL) & ~O_NONBLOCK);
    pthread_t thread;
    errno = pthread_create(&thread, NULL, exit_at_end_of_stdin, NULL);
    if (errno != 0)
        return error_errno(err, "cannot watch stdin");
    (void)pthread_detach(thread);
    return 0;
}

/* Returns the descriptor that holds the lock, or -1. A predecessor may still be dying. */
static int lock_data_home(const char *data_home, struct error *err)
{
    if (fs_make_dirs(data_home, err) < 0)
        return -1;
    char *path = xasprintf("%s/store.lock", data_home);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        error_errno(err, "cannot open '%s'", path);
    free(path);
    int64_t give_up_ms = clock_steady_ms() + LOCK_WAIT_MS;
    while (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0) {
        if (errno == EWOULDBLOCK && clock_steady_ms() < give_up_ms) {
            uv_sleep(LOCK_POLL_MS);
            continue;
        }
        if (errno == EWOULDBLOCK)
            error_set(err, "another store is using '%s'", data_home);
        else
            error_errno(err, "cannot lock '%s'", data_home);
        close(fd);
        fd = -1;
    }
    return fd;
}

static void on_server_closed(void *arg)
{
    struct process *process = arg;
    builtin_engine_close(process->service.engine);
}

/* The signals stay caught, so that a second one cannot cut the checkpoint short. */
static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    struct process *process = handle->data;
    if (atomic_exchange(&process->service.stopping, true))
        return;
    http_server_close(process->server, STOP_GRACE_MS, on_server_closed, process);
}

static void catch_signals(uv_loop_t *loop, struct process *process)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uv_signal_init(loop, &process->signals[i]);
        process->signals[i].data = process;
        uv_signal_start(&process->signals[i], on_signal, numbers[i]);
        uv_unref((uv_handle_t *)&process->signals[i]);
    }
}

/* Returns the exit status. */
static int serve(struct process *process, const struct options *options, const char *path,
                 struct error *err)
{
    struct catalog *catalog = catalog_open(path, err);
    if (!catalog)
        return err->code == ENOTSUP ? BUILTIN_EXIT_NEWER_FORMAT : 1;
    uv_loop_t *loop = uv_default_loop();
    catch_signals(loop, process);
    process->service.host = options->host;
    struct http_server_options listening = {
        .host = options->host,
        .port = options->port,
        .max_body_bytes = SERVICE_BODY_MAX,
        .handler = service_handle,
        .arg = &process->service,
    };
    process->server = http_server_listen(loop, &listening, err);
    if (process->server)
        process->service.engine = builtin_engine_new(loop, catalog, path);
    else
        catalog_close(catalog);
    uv_run(loop, UV_RUN_DEFAULT);
    for (size_t i = 0; i < COUNT_OF(process->signals); i++)
        uv_close((uv_handle_t *)&process->signals[i], NULL);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    return process->server ? 0 : 1;
}

static int run(struct process *process, int argc, char **argv, struct error *err)
{
    struct options options = {0};
    if (parse_options(argc, argv, &options, err) < 0 ||
        (options.exit_with_stdin && follow_parent(err) < 0) ||
        (options.users_path &&
         builtin_users_load(&process->service.users, options.users_path, err) < 0))
        return 1;
    int lock = lock_data_home(options.data_home, err);
    if (lock < 0)
        return 1;
    char *path = xasprintf("%s/store.db", options.data_home);
    int status = serve(process, &options, path, err);
    free(path);
    close(lock);
    return status;
}

int builtin_main(int argc, char **argv)
{
    umask(077);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    sqlite3_hard_heap_limit64(SQLITE_MEMORY_MAX);
    struct process process = {0};
    struct error err = {0};
    int status = run(&process, argc, argv, &err);
    if (status != 0)
        (void)fprintf(stderr, "Error: %s\n", err.message);
    builtin_users_release(&process.service.users);
    return status;
}
