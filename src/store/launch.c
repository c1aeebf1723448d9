#include "launch.h"

#include "tma1/base/fs.h"
#include "tma1/store/builtin.h"
#include "tma1/store/credentials.h"

#include <assert.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

#define RUNNING_PROGRAM "/proc/self/exe"

static int make_data_home(const struct config *config, struct error *err)
{
    char *path = config_path(config, LAUNCH_DATA_HOME);
    int rc = fs_make_dirs(path, err);
    free(path);
#ifdef __APPLE__
    /* Keeps Spotlight from indexing the database's files. */
    path = config_path(config, LAUNCH_DATA_HOME "/.metadata_never_index");
    if (rc == 0 && access(path, F_OK) < 0)
        rc = fs_replace_file(path, STR_EMPTY, err);
    free(path);
#endif
    return rc;
}

int launch_init(struct launch *launch, const struct config *config, struct error *err)
{
    *launch = (struct launch){0};
    size_t size = sizeof(launch->program);
    int rc = uv_exepath(launch->program, &size);
    if (rc < 0)
        return error_set(err, "cannot find this program's file: %s", uv_strerror(rc));
    (void)stat(launch->program, &launch->program_file);
    launch_add(launch, "%s", launch->program);
    launch_add(launch, "store");
    return make_data_home(config, err);
}

void launch_release(struct launch *launch)
{
    arena_release(&launch->texts);
}

void launch_add(struct launch *launch, const char *format, ...)
{
    assert(launch->argument_count < LAUNCH_MAX_ARGUMENTS);
    struct buf text = BUF_INIT;
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&text, format, arguments);
    va_end(arguments);
    launch->argv[launch->argument_count++] = (char *)arena_take(&launch->texts, &text).ptr;
}

void launch_add_port(struct launch *launch, const char *flag, const char *variable, int wanted)
{
    assert(launch->port_count < LAUNCH_MAX_PORTS);
    launch->ports[launch->port_count++] = (struct launch_port){flag, variable, wanted};
}

void launch_builtin(struct launch *launch, const struct config *config)
{
    launch_add(launch, "--data-home");
    launch_add(launch, "%s/" LAUNCH_DATA_HOME, config->data_dir);
    launch_add(launch, "--exit-with-stdin");
    if (!config->store_auth_off) {
        launch_add(launch, "--users");
        launch_add(launch, "%s/" CREDENTIALS_FILE, config->data_dir);
    }
    launch_add_port(launch, "--http-addr", "TMA1_GREPTIMEDB_HTTP_PORT", config->store_port);
    launch->hopeless_status = BUILTIN_EXIT_NEWER_FORMAT;
}

/* Returns a socket that listens on the port, so that no two of our ports can be the same. */
static int hold_port(struct launch_port *port, struct error *err)
{
    struct sockaddr_in address;
    uv_ip4_addr("127.0.0.1", port->wanted, &address);
    socklen_t size = sizeof(address);
    int on = 1;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) == 0 &&
        bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, 1) == 0 &&
        getsockname(fd, (struct sockaddr *)&address, &size) == 0) {
        port->number = ntohs(address.sin_port);
        return fd;
    }
    if (errno == EADDRINUSE)
        error_set_code(err, EADDRINUSE, "the store's port %d is already in use: set %s to another",
                       port->wanted, port->variable);
    else
        error_errno(err, "cannot listen on the store's port %d (%s)", port->wanted, port->variable);
    if (fd >= 0)
        close(fd);
    return -1;
}

int launch_claim_ports(struct launch *launch, struct error *err)
{
    int sockets[LAUNCH_MAX_PORTS];
    char **argument = &launch->argv[launch->argument_count];
    size_t held = 0;
    for (; held < launch->port_count; held++) {
        struct launch_port *port = &launch->ports[held];
        sockets[held] = hold_port(port, err);
        if (sockets[held] < 0)
            break;
        (void)snprintf(launch->addresses[held], sizeof(launch->addresses[held]), "127.0.0.1:%hu",
                       (uint16_t)port->number);
        *argument++ = (char *)port->flag;
        *argument++ = launch->addresses[held];
    }
    for (size_t i = 0; i < held; i++)
        close(sockets[i]);
    return held == launch->port_count ? 0 : -1;
}

const char *launch_program(const struct launch *launch)
{
    struct stat now;
    bool unchanged = stat(launch->program, &now) == 0 &&
                     now.st_dev == launch->program_file.st_dev &&
                     now.st_ino == launch->program_file.st_ino;
    return unchanged || access(RUNNING_PROGRAM, X_OK) < 0 ? launch->program : RUNNING_PROGRAM;
}
