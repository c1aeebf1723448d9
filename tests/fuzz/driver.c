/* What libFuzzer calls. TMA1_FUZZ_TARGET names the target, and TMA1_FUZZ_SECONDS ends the run.
 * Both limits here count CPU time, so that a busy machine neither shortens a run nor fails it. */
#include "fuzz.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#define INPUT_SECONDS_MAX 10
#define DEEP_EVERY 16

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct fuzz_target *target;
static volatile sig_atomic_t seconds_left, seconds_on_input;

static void on_second(int signal_number)
{
    (void)signal_number;
    if (++seconds_on_input > INPUT_SECONDS_MAX)
        abort();
    if (seconds_left > 0 && --seconds_left == 0)
        (void)raise(SIGUSR1); /* libFuzzer finishes the input and prints its totals */
}

static void count_seconds(void)
{
    int64_t seconds;
    if (str_to_int(str_of(getenv("TMA1_FUZZ_SECONDS")), &seconds))
        seconds_left = (sig_atomic_t)seconds;
    const struct sigaction action = {.sa_handler = on_second, .sa_flags = SA_RESTART};
    const struct itimerval every_second = {{1, 0}, {1, 0}};
    if (sigaction(SIGPROF, &action, NULL) < 0 || setitimer(ITIMER_PROF, &every_second, NULL) < 0)
        abort();
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    struct str name = str_of(getenv("TMA1_FUZZ_TARGET"));
    for (target = fuzz_targets; target->name; target++) {
        if (str_is(name, target->name)) {
            fuzz_deep_every = DEEP_EVERY;
            count_seconds();
            return 0;
        }
    }
    (void)fprintf(stderr, "TMA1_FUZZ_TARGET names no target: '%.*s'\n", STR_ARG(name));
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    seconds_on_input = 0;
    target->run((struct str){(const char *)data, size});
    return 0;
}
