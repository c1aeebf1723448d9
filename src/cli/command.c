/* A command's flags and help, from its description. */
#include "tma1/cli/command.h"

#include "tma1/base/fs.h"
#include "tma1/base/nearest.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The index of the flag, or -1. */
static int flag_index(const struct command *command, struct str name)
{
    for (int i = 0; command->flags[i].name; i++) {
        const struct flag *flag = &command->flags[i];
        if (str_is(name, flag->name) || (name.len == 1 && name.ptr[0] == flag->letter))
            return i;
    }
    return -1;
}

const char *flag_value(const struct invocation *invocation, const char *name)
{
    int index = flag_index(invocation->command, str_of(name));
    return index < 0 ? NULL : invocation->values[index];
}

static int refuse_flag(const struct command *command, struct str written, struct str name,
                       struct error *err)
{
    struct nearest nearest = {name};
    for (const struct flag *flag = command->flags; flag->name; flag++)
        nearest_offer(&nearest, flag->name);
    if (nearest_is_likely(&nearest))
        return error_set(err, "unknown flag '%.*s'; did you mean '--%s'?", STR_ARG(written),
                         nearest.word);
    return error_set(err, "unknown flag '%.*s'; see 'tma1 help %s'", STR_ARG(written),
                     command->name);
}

/* Reads the flag at words[*at], and moves past its value. */
static int parse_flag(struct invocation *invocation, char *const words[], size_t *at,
                      struct error *err)
{
    const struct command *command = invocation->command;
    const char *word = words[*at];
    const char *equals = strchr(word, '=');
    struct str written = equals ? (struct str){word, (size_t)(equals - word)} : str_of(word);
    struct str name = str_skip(written, str_starts(written, "--") ? 2 : 1);
    int index = flag_index(command, name);
    if (index < 0)
        return refuse_flag(command, written, name, err);
    const struct flag *flag = &command->flags[index];
    if (!flag->value && equals)
        return error_set(err, "--%s takes no value", flag->name);
    if (flag->value && !equals && (!words[*at + 1] || str_starts(str_of(words[*at + 1]), "--")))
        return error_set(err, "--%s needs a value: %s", flag->name, flag->value);
    if (!flag->value)
        invocation->values[index] = "";
    else
        invocation->values[index] = equals ? equals + 1 : words[++*at];
    return 0;
}

/* A negative number is none, so that the command can say what is wrong with it. */
static bool is_flag(struct str word)
{
    double number;
    return str_starts(word, "-") && word.len > 1 && !str_to_double(word, &number);
}

int command_refuse_word(const struct command *command, const char *word, struct error *err)
{
    return error_set(err, "unexpected argument '%s'; see 'tma1 help %s'", word, command->name);
}

int command_parse(const struct command *command, char *const words[], struct invocation *invocation,
                  struct error *err)
{
    *invocation = (struct invocation){.command = command};
    bool takes_flags = true;
    size_t count = 0;
    size_t most = command->operands == OPERANDS_MANY ? COMMAND_MAX_OPERANDS : 1;
    for (size_t at = 0; words[at]; at++) {
        struct str word = str_of(words[at]);
        if (takes_flags && str_is(word, "--")) {
            takes_flags = false;
        } else if (takes_flags && (str_is(word, "-h") || str_is(word, "--help"))) {
            invocation->wants_help = true;
            return 0;
        } else if (takes_flags && is_flag(word)) {
            if (parse_flag(invocation, words, &at, err) < 0)
                return -1;
        } else if (command->operands == OPERANDS_PROGRAM) {
            invocation->program = words + at;
            return 0;
        } else if (command->operand && count < most) {
            invocation->operands[count++] = words[at];
        } else {
            return command_refuse_word(command, words[at], err);
        }
    }
    return 0;
}

static int flag_width(const struct flag *flag)
{
    return (int)(strlen(flag->name) + (flag->value ? 1 + strlen(flag->value) : 0));
}

void command_add_help(struct buf *out, const struct command *command)
{
    buf_printf(out, "Usage: tma1 %s%s", command->name, command->flags[0].name ? " [flags]" : "");
    if (command->operand)
        buf_printf(out, " %s", command->operand);
    buf_printf(out, "\n\n%s.\n", command->summary);
    if (command->details)
        buf_printf(out, "\n%s\n", command->details);
    int width = 0;
    for (const struct flag *flag = command->flags; flag->name; flag++)
        width = flag_width(flag) > width ? flag_width(flag) : width;
    if (width > 0)
        buf_add_cstr(out, "\nFlags:\n");
    for (const struct flag *flag = command->flags; flag->name; flag++) {
        buf_printf(out, "  --%s%s%s%*s  %s", flag->name, flag->value ? " " : "",
                   flag->value ? flag->value : "", width - flag_width(flag), "", flag->help);
        if (flag->letter)
            buf_printf(out, " (also -%c)", flag->letter);
        buf_add_char(out, '\n');
    }
}

int command_print(struct str text, struct error *err)
{
    /* A reader that has seen enough, like head, is no failure. */
    if (fs_write_all(STDOUT_FILENO, text) < 0 && errno != EPIPE)
        return error_errno(err, "cannot write the output");
    return 0;
}
