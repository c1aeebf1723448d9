/* `tma1 sql`: one reading statement, through the daemon's /api/query. */
#include "sql_print.h"

#include "tma1/base/json.h"
#include "tma1/cli/command.h"
#include "tma1/cli/remote.h"
#include "tma1/cli/terminal.h"
#include "tma1/store/gate.h"

#include <stdio.h>
#include <unistd.h>

#define STATEMENT_MAX_BYTES ((size_t)1024 * 1024)

static int read_statement(const char *operand, struct buf *sql, struct error *err)
{
    if (operand && !str_is(str_of(operand), "-")) {
        buf_add_cstr(sql, operand);
    } else if (operand || !isatty(STDIN_FILENO)) {
        char *room = buf_reserve(sql, STATEMENT_MAX_BYTES + 1);
        buf_set_len(sql, fread(room, 1, STATEMENT_MAX_BYTES + 1, stdin));
        if (ferror(stdin))
            return error_errno(err, "cannot read the statement");
    }
    if (sql->len > STATEMENT_MAX_BYTES)
        return error_set(err, "the statement is longer than %zu MiB", STATEMENT_MAX_BYTES >> 20);
    if (str_trim(buf_str(sql)).len == 0)
        return error_set(err, "give a statement, in quotes or on stdin; see 'tma1 help sql'");
    /* Checked here too, so that a mistake is reported before any history is read. */
    return gate_check(buf_str(sql), err);
}

static int fetch(struct str sql, struct buf *reply, struct error *err)
{
    struct remote *remote = remote_open(REMOTE_OR_TEMPORARY, err);
    if (!remote)
        return -1;
    struct buf request = BUF_INIT;
    buf_add_cstr(&request, "{\"sql\":");
    json_add_string(&request, sql);
    buf_add_char(&request, '}');
    int rc = remote_sync(remote, false, err);
    if (rc == 0)
        rc = remote_post(remote, "/api/query", buf_str(&request), reply, err);
    buf_release(&request);
    remote_close(remote);
    return rc;
}

static int print(const struct invocation *invocation, struct str reply, struct error *err)
{
    struct span json;
    if (span_parse(reply, &json, err) < 0)
        return error_wrap(err, "cannot read the daemon's reply");
    struct buf out = BUF_INIT;
    if (flag_value(invocation, "json"))
        sql_print_json(&out, reply);
    else if (flag_value(invocation, "csv"))
        sql_print_csv(&out, reply);
    else
        sql_print_table(&out, reply, terminal_columns(STDOUT_FILENO));
    int rc = command_print(buf_str(&out), err);
    buf_release(&out);
    if (span_is_true(span_get(json, "truncated")))
        terminal_complain("warning", STR("there are more rows; page with LIMIT and OFFSET"));
    return rc;
}

static int run_sql(const struct invocation *invocation, struct error *err)
{
    if (flag_value(invocation, "json") && flag_value(invocation, "csv"))
        return error_set(err, "choose one of --json and --csv");
    struct buf sql = BUF_INIT, reply = BUF_INIT;
    int rc = read_statement(invocation->operands[0], &sql, err);
    if (rc == 0)
        rc = fetch(buf_str(&sql), &reply, err);
    if (rc == 0)
        rc = print(invocation, buf_str(&reply), err);
    buf_release(&reply);
    buf_release(&sql);
    return rc;
}

const struct command sql_command = {
    .name = "sql",
    .operand = "[STATEMENT]",
    .summary = "Run a reading SQL statement",
    .details = "It takes one SELECT, WITH, SHOW, DESCRIBE or EXPLAIN, from stdin if none is\n"
               "given; start with \"SHOW TABLES\". Times are in UTC. The table cuts long texts.\n"
               "It first catches up, as 'tma1 sync' does, and needs no running daemon.",
    .flags = {{"json", NULL, "print JSON: an array of rows"}, {"csv", NULL, "print CSV"}},
    .run = run_sql,
};
