/* `tma1 service`. */
#include "../action.h"
#include "../steps.h"
#include "service.h"

#include "tma1/base/mask.h"
#include "tma1/base/shell.h"
#include "tma1/cli/terminal.h"

#include <string.h>

#define EXIT_NO_MANAGER 3

static void say_variables(const struct service *service)
{
    struct buf names = BUF_INIT;
    for (size_t i = 0; i < service->variables.count; i++)
        buf_printf(&names, " %s", service->variables.items[i].name);
    steps_say("Variables %s", buf_cstr(&names));
    buf_release(&names);
}

static int start(struct service *service, struct error *err)
{
    if (service_start(service, err) < 0)
        return -1;
    steps_say("The service is running (pid %ld), at %s", service->daemon.pid, service->daemon.url);
    return 0;
}

static int restart(struct service *service, struct error *err)
{
    return service_stop(service, err) < 0 ? -1 : start(service, err);
}

static int install(struct service *service, struct error *err)
{
    struct buf file = BUF_INIT;
    int rc = service_add_file(service, &file, err);
    if (rc == 0)
        rc = service_register(service, buf_str(&file), err);
    buf_release(&file);
    if (rc < 0)
        return -1;
    steps_say("Service    %s", service->path);
    say_variables(service);
    return start(service, err);
}

static int print_file(struct service *service, struct error *err)
{
    struct buf file = BUF_INIT;
    int rc = service_add_file(service, &file, err);
    if (rc == 0) {
        mask_text(file.data, file.len);
        rc = command_print(buf_str(&file), err);
    }
    buf_release(&file);
    return rc;
}

static void say_stray_daemon(const struct service *service)
{
    if (service->has_daemon)
        steps_say("A daemon that was started by hand is running (pid %ld).", service->daemon.pid);
}

static int stop(struct service *service, struct error *err)
{
    if (service_stop(service, err) < 0)
        return -1;
    steps_say("The service is stopped, until 'tma1 service start' or your next login.");
    say_stray_daemon(service);
    return 0;
}

static int uninstall(struct service *service, struct error *err)
{
    if (service_remove(service, err) < 0)
        return -1;
    steps_say("Stopped the service, and removed %s", service->path);
    steps_say("What was recorded stays in %s", service->config.data_dir);
    say_stray_daemon(service);
    return 0;
}

static int status(struct service *service, struct error *err)
{
    struct service_state state = manager_state(service->manager);
    bool is_listening = service->has_daemon && service->daemon.pid == state.pid;
    steps_say("Service    %s", service->path);
    if (is_listening)
        steps_say("State      running, pid %ld, at %s", state.pid, service->daemon.url);
    else
        steps_say("State      %s", state.is_loaded ? "starting, or failing to" : "stopped");
    steps_say("Data       %s", service->config.data_dir);
    say_variables(service);
    steps_say("Log        %s", service->manager->log);
    if (is_listening)
        return 0;
    say_stray_daemon(service);
    return error_set(err, "the service is not running");
}

static int print_exports(struct service *service, struct error *err)
{
    struct buf text = BUF_INIT;
    variables_add_exports(&text, &service->variables);
    int rc = command_print(buf_str(&text), err);
    buf_release(&text);
    return rc;
}

static const struct action {
    const char *name;
    int (*run)(struct service *service, struct error *err);
    bool takes_environment; /* and so needs no service to be installed */
    bool needs_manager;
} actions[] = {
    {"status", status, false, true},     {"install", install, true, true},
    {"start", start, false, true},       {"stop", stop, false, true},
    {"restart", restart, false, true},   {"uninstall", uninstall, false, true},
    {"env", print_exports, true, false},
};

static const struct action dry_install = {"install", print_file, true, false};

static int explain_no_manager(struct service *service, const struct error *cause)
{
    struct arena *arena = &service->variables.arena;
    const char *program = shell_quote(arena, service->program);
    terminal_complain("service", arena_printf(arena, "%s runs no services for this user here (%s)",
                                              service->manager->name, cause->message));
    terminal_complain("service",
                      arena_printf(arena, "start the daemon by hand: %s",
                                   config_add_variables(&service->config, arena, program)));
    return EXIT_NO_MANAGER;
}

static int perform(const struct action *action, struct service *service, struct error *err)
{
    if (!service->is_installed && action->run == uninstall) {
        steps_say("No service is installed.");
        return 0;
    }
    if (action->needs_manager && manager_run(service->manager->probe, err) < 0)
        return explain_no_manager(service, err);
    if (!service->is_installed && !action->takes_environment)
        return error_set(err, "no service is installed; run 'tma1 service install'");
    return action->run(service, err);
}

static int run_service(const struct invocation *invocation, struct error *err)
{
    const char *names[COUNT_OF(actions) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        names[i] = actions[i].name;
    int place = action_find(invocation, names, err);
    if (place < 0)
        return -1;
    const struct action *action = &actions[place];
    if (flag_value(invocation, "dry-run")) {
        if (action->run != install)
            return action_refuse_flag(action->name, "dry-run", err);
        action = &dry_install;
    }
    struct service service;
    if (service_init(&service, action->takes_environment, err) < 0)
        return -1;
    int rc = perform(action, &service, err);
    service_release(&service);
    return rc;
}

const struct command service_command = {
    .name = "service",
    .operand = "[status | install | start | stop | restart | uninstall | env]",
    .summary = "Run the daemon in the background, from each login on",
    .details = "It is a systemd user unit, or on macOS a launchd agent. 'install' gives it this\n"
               "shell's TMA1_ variables, keeps those that it had, and restarts it; an empty one\n"
               "is removed. It takes the place of a daemon that was started by hand. 'env' prints\n"
               "the variables with which a shell finds it. Exits with 3 when there is no service\n"
               "manager.",
    .flags = {{"dry-run", NULL, "print the file that 'install' would write", 'n'}},
    .run = run_service,
};
