/* `tma1 install`. */
#include "steps.h"

static const char *daemon_advice(const struct steps *steps)
{
    if (steps->has_daemon)
        return "";
    if (steps_find_go_daemon(steps))
        return " The Go TMA1 is running: stop it, and start 'tma1' in its place.";
    return " The daemon is not running: start it with 'tma1'.";
}

static int run_install(const struct invocation *invocation, struct error *err)
{
    bool refreshes = flag_value(invocation, "refresh") != NULL;
    if (refreshes && (flag_value(invocation, "adapter") || flag_value(invocation, "project")))
        return error_set(err, "'--refresh' takes no '--adapter' or '--project'");
    struct steps steps;
    if (steps_init(&steps, invocation, err) < 0)
        return -1;
    if (!steps.request.adapters)
        steps.request.adapters = "claude-code";
    steps.request.refreshes = refreshes;
    if (refreshes)
        steps.request.project = NULL;
    steps.request.skips_otlp = flag_value(invocation, "no-otlp") != NULL;
    steps.request.adds_status_line = flag_value(invocation, "statusline") != NULL;
    int rc = setup_install(&steps.config, &steps.request, err);
    if (rc == 0)
        rc = steps_conclude(&steps, err);
    if (rc == 0 && steps.changes > 0 && !steps.request.is_dry_run)
        steps_say("Restart the agent to load this.%s 'tma1 doctor' checks the connection.",
                  daemon_advice(&steps));
    steps_release(&steps);
    return rc;
}

const struct command install_command = {
    .name = "install",
    .summary = "Connect an agent: hooks, MCP server, OTLP and skills",
    .details = "Only tma1's own entries in the agent's files change, and running it again changes\n"
               "nothing. The adapters are claude-code, codex, copilot-cli, opencode and\n"
               "gemini-cli; 'all' takes the agents found on this machine.",
    .flags = {{"adapter", "NAME", "the agent, or several with commas (default: claude-code)"},
              {"project", "DIR", "the project that gets instructions (default: this folder)"},
              {"skip-project-files", NULL, "leave the project alone"},
              {"no-otlp", NULL, "do not switch on the agent's OTLP export"},
              {"statusline", NULL, "also add Claude Code's status line, unless it has one"},
              {"refresh", NULL, "point the connected agents at this copy of tma1, and add none"},
              {"dry-run", NULL, "show the changes as a diff, and make none", 'n'}},
    .run = run_install,
};
