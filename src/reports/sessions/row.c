#include "tma1/reports/session_row.h"

#include "tma1/base/clock.h"
#include "tma1/base/shell.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <math.h>

#define LIVE_MS (10 * MS_PER_MINUTE)
#define MAX_DOLLARS 9e9

void spending_add(struct spending *sum, const struct spending *part)
{
    sum->calls += part->calls;
    sum->input += part->input;
    sum->output += part->output;
    sum->reasoning += part->reasoning;
    sum->cache_read += part->cache_read;
    sum->cache_write += part->cache_write;
    sum->cost += part->cost;
    sum->unpriced_calls += part->unpriced_calls;
    sum->failed_calls += part->failed_calls;
}

static bool has_prompts(const struct spending *spending)
{
    return spending->input > 0 || spending->cache_read > 0 || spending->cache_write > 0;
}

static bool only_failed(const struct spending *spending)
{
    return spending->calls == 0 && spending->failed_calls > 0;
}

bool spending_knows_prompts(const struct spending *spending)
{
    return has_prompts(spending) || only_failed(spending);
}

bool spending_knows_output(const struct spending *spending)
{
    return spending->output > 0 || spending_knows_prompts(spending);
}

bool spending_knows_cost(const struct spending *spending)
{
    bool all_unpriced = spending->unpriced_calls > 0 && spending->unpriced_calls >= spending->calls;
    return spending->cost > 0 || (!all_unpriced && spending_knows_output(spending));
}

static void write_count(struct writer *out, const char *name, int64_t count, bool is_known)
{
    if (is_known)
        write_int(out, name, count);
    else
        write_null(out, name);
}

void spending_write(struct writer *out, const struct spending *spending)
{
    bool knows_prompts = spending_knows_prompts(spending);
    bool knows_output = spending_knows_output(spending);
    write_int(out, "calls", spending->calls);
    write_count(out, "input", spending->input, knows_prompts);
    write_count(out, "output", spending->output, knows_output);
    write_count(out, "reasoning", spending->reasoning, knows_output);
    write_count(out, "cache_read", spending->cache_read, knows_prompts);
    write_count(out, "cache_write", spending->cache_write, knows_prompts);
    if (spending_knows_cost(spending))
        write_dollars(out, "cost_usd", spending->cost);
    else
        write_null(out, "cost_usd");
    write_int(out, "unpriced_calls", spending->unpriced_calls);
    write_int(out, "failed_calls", spending->failed_calls);
}

int64_t span_billionths(struct span dollars)
{
    double amount;
    if (!span_double(dollars, &amount) || amount < 0 || amount > MAX_DOLLARS)
        return 0;
    return llround(amount * 1e9);
}

void write_dollars(struct writer *out, const char *name, int64_t billionths)
{
    struct buf text = BUF_INIT;
    sql_add_value(&text, &(struct sql_value){.type = SQL_MONEY, .number = billionths});
    while (str_ends(buf_str(&text), "0"))
        buf_set_len(&text, text.len - 1);
    if (str_ends(buf_str(&text), "."))
        buf_set_len(&text, text.len - 1);
    write_span(out, name, (struct span){text.data, text.len});
    buf_release(&text);
}

bool session_row_next(struct span_cursor *rows, struct arena *arena, struct session_row *row)
{
    struct span cells[21];
    if (!result_next_row(rows, cells, COUNT_OF(cells)))
        return false;
    *row = (struct session_row){
        .start_ms = span_int_or(cells[0], 0),
        .last_ms = span_int_or(cells[1], 0),
        .agent = span_text(arena, cells[2]),
        .id = span_text(arena, cells[3]),
        .parent_id = span_text(arena, cells[4]),
        .title = span_text(arena, cells[5]),
        .cwd = span_text(arena, cells[6]),
        .project_root = span_text(arena, cells[7]),
        .branch = span_text(arena, cells[8]),
        .state = span_text(arena, cells[9]),
        .spent =
            {
                .calls = span_int_or(cells[10], 0),
                .input = span_int_or(cells[11], 0),
                .output = span_int_or(cells[12], 0),
                .reasoning = span_int_or(cells[13], 0),
                .cache_read = span_int_or(cells[14], 0),
                .cache_write = span_int_or(cells[15], 0),
                .cost = span_billionths(cells[16]),
                .unpriced_calls = span_int_or(cells[17], 0),
                .failed_calls = span_int_or(cells[18], 0),
            },
        .tool_calls = span_int_or(cells[19], 0),
        .failed_tool_calls = span_int_or(cells[20], 0),
        .subagents = -1,
    };
    return true;
}

/* It is at work or waits for a permission, and was heard from in the last ten minutes. */
static bool session_row_is_live(const struct session_row *row, int64_t now_ms)
{
    bool is_busy = str_is(row->state, "running") || str_is(row->state, "waiting");
    return is_busy && now_ms - row->last_ms < LIVE_MS;
}

void session_row_write(struct writer *out, const struct session_row *row,
                       const struct projects *projects, int64_t now_ms)
{
    write_text(out, "session_id", row->id);
    write_text(out, "agent", row->agent);
    write_text(out, "title", row->title);
    write_text_if_any(out, "parent_session_id", row->parent_id);
    write_text(out, "state", row->state);
    write_bool(out, "live", session_row_is_live(row, now_ms));
    write_text(out, "project", projects_name(projects, row->project_root));
    write_text(out, "project_root", row->project_root);
    write_text(out, "cwd", row->cwd);
    write_text(out, "branch", row->branch);
    write_int(out, "start_ms", row->start_ms);
    write_int(out, "last_ms", row->last_ms);
    spending_write(out, &row->spent);
    write_int(out, "tool_calls", row->tool_calls);
    write_int(out, "failed_tool_calls", row->failed_tool_calls);
    write_count(out, "subagents", row->subagents, row->subagents >= 0);
}

/* A control character could act when the command is pasted, and a dash would begin a flag. */
static bool can_be_pasted(struct str word)
{
    for (size_t i = 0; i < word.len; i++) {
        if ((unsigned char)word.ptr[i] < ' ' || word.ptr[i] == '\x7f')
            return false;
    }
    return word.len > 0 && word.ptr[0] != '-';
}

void session_row_add_resume(struct buf *out, const struct session_row *row)
{
    static const struct {
        const char *agent;
        const char *command;
    } commands[] = {
        {"claude_code", "claude --resume "},  {"codex", "codex resume "},
        {"copilot_cli", "copilot --resume="}, {"gemini_cli", "gemini --resume "},
        {"opencode", "opencode --session "},  {"pi", "pi --session "},
    };
    /* Copilot knows a session without the prefix that it is stored under. */
    struct str id = str_starts(row->id, "cp:") ? str_skip(row->id, STR("cp:").len) : row->id;
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!str_is(row->agent, commands[i].agent) || !can_be_pasted(id))
            continue;
        if (can_be_pasted(row->cwd))
            buf_printf(out, "cd %s && ", shell_quote(&arena, row->cwd.ptr));
        buf_printf(out, "%s%s", commands[i].command, shell_quote(&arena, id.ptr));
    }
    arena_release(&arena);
}
