/* The watchdog is a child of the program it watches. It signals only while that is still its
 * parent, so it never hits a process that was given the same id later. */
#include "tma1/store/guard.h"

#include "../child.h"
#include "tma1/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#define POLL_MS 50

static void wait_for_end_of_input(void)
{
    char byte;
    ssize_t len;
    do
        len = read(STDIN_FILENO, &byte, 1);
    while (len > 0 || (len < 0 && errno == EINTR));
}

static void signal_parent(pid_t program, int signal_number)
{
    if (getppid() == program)
        kill(program, signal_number);
}

static _Noreturn void watch(pid_t program, char **command)
{
    /* A process list then shows one database, not two. */
    for (char **argument = command; *argument; argument++)
        memset(*argument, 0, strlen(*argument));
    close(STDERR_FILENO);
    close(CHILD_LOCK_FD);
    wait_for_end_of_input();
    signal_parent(program, SIGINT);
    signal_parent(program, SIGCONT);
    int64_t deadline = clock_steady_ms() + CHILD_GRACE_MS;
    while (getppid() == program && clock_steady_ms() < deadline)
        poll(NULL, 0, POLL_MS);
    signal_parent(program, SIGKILL);
    _exit(0);
}

static int fail(const char *program)
{
    struct error err;
    error_errno(&err, "cannot run '%s'", program);
    (void)fprintf(stderr, "Error: %s\n", err.message);
    return 1;
}

int guard_main(int argc, char **argv)
{
    if (argc < 3) {
        errno = EINVAL;
        return fail("");
    }
    char **command = argv + 2;
    pid_t program = getpid();
    pid_t watchdog = fork();
    if (watchdog < 0)
        return fail(command[0]);
    if (watchdog == 0)
        watch(program, command);
#ifdef __linux__
    /* For when the watchdog is killed together with the daemon. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (nothing >= 0)
        dup2(nothing, STDIN_FILENO);
    /* The configuration file wins over these; one that the Go TMA1 wrote has neither. */
    setenv("GREPTIMEDB_STANDALONE__HTTP__ENABLE_CORS", "false", 0);
    setenv("GREPTIMEDB_STANDALONE__HTTP__TIMEOUT", "60s", 0);
    umask(S_IRWXG | S_IRWXO);
    execv(command[0], command);
    return fail(command[0]);
}
