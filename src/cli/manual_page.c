#include "manual_page.h"

#include "tma1/base/embedded.h"
#include "tma1/base/version.h"
#include "tma1/cli/command.h"
#include "tma1/cli/terminal.h"

#define SOURCE_COLUMNS 60
#define COMMANDS_MARK ".\\\" COMMANDS\n"

/* One file: packaging/tma1.1.in, with the sections that describe no command. */
extern const struct embedded_file manual_files[];

static void add_escaped(struct buf *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        switch (text.ptr[i]) {
        case '\\':
            buf_add_cstr(out, "\\e");
            break;
        case '-':
            buf_add_cstr(out, "\\-");
            break;
        case '\'':
            buf_add_cstr(out, "\\(aq");
            break;
        case '~':
            buf_add_cstr(out, "\\(ti");
            break;
        case '/': /* a line may break inside a long address */
            buf_add_cstr(out, text.len > SOURCE_COLUMNS ? "/\\:" : "/");
            break;
        default:
            buf_add_char(out, text.ptr[i]);
        }
    }
}

static void add_line(struct buf *out, struct str line)
{
    buf_add_cstr(out, str_starts(line, ".") ? "\\&" : "");
    add_escaped(out, line);
    buf_add_char(out, '\n');
}

static void add_prose(struct buf *out, struct str text)
{
    struct buf wrapped = BUF_INIT;
    terminal_add_wrapped(&wrapped, text, SOURCE_COLUMNS);
    for (struct str rest = buf_str(&wrapped), line; str_split(&rest, '\n', &line);)
        add_line(out, line);
    buf_release(&wrapped);
}

/* Indented lines are a table, and keep their layout. */
static void add_details(struct buf *out, struct str details)
{
    bool is_table = false;
    buf_add_cstr(out, ".PP\n");
    for (struct str line; str_split(&details, '\n', &line);) {
        if (is_table != str_starts(line, " "))
            buf_add_cstr(out, is_table ? ".fi\n" : ".nf\n");
        is_table = str_starts(line, " ");
        if (is_table)
            add_line(out, str_trim(line));
        else if (line.len == 0)
            buf_add_cstr(out, ".PP\n");
        else
            add_prose(out, line);
    }
    buf_add_cstr(out, is_table ? ".fi\n" : "");
}

static void add_flag(struct buf *out, const struct flag *flag)
{
    buf_add_cstr(out, ".TP\n");
    if (flag->letter)
        buf_printf(out, "\\fB\\-%c\\fR, ", flag->letter);
    buf_add_cstr(out, "\\fB\\-\\-");
    add_escaped(out, str_of(flag->name));
    if (flag->value) {
        buf_add_cstr(out, "\\fR \\fI");
        add_escaped(out, str_of(flag->value));
    }
    buf_add_cstr(out, "\\fR\n");
    add_prose(out, str_of(flag->help));
}

static void add_command(struct buf *out, const struct command *command)
{
    struct arena arena = {0};
    buf_add_cstr(out, ".SS tma1 ");
    add_line(out, arena_printf(
                      &arena, "%s%s%s%s", command->name, command->flags[0].name ? " [flags]" : "",
                      command->operand ? " " : "", command->operand ? command->operand : ""));
    add_prose(out, arena_printf(&arena, "%s.", command->summary));
    if (command->details)
        add_details(out, str_of(command->details));
    for (const struct flag *flag = command->flags; flag->name; flag++)
        add_flag(out, flag);
    arena_release(&arena);
}

void manual_page_add(struct buf *out)
{
    struct str page = manual_files[0].content, before_version, rest = STR_EMPTY, end = STR_EMPTY;
    str_split(&page, '@', &before_version);
    buf_printf(out, "%.*s%s", STR_ARG(before_version), tma1_version);
    str_after(page, "@", &rest);
    str_after(rest, COMMANDS_MARK, &end);
    buf_add_str(out, str_head(rest, rest.len - end.len));
    for (const struct command *const *command = commands; *command; command++)
        add_command(out, *command);
    buf_add_str(out, end);
}
