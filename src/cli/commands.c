/* The one table of commands, in the order that help lists them. */
#include "tma1/cli/command.h"

#include <string.h>

/* clang-format off */
const struct command *const commands[] = {
    &serve_command,
    &service_command,
    &status_command,
    &open_command,
    &sync_command,
    &demo_command,

    &install_command,
    &uninstall_command,
    &doctor_command,
    &build_command,
    &replay_command,
    &mcp_serve_command,
    &statusline_command,

    &usage_command,
    &waste_command,
    &commits_command,
    &blocks_command,
    &budget_command,
    &prices_command,

    &sessions_command,
    &show_command,
    &search_command,
    &blame_command,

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

    &sql_command,
    &console_command,
    &forget_command,
    &export_command,
    &import_command,
    &migrate_command,

    &completions_command,
    &version_command,
    &help_command,
    NULL,
};
/* clang-format on */

const char *command_heading(const struct command *command)
{
    static const struct {
        const struct command *first;
        const char *heading;
    } groups[] = {
        {&serve_command, "Running tma1"}, {&install_command, "Connecting agents"},
        {&usage_command, "Costs"},        {&sessions_command, "Sessions and code"},
        {&brief_command, "Knowledge"},    {&sql_command, "Your data"},
        {&completions_command, "Help"},
    };
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (groups[i].first == command)
            return groups[i].heading;
    }
    return NULL;
}

const struct command *command_named(const char *name)
{
    if (strcmp(name, "-v") == 0 || strcmp(name, "--version") == 0)
        return &version_command;
    if (strcmp(name, "-h") == 0 || strcmp(name, "--help") == 0)
        return &help_command;
    if (strcmp(name, store_command.name) == 0)
        return &store_command;
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(name, (*command)->name) == 0)
            return *command;
    }
    return NULL;
}
