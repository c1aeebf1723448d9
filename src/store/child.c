#include "child.h"

#include "tma1/base/buf.h"
#include "tma1/base/log.h"
#include "tma1/base/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OUTPUT_KEPT 8192
#define CAUSE_MAX 600
#define READ_SIZE 4096

extern char **environ; // NOLINT(readability-redundant-declaration): macOS does not declare it

static const char *const secret_variables[] = {
    "TMA1_LLM_API_KEY=",
    "TMA1_EMBEDDING_API_KEY=",
    "TMA1_GREPTIMEDB_PASSWORD=",
    "TMA1_TEAM_PASSWORD=",
    "TMA1_GREPTIMEDB_READER_PASSWORD=",
    "TMA1_GREPTIMEDB_MIRROR=",
    "TMA1_TEAM_",
    NULL,
};

struct child {
    uv_process_t process;
    uv_pipe_t input;
    uv_pipe_t output;
    uv_timer_t deadline;
    int open_handles;
    struct buf said; /* the end of its output */
    void (*exited)(const struct child_exit *exit, void *arg);
    void *arg;
};

static bool is_secret(const char *variable)
{
    return str_starts_any(str_of(variable), secret_variables);
}

/* The caller frees the array; its entries are borrowed. */
static char **public_environment(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **kept = xcalloc(count + 1, sizeof(*kept));
    for (size_t from = 0, to = 0; from < count; from++) {
        if (!is_secret(environ[from]))
            kept[to++] = environ[from];
    }
    return kept;
}

static void on_closed(uv_handle_t *handle)
{
    struct child *child = handle->data;
    if (--child->open_handles > 0)
        return;
    buf_release(&child->said);
    free(child);
}

static void close_handles(struct child *child)
{
    uv_handle_t *handles[] = {(uv_handle_t *)&child->process, (uv_handle_t *)&child->input,
                              (uv_handle_t *)&child->output, (uv_handle_t *)&child->deadline};
    child->open_handles = COUNT_OF(handles);
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        handles[i]->data = child;
        uv_close(handles[i], on_closed);
    }
}

static void keep_output(struct child *child, size_t added)
{
    buf_set_len(&child->said, child->said.len + added);
    if (child->said.len > OUTPUT_KEPT)
        buf_consume(&child->said, child->said.len - OUTPUT_KEPT);
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    (void)suggested;
    struct child *child = CONTAINER_OF(handle, struct child, output);
    *room = uv_buf_init(buf_reserve(&child->said, READ_SIZE), READ_SIZE);
}

static void on_output(uv_stream_t *stream, ssize_t len, const uv_buf_t *room)
{
    (void)room;
    if (len < 0)
        uv_read_stop(stream);
    else
        keep_output(CONTAINER_OF(stream, struct child, output), (size_t)len);
}

/* The exit can be noticed before the last words have been read. The pipe does not block. */
static void drain_output(struct child *child)
{
    uv_os_fd_t fd;
    if (uv_fileno((uv_handle_t *)&child->output, &fd) < 0)
        return;
    ssize_t len;
    while ((len = read(fd, buf_reserve(&child->said, READ_SIZE), READ_SIZE)) > 0)
        keep_output(child, (size_t)len);
}

/* Both engines give the cause in the last line that starts with "Error: ", or after it. */
static struct str last_words(struct str output)
{
    struct str line, last = STR_EMPTY;
    while (str_split(&output, '\n', &line)) {
        line = str_trim(line);
        if (line.len > 1)
            last = line;
    }
    if (str_starts(last, "Error: "))
        last = str_skip(last, strlen("Error: "));
    return text_cut(last, CAUSE_MAX);
}

static void on_exited(uv_process_t *process, int64_t status, int signal)
{
    struct child *child = CONTAINER_OF(process, struct child, process);
    drain_output(child);
    struct buf cause = BUF_INIT;
    if (signal)
        buf_printf(&cause, "signal %d", signal);
    else
        buf_printf(&cause, "exit status %d", (int)status);
    struct str words = last_words(buf_str(&child->said));
    if (words.len > 0) {
        buf_add_cstr(&cause, ": ");
        text_add_repaired(&cause, words);
    }
    close_handles(child);
    struct child_exit exit = {signal ? -1 : (int)status, buf_cstr(&cause), buf_cstr(&child->said)};
    child->exited(&exit, child->arg);
    buf_release(&cause);
}

static int spawn(uv_loop_t *loop, struct child *child, const struct child_options *options,
                 uv_file output_fd)
{
    uv_stdio_container_t stdio[] = {
        {UV_CREATE_PIPE | UV_READABLE_PIPE, .data.stream = (uv_stream_t *)&child->input},
        {options->keep_stdout ? UV_INHERIT_FD : UV_IGNORE, .data.fd = output_fd},
        {UV_INHERIT_FD, .data.fd = output_fd},
        {UV_INHERIT_FD, .data.fd = options->lock_fd},
    };
    uv_process_options_t process = {
        .exit_cb = on_exited,
        .file = options->program,
        .args = options->argv,
        .env = public_environment(),
        .flags = UV_PROCESS_DETACHED,
        .stdio_count = CHILD_LOCK_FD + (options->lock_fd >= 0),
        .stdio = stdio,
    };
    int rc = uv_spawn(loop, &child->process, &process);
    free((void *)process.env);
    return rc;
}

struct child *child_spawn(uv_loop_t *loop, const struct child_options *options, struct error *err)
{
    uv_file output[2];
    int rc = uv_pipe(output, UV_NONBLOCK_PIPE, 0);
    if (rc < 0) {
        error_set(err, "cannot run '%s': %s", options->program, uv_strerror(rc));
        return NULL;
    }
    struct child *child = xcalloc(1, sizeof(*child));
    child->exited = options->exited;
    child->arg = options->arg;
    uv_pipe_init(loop, &child->input, 0);
    uv_pipe_init(loop, &child->output, 0);
    uv_pipe_open(&child->output, output[0]);
    uv_timer_init(loop, &child->deadline);
    rc = spawn(loop, child, options, output[1]);
    close(output[1]);
    if (rc < 0) {
        error_set(err, "cannot run '%s': %s", options->program, uv_strerror(rc));
        close_handles(child);
        return NULL;
    }
    uv_read_start((uv_stream_t *)&child->output, on_alloc, on_output);
    return child;
}

int child_pid(const struct child *child)
{
    return child->process.pid;
}

void child_kill(struct child *child)
{
    uv_process_kill(&child->process, SIGKILL);
}

static void on_deadline(uv_timer_t *timer)
{
    struct child *child = CONTAINER_OF(timer, struct child, deadline);
    log_warn("killing the store, which did not stop in time", LOG_INT("pid", child_pid(child)));
    child_kill(child);
}

void child_stop(struct child *child)
{
    if (uv_is_active((uv_handle_t *)&child->deadline))
        return;
    uv_process_kill(&child->process, SIGINT);
    uv_process_kill(&child->process, SIGCONT);
    uv_timer_start(&child->deadline, on_deadline, CHILD_GRACE_MS, 0);
}
