/* How to run an engine: its command line and its ports. */
#ifndef TMA1_STORE_LAUNCH_H
#define TMA1_STORE_LAUNCH_H

#include "tma1/base/arena.h"
#include "tma1/config/config.h"

#include <limits.h>
#include <sys/stat.h>

#define LAUNCH_MAX_PORTS 3
#define LAUNCH_MAX_ARGUMENTS 24
/* Under the data directory. */
#define LAUNCH_DATA_HOME "data"

struct launch_port {
    const char *flag;     /* is followed by the address */
    const char *variable; /* what moves it */
    int wanted;           /* 0 takes a free one each time */
    int number;
};

/* Both engines start as this same executable. */
struct launch {
    struct arena texts;
    char program[PATH_MAX];
    struct stat program_file;
    char *argv[LAUNCH_MAX_ARGUMENTS + 2 * LAUNCH_MAX_PORTS + 1];
    size_t argument_count;                      /* without the ports */
    struct launch_port ports[LAUNCH_MAX_PORTS]; /* the first serves HTTP */
    char addresses[LAUNCH_MAX_PORTS][sizeof("127.0.0.1:65535")];
    size_t port_count;
    int hopeless_status; /* an exit status that a restart cannot cure, or 0 */
};

/* Finds this executable and creates the data home. */
int launch_init(struct launch *launch, const struct config *config, struct error *err);
void launch_release(struct launch *launch);
void launch_add(struct launch *launch, const char *format, ...) PRINTF_LIKE(2, 3);
void launch_add_port(struct launch *launch, const char *flag, const char *variable, int wanted);
void launch_builtin(struct launch *launch, const struct config *config);

/* Checks that each port is free and completes `argv`. The code is EADDRINUSE for a busy one. */
int launch_claim_ports(struct launch *launch, struct error *err);
/* The running executable, also after another has taken its place where the system allows. */
const char *launch_program(const struct launch *launch);

#endif
