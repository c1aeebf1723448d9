#include "archive_print.h"

#include "tma1/base/number.h"
#include "tma1/cli/table.h"
#include "tma1/cli/terminal.h"

static const struct {
    const char *name;
    const char *label;
} kinds[] = {
    {"memories", "Memories"},
    {"notes", "Notes"},
    {"records", "Tasks, findings and other records"},
    {"observations", "Observations"},
    {"sessions", "Sessions"},
    {"calls", "Model calls"},
    {"tool_calls", "Tool calls"},
    {"rows", "Messages, events and other rows"},
};

/* With a `second` heading each count is a tally. */
static void add_counts(struct buf *out, struct span counts, const char *first, const char *second)
{
    struct table *table = table_new();
    struct buf omitted = BUF_INIT;
    table_add_column(table, (struct table_column){"What", NULL, TABLE_FIXED});
    table_add_column(table, (struct table_column){first, NULL, TABLE_NUMBER});
    if (second)
        table_add_column(table, (struct table_column){second, NULL, TABLE_NUMBER});
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct span count = span_get(counts, kinds[i].name);
        if (!span_given(count))
            continue;
        table_add_text(table, str_of(kinds[i].label));
        table_add_count(table, span_int_or(second ? span_get(count, "added") : count, 0));
        if (second)
            table_add_count(table, span_int_or(span_get(count, "known"), 0));
    }
    table_write(table, TERMINAL_UNLIMITED, out, &omitted);
    buf_release(&omitted);
    table_free(table);
}

void export_describe(struct buf *out, struct span result)
{
    add_counts(out, span_get(result, "counts"), "Exported", NULL);
    terminal_add_span(out, "\nWrote ", span_get(result, "path"));
    buf_add_cstr(out, ". It holds what your agents read and said, so keep it private.\n");
}

static void add_withheld(struct buf *out, struct span result)
{
    int64_t sessions = span_int_or(span_get(result, "withheld_sessions"), 0);
    int64_t rows = span_int_or(span_get(result, "withheld_rows"), 0);
    if (sessions == 0 && rows == 0)
        return;
    buf_add_cstr(out, "Left out as forgotten, excluded, or text that is not stored here: ");
    number_add_grouped(out, sessions);
    buf_add_cstr(out, sessions == 1 ? " session and " : " sessions and ");
    number_add_grouped(out, rows);
    buf_add_cstr(out, rows == 1 ? " row.\n" : " rows.\n");
}

void import_describe(struct buf *out, struct span result)
{
    bool is_dry_run = span_is_true(span_get(result, "dry_run"));
    struct span name, value;
    add_counts(out, span_get(result, "counts"), is_dry_run ? "To add" : "Added", "Already here");
    for (struct span_cursor at = span_members(span_get(result, "settings"));
         span_next_member(&at, &name, &value);) {
        terminal_add_span(out, "", name);
        buf_add_cstr(out, span_is(value, "taken") ? " comes from the export.\n"
                                                  : " stays as it is here.\n");
    }
    for (struct span_cursor at = span_elements(span_get(result, "collisions"));
         span_next_element(&at, &value);) {
        terminal_add_span(out, "Left out, because another item here has its name: ", value);
        buf_add_char(out, '\n');
    }
    int64_t expired = span_int_or(span_get(result, "expired_rows"), 0);
    if (expired > 0) {
        buf_add_cstr(out, "Rows left out as older than the time to live: ");
        number_add_grouped(out, expired);
        terminal_add_span(out, ". To keep them, raise TMA1_DATA_TTL from ",
                          span_get(result, "data_ttl"));
        buf_add_cstr(out, " for good, and import again.\n");
    }
    add_withheld(out, result);
    if (is_dry_run)
        buf_add_cstr(out, "This was a dry run, and changed nothing.\n");
}

int archive_print(const struct invocation *invocation, struct str result,
                  void (*describe)(struct buf *out, struct span result), struct error *err)
{
    struct buf out = BUF_INIT;
    if (flag_value(invocation, "json")) {
        terminal_add_json(&out, result);
        buf_add_char(&out, '\n');
    } else {
        describe(&out, (struct span){result.ptr, result.len});
    }
    int rc = command_print(buf_str(&out), err);
    buf_release(&out);
    return rc;
}
