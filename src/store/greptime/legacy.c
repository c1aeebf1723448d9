#include "legacy.h"

#include "tma1/base/log.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <stdlib.h>

#define RENAME "schema/legacy#rename"

static const struct {
    const char *table;
    const char *statement;
    bool only_append_only; /* ours of the same name merges, and needs nothing */
} upgrades[] = {
    /* These hold duplicates, cannot be made to merge, and are filled again from agents' files. */
    {"tma1_hook_events", RENAME, true},
    {"tma1_messages", RENAME, true},

    {"tma1_anomaly_emits", "schema/legacy#emits", true},
    {"tma1_build_events", "schema/legacy#add_tree", true},
    {"tma1_build_events", "schema/legacy#builds", true},
    {"tma1_external_changes", "schema/legacy#add_tree", true},
    {"tma1_project_state", "schema/legacy#add_tree", true},
    {"tma1_prompt_insights", "schema/legacy#insights", true},
    {"tma1_model_pricing", "schema/legacy#keep_forever", false},
    {"tma1_schema_version", "schema/legacy#keep_forever", false},
    {"opentelemetry_traces", "schema/legacy#traces", false},
};

static void add_statement(struct buf *sql, const char *statement, const char *table)
{
    char *new_name = xasprintf("%s_legacy", table);
    SQL_RENDER(sql, statement, SQL_ARG_FRAGMENT("table", str_of(table)),
               SQL_ARG_FRAGMENT("new_name", str_of(new_name)));
    buf_add_cstr(sql, ";\n");
    if (str_is(str_of(statement), RENAME))
        log_warn("keeping a table of the Go TMA1 under a new name, where it can still be queried",
                 LOG_TEXT("table", table), LOG_TEXT("new_name", new_name));
    free(new_name);
}

void legacy_add_upgrade(struct buf *sql, struct str tables_reply)
{
    struct span_cursor rows = result_rows(tables_reply);
    struct span cells[2];
    while (result_next_row(&rows, cells, COUNT_OF(cells))) {
        bool append_only = str_contains(span_raw(cells[1]), "append_mode=true");
        for (size_t i = 0; i < COUNT_OF(upgrades); i++) {
            if (span_is(cells[0], upgrades[i].table) &&
                (append_only || !upgrades[i].only_append_only))
                add_statement(sql, upgrades[i].statement, upgrades[i].table);
        }
    }
}
