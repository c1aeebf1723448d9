/* Tool calls: the start and the end, from any source, as one row. */
#include "parts.h"

#include "tma1/base/fs.h"

#include <stdlib.h>

static const struct field tool_table[] = {
    ORIGIN_FIELDS(struct tool_entry, origin),
    FIELD(struct tool_entry, tool.id, KEPT),
    FIELD(struct tool_entry, tool.name, BY_ORIGIN),
    FIELD(struct tool_entry, tool.kind, BY_ORIGIN),
    FIELD(struct tool_entry, tool.files, BY_ORIGIN),
    FIELD(struct tool_entry, tool.command, BY_ORIGIN),
    FIELD(struct tool_entry, tool.edit_rank, BY_EDIT),
    FIELD(struct tool_entry, tool.patch, BY_EDIT),
    FIELD(struct tool_entry, tool.lines_added, BY_EDIT),
    FIELD(struct tool_entry, tool.lines_removed, BY_EDIT),
    FIELD(struct tool_entry, tool.end_rank, BY_END),
    FIELD(struct tool_entry, tool.outcome, GREATEST),
    FIELD(struct tool_entry, tool.end_ms, BY_END),
    FIELD(struct tool_entry, tool.exit_code, BY_END),
    FIELD(struct tool_entry, tool.duration_ms, GREATEST),
    FIELD(struct tool_entry, tool.result_bytes, BY_END),
    FIELD(struct tool_entry, tool.error_signature, BY_END),
    FIELD(struct tool_entry, tool.failed_tests, BY_END),
    PLACEMENT_FIELDS(struct tool_entry, place),
    FIELD(struct tool_entry, tool.error_places, BY_END),
    FIELD(struct tool_entry, tool.verdict, BY_END),
};

const struct fields tool_fields = FIELDS_OF(struct tool_entry, tool_table);

/* The ledger's key. An id is the same in a fork's copy, so it stands alone if it can. */
static struct db_arg key_of(struct merger *merger, const struct origin *origin, struct str id)
{
    if (!tool_id_is_numbered(id))
        return TEXT_ARG(id);
    return TEXT_ARG(
        arena_printf(&merger->arena, "%.*s %.*s", STR_ARG(origin->session_id), STR_ARG(id)));
}

static struct maybe duration_of(const struct tool_entry *entry)
{
    const struct tool *tool = &entry->tool;
    if (tool->duration_ms.known)
        return tool->duration_ms;
    /* A hook is dated when it arrives, so its time says little beside a file's. */
    bool is_one_clock = tool->end_rank >= detail_rank(&entry->origin, false);
    int64_t elapsed = tool->end_ms - entry->origin.time_ms;
    return (struct maybe){is_one_clock && elapsed >= 0, elapsed};
}

static void put_row(struct merger *merger, const struct tool_entry *entry)
{
    const struct tool *tool = &entry->tool;
    const struct placement *place = &entry->place;
    ROWS_PUT(&merger->rows, TABLE_TOOLS, SQL_ARG_INT("ts", entry->origin.time_ms),
             SQL_ARG_TEXT("agent_source", entry->origin.agent_source),
             SQL_ARG_TEXT("tool_use_id", tool->id), SQL_ARG_TEXT("session_id", place->session_id),
             SQL_ARG_TEXT("agent_id", place->agent_id), SQL_ARG_TEXT("tool_name", tool->name),
             SQL_ARG_TEXT("kind", str_of(tool_kind_names[tool->kind])),
             text_or_null("cwd", entry->origin.cwd),
             text_or_null("project", path_base(place->project_root)),
             text_or_null("project_root", place->project_root), text_or_null("files", tool->files),
             text_or_null("command", tool->command),
             SQL_ARG_TEXT("outcome", str_of(outcome_names[tool->outcome])),
             maybe_arg("exit_code", SQL_INT, tool->exit_code),
             maybe_arg("duration_ms", SQL_INT, duration_of(entry)),
             maybe_arg("result_bytes", SQL_INT, tool->result_bytes),
             text_or_null("error_signature", tool->error_signature),
             text_or_null("failed_tests", tool->failed_tests),
             text_or_null("error_places", tool->error_places),
             text_or_null("verdict", str_of(verdict_names[tool->verdict])),
             maybe_arg("lines_added", SQL_INT, tool->lines_added),
             maybe_arg("lines_removed", SQL_INT, tool->lines_removed),
             text_or_null("patch", tool->patch), SQL_ARG_TEXT("host", merger->host),
             SQL_ARG_TEXT("user", merger->user));
}

static void account(struct merger *merger, const struct tool_entry *entry, int sign)
{
    struct session *session =
        session_get(merger, entry->origin.agent_source, entry->place.session_id);
    session->tool_calls += sign;
    if (entry->tool.outcome > OUTCOME_OK)
        session->failed_tool_calls += sign;
}

/* What is left still keeps the session's totals right. */
static void forget_text(struct tool *tool)
{
    tool->files = STR_EMPTY;
    tool_drop_text(tool);
}

static void report(struct news *news, struct tool_entry entry)
{
    entry.tool.patch = STR_EMPTY;
    entry.origin.session_id = entry.place.session_id;
    entry.origin.agent_id = entry.place.agent_id;
    fields_keep(&news->records.arena, &tool_fields, &entry);
    records_add(&news->records, RECORD_TOOL, &entry.origin)->tool = entry.tool;
}

static void save(struct merger *merger, const struct tool_entry *old, struct tool_entry *entry,
                 bool resend)
{
    const struct origin *origin = &entry->origin;
    bool has_expired = origin->time_ms < merger->text_since_ms;
    if (has_expired)
        forget_text(&entry->tool);
    entry->place = session_place(merger, origin);
    if (old && !resend && !has_expired && fields_equal(&tool_fields, old, entry))
        return;
    LEDGER_RUN(merger->ledger, "ledger/tools#put", key_of(merger, origin, entry->tool.id),
               TEXT_ARG(origin->agent_source), ledger_pack(merger->ledger, &tool_fields, entry),
               INT_ARG(session_get(merger, origin->agent_source, entry->place.session_id)->key),
               INT_ARG(has_expired ? 0 : origin->time_ms));
    if (old)
        account(merger, old, -1);
    account(merger, entry, 1);
    if (old && old->origin.time_ms != origin->time_ms)
        ROWS_DELETE(&merger->rows, TABLE_TOOLS, SQL_ARG_INT("ts", old->origin.time_ms),
                    SQL_ARG_TEXT("agent_source", origin->agent_source),
                    SQL_ARG_TEXT("tool_use_id", entry->tool.id));
    if (!has_expired)
        put_row(merger, entry);
    if (origin->time_ms >= merger->news_since_ms && origin->rank != RANK_COPY)
        report(&merger->news, *entry);
}

struct held_tool {
    struct held_tool *next;
    bool was_known; /* to the ledger, as `old` */
    bool is_merged;
    struct tool_entry old;
    struct tool_entry entry;
};

static struct held_tool *hold(struct merger *merger, const struct origin *origin, struct str id)
{
    struct db_arg key = key_of(merger, origin, id);
    struct hash identity = {0};
    hash_add(&identity, origin->agent_source);
    hash_add(&identity, key.bytes);
    struct str name = STR_BYTES_OF(identity);
    struct held_tool *held = map_get(&merger->tools, name);
    if (held)
        return held;
    held = arena_alloc(&merger->arena, sizeof(*held));
    *held = (struct held_tool){0};
    sqlite3_stmt *query =
        LEDGER_BIND(merger->ledger, "ledger/tools#find", key, TEXT_ARG(origin->agent_source));
    held->was_known = ledger_load(merger->ledger, query, &merger->arena, &tool_fields, &held->old);
    held->entry = held->old;
    map_put(&merger->tools, name, held);
    *(merger->first_tool ? &merger->last_tool->next : &merger->first_tool) = held;
    merger->last_tool = held;
    return held;
}

void tools_flush(struct merger *merger)
{
    for (struct held_tool *held = merger->first_tool; held; held = held->next) {
        if (held->is_merged)
            save(merger, held->was_known ? &held->old : NULL, &held->entry, false);
    }
    merger->first_tool = NULL;
    map_release(&merger->tools, NULL);
}

void tool_find(struct merger *merger, const struct origin *origin, struct str id, struct tool *tool)
{
    *tool = hold(merger, origin, id)->entry.tool;
}

static bool ends_better(const struct tool *a, const struct tool *b)
{
    return a->end_rank != b->end_rank ? a->end_rank > b->end_rank : a->end_ms < b->end_ms;
}

void tool_merge(struct merger *merger, const struct record *record)
{
    if (record->tool.id.len == 0)
        return;
    struct tool_entry offered = {.origin = record->origin, .tool = record->tool};
    fields_keep(&merger->arena, &tool_fields, &offered);
    struct held_tool *held = hold(merger, &record->origin, record->tool.id);
    struct tool_entry *entry = &held->entry;
    if (!held->was_known && !held->is_merged) {
        *entry = offered;
    } else {
        fields_merge(&tool_fields, BY_ORIGIN, entry, &offered,
                     origin_compare(&offered.origin, &entry->origin) < 0);
        fields_merge(&tool_fields, BY_END, entry, &offered,
                     ends_better(&offered.tool, &entry->tool));
        fields_merge(&tool_fields, BY_EDIT, entry, &offered,
                     offered.tool.edit_rank > entry->tool.edit_rank);
        fields_merge(&tool_fields, GREATEST, entry, &offered, false);
    }
    held->is_merged = true;
}

int64_t tools_refresh(struct merger *merger, sqlite3_stmt *query, bool resend)
{
    tools_flush(merger);
    struct ledger_rows rows = ledger_load_all(merger->ledger, query, &merger->arena, &tool_fields);
    const struct tool_entry *entries = rows.items;
    for (size_t i = 0; i < rows.count; i++) {
        struct tool_entry entry = entries[i];
        save(merger, &entries[i], &entry, resend);
    }
    free(rows.items);
    return rows.last_rowid;
}

void tools_recall(struct merger *merger, sqlite3_stmt *query, struct news *news)
{
    tools_flush(merger);
    struct tool_entry entry;
    while (db_next(&merger->ledger->db, query)) {
        if (fields_unpack(db_bytes(query, 0), &tool_fields, &entry))
            report(news, entry);
    }
}
