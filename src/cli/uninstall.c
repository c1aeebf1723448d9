/* `tma1 uninstall`. */
#include "steps.h"

#include <errno.h>
#include <unistd.h>

static int refuse_purge(const struct lock_holder *daemon, struct error *err)
{
    return error_set(err, "stop the daemon before '--purge-data': pid %ld, at %s", daemon->pid,
                     daemon->url);
}

/* Holding the data directory keeps a daemon from starting while its files go. */
static int uninstall(struct steps *steps, struct error *err)
{
    const struct setup_request *request = &steps->request;
    if (request->purges && steps->has_daemon)
        return refuse_purge(&steps->daemon, err);
    if (request->purges && steps_find_go_daemon(steps))
        return error_set(err, "stop the Go TMA1 before '--purge-data': it is on port %d",
                         steps->config.port);
    int lock = -1;
    if (request->purges && !request->is_dry_run && access(steps->config.data_dir, F_OK) == 0) {
        lock = lock_take(&steps->config, &steps->daemon, err);
        if (lock < 0)
            return err->code == EBUSY ? refuse_purge(&steps->daemon, err) : -1;
    }
    int rc = setup_uninstall(&steps->config, request, err);
    if (lock >= 0)
        close(lock);
    return rc;
}

static int run_uninstall(const struct invocation *invocation, struct error *err)
{
    if (!flag_value(invocation, "adapter"))
        return error_set(err, "name the agent with '--adapter NAME', or give '--adapter all'");
    struct steps steps;
    if (steps_init(&steps, invocation, err) < 0)
        return -1;
    steps.request.purges = flag_value(invocation, "purge-data") != NULL;
    int rc = uninstall(&steps, err);
    if (rc == 0) {
        rc = steps_conclude(&steps, err);
        if (steps.has_daemon)
            steps_say("The daemon is still running (pid %ld), and goes on reading agents' files.",
                      steps.daemon.pid);
        else if (!steps.request.purges)
            steps_say("Uninstall stops no daemon, and keeps what was recorded.");
    }
    steps_release(&steps);
    return rc;
}

const struct command uninstall_command = {
    .name = "uninstall",
    .summary = "Disconnect an agent, and restore its files",
    .details = "It removes what 'tma1 install' added, except the line in .gitignore, and keeps\n"
               "your later edits. The daemon goes on running.",
    .flags = {{"adapter", "NAME", "the agent, several with commas, or all (required)"},
              {"project", "DIR", "the project that loses its instructions (default: this folder)"},
              {"skip-project-files", NULL, "leave the project alone"},
              {"purge-data", NULL, "also delete what was recorded, and <data>/bin"},
              {"dry-run", NULL, "show the changes as a diff, and make none", 'n'}},
    .run = run_uninstall,
};
