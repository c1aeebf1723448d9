/* A signal sent to the whole process group, as by Ctrl-C, has reached the child already, and one
 * sent to us alone must be passed on. Nothing in a signal says which it is. So an idle `cat` stands
 * in the group as a witness: if the signal killed it, it went to the group. */
#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define EXIT_SIGNALLED 128
#define WITNESS_PATIENCE_MS 2000

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

/* After child_start, only the signal thread changes these. */
static struct {
    pid_t pid;
    int ended; /* the pipe's end that takes the status */
    sigset_t awaited;
    pid_t witness;
    int witness_socket;
} family;

static void close_on_exec(const int fds[2])
{
    (void)fcntl(fds[0], F_SETFD, FD_CLOEXEC);
    (void)fcntl(fds[1], F_SETFD, FD_CLOEXEC);
}

static int open_pipe(int fds[2])
{
    if (pipe(fds) < 0)
        return -1;
    close_on_exec(fds);
    return 0;
}

/* For a forked process. It holds none of our standard streams that it was not given. */
static _Noreturn void become_cat(int from, int to)
{
    if (dup2(from, STDIN_FILENO) >= 0 && dup2(to, STDOUT_FILENO) >= 0) {
        close(STDERR_FILENO);
        execl("/bin/cat", "cat", (char *)NULL);
        execlp("cat", "cat", (char *)NULL);
    }
    _exit(EXIT_NOT_FOUND);
}

static void start_witness(void)
{
    int sockets[2];
    family.witness = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) < 0)
        return;
    close_on_exec(sockets);
    family.witness = fork();
    if (family.witness == 0) {
        /* At 1, Linux does not even pipe a core dump to a crash reporter. */
        (void)setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
        sigprocmask(SIG_UNBLOCK, &family.awaited, NULL);
        become_cat(sockets[1], sockets[1]);
    }
    close(sockets[1]);
    family.witness_socket = sockets[0];
}

/* A witness that was sent a fatal signal cannot echo. */
static bool reached_group(int number)
{
    char byte = '?';
    struct pollfd answer = {.fd = family.witness_socket, .events = POLLIN};
    if (family.witness < 0)
        return false;
    if (write(answer.fd, &byte, 1) == 1 &&
        (poll(&answer, 1, WITNESS_PATIENCE_MS) <= 0 || read(answer.fd, &byte, 1) == 1))
        return false;
    int status = 0;
    (void)waitpid(family.witness, &status, 0);
    close(family.witness_socket);
    start_witness();
    return WIFSIGNALED(status) && WTERMSIG(status) == number;
}

static void *take_signals(void *arg)
{
    (void)arg;
    bool has_ended = false;
    unsigned char code = 0;
    for (int number, status; sigwait(&family.awaited, &number) == 0;) {
        if (number == SIGCHLD) {
            if (has_ended || waitpid(family.pid, &status, WNOHANG) != family.pid)
                continue;
            has_ended = true;
            code = WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
            if (write(family.ended, &code, 1) != 1)
                _exit(code);
        } else if (!has_ended) {
            if (!reached_group(number) || getpgid(family.pid) != getpgrp())
                kill(family.pid, number);
        } else if (!reached_group(number)) {
            _exit(code); /* only a reader that takes no more output can be holding us up */
        }
    }
    return NULL;
}

static void on_child_signal(int number)
{
    (void)number;
}

/* A signal that was ignored when we started, as under nohup, stays ignored for both. */
static void block_signals(sigset_t *former)
{
    sigemptyset(&family.awaited);
    for (size_t i = 0; i < COUNT_OF(passed_signals); i++) {
        struct sigaction action;
        if (sigaction(passed_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&family.awaited, passed_signals[i]);
    }
    /* Without a handler, some systems discard it even while it is blocked. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = on_child_signal}, NULL);
    sigaddset(&family.awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &family.awaited, former);
}

static _Noreturn void become_program(char *const program[], char *const settings[],
                                     const sigset_t *mask)
{
    for (size_t i = 0; settings[i]; i++)
        putenv(settings[i]);
    (void)signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(program[0], program);
    bool is_missing = errno == ENOENT;
    const char *cause =
        is_missing && !strchr(program[0], '/') ? "command not found" : strerror(errno);
    dprintf(STDERR_FILENO, "build: cannot run '%s': %s\n", program[0], cause);
    _exit(is_missing ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int child_start(struct child *child, char *const program[], char *const settings[],
                struct error *err)
{
    /* A closed standard stream stays closed for the child, and no pipe may take its number. */
    bool is_open[STDERR_FILENO + 1];
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        is_open[fd] = fcntl(fd, F_GETFD) >= 0;
        if (!is_open[fd] && open("/dev/null", O_RDWR | O_CLOEXEC) < 0)
            return error_errno(err, "cannot open '/dev/null'");
    }
    int pipes[STREAM_COUNT][2] = {{-1, -1}, {-1, -1}};
    int ended[2];
    if (open_pipe(ended) < 0 || (is_open[STDOUT_FILENO] && open_pipe(pipes[0]) < 0) ||
        (is_open[STDERR_FILENO] && open_pipe(pipes[1]) < 0))
        return error_errno(err, "cannot make a pipe");
    sigset_t former;
    block_signals(&former);
    family.ended = ended[1];
    start_witness();
    family.pid = fork();
    if (family.pid < 0)
        return error_errno(err, "cannot start '%s'", program[0]);
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (pipes[i][1] >= 0 && family.pid == 0)
            dup2(pipes[i][1], STDOUT_FILENO + i);
        if (pipes[i][1] >= 0)
            close(pipes[i][1]);
    }
    if (family.pid == 0)
        become_program(program, settings, &former);
    *child = (struct child){{pipes[0][0], pipes[1][0]}, ended[0]};
    pthread_t thread;
    if (pthread_create(&thread, NULL, take_signals, NULL) != 0)
        abort(); /* for want of memory or threads, which is fatal */
    return 0;
}

int child_status(const struct child *child)
{
    unsigned char code;
    return read(child->ended, &code, 1) == 1 ? code : EXIT_FAILURE;
}

void child_hand_over(int from, int to)
{
    /* It keeps our signals blocked: the end of its input ends it. */
    if (fork() == 0)
        become_cat(from, to);
}
