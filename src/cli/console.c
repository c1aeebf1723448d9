/* `tma1 console`. The daemon says where the console is; the password comes from the data
 * directory, so that only its owner learns it. */
#include "browser.h"

#include "tma1/base/json.h"
#include "tma1/cli/command.h"
#include "tma1/cli/remote.h"
#include "tma1/cli/terminal.h"
#include "tma1/store/credentials.h"

static void add_line(struct buf *out, const char *label, struct str text)
{
    buf_printf(out, "%-10s", label);
    terminal_add_text(out, text);
    buf_add_char(out, '\n');
}

static void add_member(struct buf *out, const char *label, struct span string)
{
    struct buf text = BUF_INIT;
    span_add_text(&text, string, SIZE_MAX);
    add_line(out, label, buf_str(&text));
    buf_release(&text);
}

static int add_password(struct buf *out, struct error *err)
{
    struct config config;
    struct credentials credentials;
    if (config_load(&config, false, err) < 0)
        return -1;
    int rc = credentials_ensure(&config, &credentials, err);
    if (rc == 0)
        add_line(out, "Password", str_of(credentials.reader_password));
    config_release(&config);
    return rc;
}

static int describe(struct buf *out, struct span console, struct error *err)
{
    bool is_supervised = span_is_true(span_get(console, "supervised"));
    struct span user = span_get(console, "user");
    add_member(out, "Console", span_get(console, "url"));
    add_member(out, "Database", span_get(console, "database"));
    if (!span_given(user)) {
        add_line(out, "User", is_supervised ? STR("none is needed") : STR("yours on that server"));
        return 0;
    }
    add_member(out, "User", user);
    if (is_supervised)
        return add_password(out, err);
    add_line(out, "Password", STR("the one in TMA1_GREPTIMEDB_READER_PASSWORD"));
    return 0;
}

static int run_console(const struct invocation *invocation, struct error *err)
{
    struct remote *remote = remote_open(REMOTE_RUNNING_ONLY, err);
    if (!remote)
        return -1;
    struct buf reply = BUF_INIT, out = BUF_INIT, url = BUF_INIT;
    struct span console = {0};
    int rc = remote_get(remote, "/api/console", &reply, err);
    remote_close(remote);
    if (rc == 0)
        rc = span_parse(buf_str(&reply), &console, err);
    if (rc == 0)
        rc = describe(&out, console, err);
    if (rc == 0)
        rc = command_print(buf_str(&out), err);
    span_add_text(&url, span_get(console, "url"), SIZE_MAX);
    if (rc == 0 && str_starts(buf_str(&url), "http") && !flag_value(invocation, "no-open"))
        browser_open(url.data);
    buf_release(&url);
    buf_release(&out);
    buf_release(&reply);
    return rc;
}

const struct command console_command = {
    .name = "console",
    .summary = "Open GreptimeDB's own SQL console, and print the reading login",
    .details = "It needs a running daemon whose engine is GreptimeDB; 'tma1 sql' needs neither.\n"
               "BROWSER names the program to open it with.",
    .flags = {{"no-open", NULL, "only print the address and the login"}},
    .run = run_console,
};
