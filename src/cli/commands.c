/* The one table of commands, in the order that help lists them. */
#include "tma1/cli/command.h"

#include <string.h>

/* clang-format off */
const struct command *const commands[] = {
    &serve_command,
    &service_command,
    &open_command,
    &install_command,
    &uninstall_command,
    &doctor_command,
    &status_command,
    &usage_command,
    &waste_command,
    &blocks_command,
    &budget_command,
    &prices_command,
    &statusline_command,
    &sessions_command,
    &show_command,
    &search_command,
    &blame_command,
    &commits_command,
    &replay_command,
    &build_command,
    &demo_command,
    &sync_command,
    &forget_command,
    &sql_command,
    &console_command,
    &migrate_command,
    &brief_command,
    &remember_command,
    &recall_command,
    &memory_command,
    &task_command,
    &plan_command,
    &trial_command,
    &handoff_command,
    &garden_command,
    &knowledge_command,
    &docket_command,
    &export_command,
    &import_command,
    &mcp_serve_command,
    &completions_command,
    &version_command,
    &help_command,
    NULL,
};
/* clang-format on */

const struct command *command_named(const char *name)
{
    if (strcmp(name, "-v") == 0 || strcmp(name, "--version") == 0)
        return &version_command;
    if (strcmp(name, "-h") == 0 || strcmp(name, "--help") == 0)
        return &help_command;
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(name, (*command)->name) == 0)
            return *command;
    }
    return NULL;
}
