#include "tma1/base/version.h"
#include "tma1/cli/command.h"
#include "tma1/cli/terminal.h"
#include "tma1/store/builtin.h"
#include "tma1/store/guard.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_UNKNOWN_COMMAND 2

static int run_version(const struct invocation *invocation, struct error *err);
static int run_help(const struct invocation *invocation, struct error *err);

static const struct command version_command = {
    .name = "version",
    .summary = "Print the version",
    .run = run_version,
};

static const struct command help_command = {
    .name = "help",
    .operand = "[COMMAND]",
    .summary = "Describe tma1, or one of its commands",
    .run = run_help,
};

static const struct command *const commands[] = {
    &serve_command,  &open_command,       &install_command,  &uninstall_command, &doctor_command,
    &status_command, &usage_command,      &waste_command,    &blocks_command,    &budget_command,
    &prices_command, &statusline_command, &sessions_command, &show_command,      &search_command,
    &blame_command,  &commits_command,    &replay_command,   &build_command,     &demo_command,
    &sync_command,   &forget_command,     &sql_command,      &console_command,   &migrate_command,
    &brief_command,  &remember_command,   &recall_command,   &memory_command,    &task_command,
    &plan_command,   &trial_command,      &handoff_command,  &garden_command,    &knowledge_command,
    &docket_command, &export_command,     &import_command,   &mcp_serve_command, &version_command,
    &help_command,
};

static const struct command *command_named(const char *name)
{
    if (strcmp(name, "-v") == 0 || strcmp(name, "--version") == 0)
        return &version_command;
    if (strcmp(name, "-h") == 0 || strcmp(name, "--help") == 0)
        return &help_command;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    }
    return NULL;
}

static int print_and_release(struct buf *text, struct error *err)
{
    int rc = command_print(buf_str(text), err);
    buf_release(text);
    return rc;
}

static int run_version(const struct invocation *invocation, struct error *err)
{
    (void)invocation;
    struct buf text = BUF_INIT;
    buf_printf(&text, "tma1-server %s\n", tma1_version);
    return print_and_release(&text, err);
}

static int print_help_of(const struct command *command, struct error *err)
{
    struct buf text = BUF_INIT;
    command_add_help(&text, command);
    return print_and_release(&text, err);
}

static int run_help(const struct invocation *invocation, struct error *err)
{
    if (invocation->operands[0])
        return print_help_of(command_named(invocation->operands[0]), err);
    struct buf text = BUF_INIT;
    buf_add_cstr(&text, "tma1 shows what your coding agents did and what it cost.\n\n"
                        "Usage: tma1 [COMMAND] [flags]\n\nCommands:\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        buf_printf(&text, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    buf_add_cstr(&text, "\n'tma1 help COMMAND' describes one, with its flags.\n");
    return print_and_release(&text, err);
}

static int refuse_unknown(const char *name)
{
    struct error err;
    error_set(&err, "unknown command '%s'; see 'tma1 help'", name);
    terminal_complain("tma1", str_of(err.message));
    return EXIT_UNKNOWN_COMMAND;
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], "store") == 0 && strcmp(argv[2], GUARD_FLAG) == 0)
        return guard_main(argc - 1, argv + 1);
    (void)signal(SIGPIPE, SIG_IGN);
    if (argc > 1 && strcmp(argv[1], "store") == 0)
        return builtin_main(argc - 1, argv + 1);
    const struct command *command = argc > 1 ? command_named(argv[1]) : &serve_command;
    if (!command)
        return refuse_unknown(argv[1]);

    struct error err = {0};
    struct invocation invocation;
    int rc = command_parse(command, argv + (argc > 1 ? 2 : argc), &invocation, &err);
    const char *topic = invocation.operands[0];
    if (command == &help_command && topic && !command_named(topic))
        return refuse_unknown(topic);
    if (rc == 0)
        rc = invocation.wants_help ? print_help_of(command, &err) : command->run(&invocation, &err);
    if (rc < 0)
        terminal_complain(command->name, str_of(err.message));
    return rc < 0 ? EXIT_FAILURE : rc;
}
