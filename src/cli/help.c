/* `tma1 help` and `tma1 version`. */
#include "manual_page.h"

#include "tma1/base/version.h"
#include "tma1/cli/command.h"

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

int command_print_help(const struct command *command, struct error *err)
{
    struct buf text = BUF_INIT;
    command_add_help(&text, command);
    return print_and_release(&text, err);
}

static int run_help(const struct invocation *invocation, struct error *err)
{
    struct buf text = BUF_INIT;
    if (flag_value(invocation, "man")) {
        manual_page_add(&text);
        return print_and_release(&text, err);
    }
    if (invocation->operands[0])
        return command_print_help(command_named(invocation->operands[0]), err);
    buf_add_cstr(&text, "tma1 shows what your coding agents did and what it cost.\n\n"
                        "Usage: tma1 [COMMAND] [flags]\n");
    for (const struct command *const *command = commands; *command; command++) {
        if (command_heading(*command))
            buf_printf(&text, "\n%s:\n", command_heading(*command));
        buf_printf(&text, "  %-12s %s\n", (*command)->name, (*command)->summary);
    }
    buf_add_cstr(&text, "\n'tma1 help COMMAND' describes one, with its flags.\n");
    return print_and_release(&text, err);
}

const struct command version_command = {
    .name = "version",
    .summary = "Print the version",
    .run = run_version,
};

const struct command help_command = {
    .name = "help",
    .operand = "[COMMAND]",
    .summary = "Describe tma1, or one of its commands",
    .flags = {{"man", NULL, "print the whole manual page, for 'man -l -'"}},
    .run = run_help,
};
