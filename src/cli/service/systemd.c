/* The daemon as a systemd user unit. */
#include "manager.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define UNIT "tma1-server.service"
#define SYSTEMCTL "systemctl --user "

static void add_escaped(struct buf *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            buf_add_char(out, '\\');
        else if (*text == '%')
            buf_add_char(out, '%');
        buf_add_char(out, *text);
    }
}

static int add_unit(struct buf *out, const struct service_plan *plan, struct error *err)
{
    if (strpbrk(plan->program, "\"'\\"))
        return error_set(err, "systemd runs no program with a quote or backslash in its path: '%s'",
                         plan->program);
    buf_add_cstr(out, "# " SERVICE_FILE_MARK ". Running that again keeps only\n"
                      "# the Environment lines: make other changes with 'systemctl --user edit'.\n"
                      "[Unit]\n"
                      "Description=tma1, which counts and shows what coding agents do\n"
                      "After=network.target\n\n"
                      "[Service]\n"
                      "Type=simple\n"
                      "ExecStart=\"");
    add_escaped(out, plan->program);
    buf_add_cstr(out,
                 "\"\n"
                 "Restart=on-failure\n"
                 "RestartSec=3\n"
                 "LimitNOFILE=infinity\n"
                 "# Only the daemon is signalled: it empties its queue, then stops its store.\n"
                 "KillMode=mixed\n");
    for (size_t i = 0; i < plan->variables->count; i++) {
        buf_printf(out, "Environment=\"%s=", plan->variables->items[i].name);
        add_escaped(out, plan->variables->items[i].value);
        buf_add_cstr(out, "\"\n");
    }
    buf_add_cstr(out, "\n[Install]\nWantedBy=default.target\n");
    return 0;
}

/* Takes one assignment off an Environment line. Of the specifiers, only the home folder is known.
 */
static void take_assignment(struct str *rest, struct buf *word)
{
    char quote = 0;
    size_t at = 0;
    for (; at < rest->len && (quote || !isblank((unsigned char)rest->ptr[at])); at++) {
        struct str here = str_skip(*rest, at);
        if (str_starts(here, "%h")) {
            buf_add_cstr(word, getenv("HOME") ? getenv("HOME") : "~");
            at++;
        } else if (str_starts(here, "%%") || (str_starts(here, "\\") && here.len > 1)) {
            buf_add_char(word, rest->ptr[++at]);
        } else if (quote ? here.ptr[0] == quote : here.ptr[0] == '"' || here.ptr[0] == '\'') {
            quote = (char)(quote ? 0 : here.ptr[0]);
        } else {
            buf_add_char(word, here.ptr[0]);
        }
    }
    *rest = str_trim(str_skip(*rest, at));
}

static void parse_variables(struct str file, struct variables *variables)
{
    struct buf word = BUF_INIT;
    bool is_continued = false;
    for (struct str line, key; str_split(&file, '\n', &line);) {
        if (!is_continued &&
            (!str_split(&line, '=', &key) || !str_is(str_trim(key), "Environment")))
            continue;
        line = str_trim(line);
        is_continued = str_ends(line, "\\");
        for (line.len -= is_continued; line.len > 0; buf_clear(&word)) {
            take_assignment(&line, &word);
            variables_put_assignment(variables, buf_str(&word));
        }
    }
    buf_release(&word);
}

static struct service_state parse_state(struct str answer)
{
    long pid = manager_number(answer, "MainPID=");
    bool is_waiting = str_contains(answer, "ActiveState=activating");
    return (struct service_state){pid, .is_loaded = pid > 0 || is_waiting, .has_exited = pid == 0};
}

const struct manager systemd_manager = {
    .name = "systemd",
    .file = ".config/systemd/user/" UNIT,
    .log = "journalctl --user -u tma1-server",
    .probe = SYSTEMCTL "show-environment",
    .enable = SYSTEMCTL "daemon-reload && " SYSTEMCTL "enable " UNIT,
    /* After several starts in a row, systemd refuses another until it is reset. */
    .start = SYSTEMCTL "reset-failed " UNIT " 2>/dev/null; " SYSTEMCTL "start " UNIT,
    .stop = SYSTEMCTL "stop " UNIT,
    .disable = SYSTEMCTL "disable " UNIT,
    .forget = SYSTEMCTL "daemon-reload",
    .query = SYSTEMCTL "show --property=MainPID,ActiveState " UNIT,
    .add_file = add_unit,
    .parse_variables = parse_variables,
    .parse_state = parse_state,
};
