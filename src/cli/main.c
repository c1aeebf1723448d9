#include "tma1/base/nearest.h"
#include "tma1/cli/command.h"
#include "tma1/cli/terminal.h"
#include "tma1/store/builtin.h"
#include "tma1/store/db.h"
#include "tma1/store/guard.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_UNKNOWN_COMMAND 2

static int refuse_unknown(const char *name)
{
    struct error err;
    struct nearest nearest = {str_of(name)};
    for (const struct command *const *command = commands; *command; command++)
        nearest_offer(&nearest, (*command)->name);
    if (nearest_is_likely(&nearest))
        error_set(&err, "unknown command '%s'; did you mean '%s'?", name, nearest.word);
    else
        error_set(&err, "unknown command '%s'; see 'tma1 help'", name);
    terminal_complain("tma1", str_of(err.message));
    return EXIT_UNKNOWN_COMMAND;
}

static bool asks_for_help(char *const words[])
{
    struct invocation invocation;
    return command_parse(&store_command, words, &invocation, NULL) == 0 && invocation.wants_help;
}

int main(int argc, char **argv)
{
    bool is_store = argc > 1 && strcmp(argv[1], store_command.name) == 0;
    if (is_store && argc > 2 && strcmp(argv[2], GUARD_FLAG) == 0)
        return guard_main(argc - 1, argv + 1);
    (void)signal(SIGPIPE, SIG_IGN);
    if (is_store && !asks_for_help(argv + 2))
        return builtin_main(argc - 1, argv + 1);
    db_configure_process();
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
        rc = invocation.wants_help ? command_print_help(command, &err)
                                   : command->run(&invocation, &err);
    if (rc < 0)
        terminal_complain(command->name, str_of(err.message));
    return rc < 0 ? EXIT_FAILURE : rc;
}
