#include "service.h"

#include "../steps.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/http/client.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FILE_MAX_BYTES ((size_t)1024 * 1024)
#define POLL_MS 100
#define START_SECONDS 30
#define STOP_SECONDS 60

static int read_file(struct service *service, struct error *err)
{
    struct buf file = BUF_INIT;
    service->is_installed = fs_read_file(service->path, FILE_MAX_BYTES, &file, err) == 0;
    service->manager->parse_variables(buf_str(&file), &service->variables);
    service->has_all_variables = str_contains(buf_str(&file), SERVICE_FILE_MARK) &&
                                 !str_contains(buf_str(&file), "EnvironmentFile");
    buf_release(&file);
    return service->is_installed || err->code == ENOENT ? 0 : -1;
}

static void find_daemon(struct service *service)
{
    service->has_daemon = lock_find_daemon(&service->config, &service->daemon);
}

/* Agents were given the port of the daemon now running, so the service keeps it. */
static void settle_address(struct service *service)
{
    lock_follow_port(&service->config, service->has_daemon ? &service->daemon : NULL);
    struct variables *variables = &service->variables;
    variables_put(variables, STR("TMA1_DATA_DIR"), str_of(service->config.data_dir));
    variables_put(variables, STR("TMA1_PORT"),
                  arena_printf(&variables->arena, "%d", service->config.port));
}

int service_init(struct service *service, bool takes_environment, struct error *err)
{
    *service = (struct service){.manager = manager_find()};
    size_t size = sizeof(service->program);
    if (uv_exepath(service->program, &size) < 0)
        return error_set(err, "cannot find this program's file");
    if (config_load(&service->config, false, err) < 0)
        return -1;
    service->path = xasprintf("%s/%s", service->config.home, service->manager->file);
    config_release(&service->config);
    int rc = read_file(service, err);
    if (takes_environment)
        variables_take_environment(&service->variables);
    variables_apply(&service->variables);
    if (rc < 0 || config_load(&service->config, true, err) < 0) {
        variables_release(&service->variables);
        free(service->path);
        return -1;
    }
    find_daemon(service);
    settle_address(service);
    return 0;
}

void service_release(struct service *service)
{
    config_release(&service->config);
    variables_release(&service->variables);
    free(service->path);
}

static bool has_stray_daemon(struct service *service)
{
    find_daemon(service);
    return service->has_daemon && service->daemon.pid != manager_state(service->manager).pid;
}

int service_add_file(struct service *service, struct buf *out, struct error *err)
{
    struct variables *variables = &service->variables;
    if (service->config.port == 0)
        return error_set(err, "a service needs a fixed port, and TMA1_PORT is 0");
    if ((!service->has_all_variables || has_stray_daemon(service)) &&
        variables_follow_last_run(variables, &service->config, err) < 0)
        return -1;
    int rc = variables_check_text("this program's path", service->program, err);
    for (size_t i = 0; rc == 0 && i < variables->count; i++)
        rc = variables_check_text(variables->items[i].name, variables->items[i].value, err);
    const struct service_plan plan = {service->program, service->config.home, variables};
    return rc < 0 ? -1 : service->manager->add_file(out, &plan, err);
}

int service_register(struct service *service, struct str file, struct error *err)
{
    /* A file that is a link, as into a repository of dotfiles, stays one. */
    char *target = realpath(service->path, NULL);
    char *folder = str_dup(path_parent(str_of(service->path)));
    int rc = fs_make_dirs(folder, err);
    if (rc == 0)
        rc = fs_replace_file(target ? target : service->path, file, err);
    free(folder);
    free(target);
    if (rc < 0)
        return -1;
    if (manager_run(service->manager->enable, err) < 0)
        return error_wrap(err, "cannot register the service");
    return service_stop(service, err);
}

int service_remove(struct service *service, struct error *err)
{
    if (service_stop(service, err) < 0)
        return -1;
    if (manager_run(service->manager->disable, err) < 0)
        return error_wrap(err, "cannot disable the service");
    if (unlink(service->path) < 0 && errno != ENOENT)
        return error_errno(err, "cannot remove '%s'", service->path);
    return manager_run(service->manager->forget, err);
}

static bool wait_for(bool (*condition)(struct service *), struct service *service, int seconds)
{
    int64_t deadline = clock_steady_ms() + seconds * MS_PER_SECOND;
    while (!condition(service)) {
        if (clock_steady_ms() > deadline)
            return false;
        uv_sleep(POLL_MS);
    }
    return true;
}

static bool has_no_daemon(struct service *service)
{
    find_daemon(service);
    return !service->has_daemon;
}

static int stop_stray_daemon(struct service *service, struct error *err)
{
    long pid = service->daemon.pid;
    if (!service->daemon.can_be_signalled)
        return error_set(err, "stop the daemon at %s first: it runs in another container",
                         service->daemon.url);
    if (kill((pid_t)pid, SIGTERM) < 0 && errno != ESRCH)
        return error_errno(err, "cannot stop the daemon that was started by hand, pid %ld", pid);
    if (!wait_for(has_no_daemon, service, STOP_SECONDS))
        return error_set(err, "the daemon that was started by hand, pid %ld, does not stop", pid);
    steps_say("Stopped the daemon that was started by hand (pid %ld).", pid);
    return 0;
}

static bool is_healthy(struct service *service, struct service_state state)
{
    find_daemon(service);
    if (!service->has_daemon || service->daemon.pid != state.pid)
        return false;
    char *url = xasprintf("%s/health", service->daemon.url);
    const struct http_call call = {
        .url = url, .bearer = service->daemon.token, .timeout_ms = START_SECONDS * MS_PER_SECOND};
    struct buf body = BUF_INIT;
    struct error err;
    int status = http_fetch(&call, &body, &err);
    buf_release(&body);
    free(url);
    return status == 200;
}

static bool has_settled(struct service *service)
{
    struct service_state state = manager_state(service->manager);
    return state.has_exited || is_healthy(service, state);
}

int service_start(struct service *service, struct error *err)
{
    const struct manager *manager = service->manager;
    if (has_stray_daemon(service) && stop_stray_daemon(service, err) < 0)
        return -1;
    if (manager_run(manager->start, err) < 0)
        return error_wrap(err, "cannot start the service");
    if (!wait_for(has_settled, service, START_SECONDS))
        return error_set(err, "the daemon has not answered in %d s; see '%s'", START_SECONDS,
                         manager->log);
    if (!is_healthy(service, manager_state(manager)))
        return error_set(err, "the daemon ended as it started; '%s' says why", manager->log);
    return 0;
}

static bool is_unloaded(struct service *service)
{
    return !manager_state(service->manager).is_loaded;
}

int service_stop(struct service *service, struct error *err)
{
    if (!is_unloaded(service) && manager_run(service->manager->stop, err) < 0)
        return error_wrap(err, "cannot stop the service");
    if (!wait_for(is_unloaded, service, STOP_SECONDS))
        return error_set(err, "the service has not stopped in %d s", STOP_SECONDS);
    find_daemon(service);
    return 0;
}
