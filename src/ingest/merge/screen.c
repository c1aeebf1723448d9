#include "screen.h"

#include "parts.h"

#define SPANS_TABLE "opentelemetry_traces"
#define SPAN_NAMES_TABLE "opentelemetry_traces_operations"

void screen_release(struct screen *screen)
{
    map_release(&screen->span_names, NULL);
    arena_release(&screen->arena);
}

/* Empty when the row has no such column. */
static struct str text_in(struct screen *screen, const struct dump_row *row, const char *column)
{
    for (size_t i = 0; i < row->count; i++) {
        if (str_is(row->columns[i], column))
            return span_text(&screen->arena, row->cells[i]);
    }
    return STR_EMPTY;
}

/* A trace that names no session is one itself. */
static bool names_session(struct str column)
{
    static const char *const own[] = {"session_id", "conversation_id", "trace_id", NULL};
    struct str key = column;
    (void)str_after(column, "_attributes.", &key);
    return str_is_any(column, own) || str_is_any(key, otlp_session_keys);
}

static bool is_withheld(struct screen *screen, struct str column, struct span cell, int64_t time_ms)
{
    static const char *const folders[] = {"project_root", "tree", "root", "cwd", NULL};
    if (names_session(column))
        return gate_withholds_session(screen->merger, span_text(&screen->arena, cell));
    if (str_is_any(column, folders) || str_ends(column, "_attributes.cwd"))
        return gate_withholds_folder(screen->merger, span_text(&screen->arena, cell), time_ms);
    return false;
}

static bool has_withheld_attribute(struct screen *screen, struct span attributes, int64_t time_ms)
{
    struct span name, value;
    for (struct span_cursor at = span_members(attributes); span_next_member(&at, &name, &value);) {
        if (is_withheld(screen, span_raw(name), value, time_ms))
            return true;
    }
    return false;
}

static bool names_what_is_withheld(struct screen *screen, const struct dump_row *row)
{
    for (size_t i = 0; i < row->count; i++) {
        if (str_ends(row->columns[i], "_attributes")
                ? has_withheld_attribute(screen, row->cells[i], row->time_ms)
                : is_withheld(screen, row->columns[i], row->cells[i], row->time_ms))
            return true;
    }
    return false;
}

/* For the tables whose rows do not say where they came from. */
static bool may_repeat_what_is_withheld(struct screen *screen, const struct dump_row *row)
{
    const struct ledger_transfer *transfer = screen->transfer;
    const struct forgotten *forgotten = &screen->merger->gate.forgotten;
    if (str_is(row->table, "tma1_prompt_insights"))
        return transfer->withheld_sessions > 0 || transfer->curtailed.count > 0;
    if (str_is(row->table, SPAN_NAMES_TABLE))
        return !map_get(&screen->span_names, text_in(screen, row, "span_name"));
    if (forgotten_find(forgotten, FORGOTTEN_ITEM, text_in(screen, row, "tool_use_id")))
        return true;
    return str_is(row->table, "tma1_messages") &&
           (map_get(&transfer->curtailed, text_in(screen, row, "session_id")) ||
            forgotten_find(forgotten, FORGOTTEN_ITEM, text_in(screen, row, "source_record_id")));
}

/* Returns false for a row that is nothing without its text. */
static bool drop_text(struct screen *screen, struct dump_row *row)
{
    static const char *const all_text[] = {"tma1_messages", "tma1_prompt_insights", NULL};
    static const char empty[] = "\"\"";
    if (!str_starts(row->table, "tma1_") || str_is_any(row->table, all_text) ||
        str_is(text_in(screen, row, "event_type"), "output"))
        return false;
    for (size_t i = 0; i < row->count; i++) {
        enum span_type type = span_type(row->cells[i]);
        bool is_text = type == SPAN_STRING || type == SPAN_OBJECT || type == SPAN_ARRAY;
        if (is_text && !column_is_plain(row->columns[i]))
            row->cells[i] = (struct span){empty, sizeof(empty) - 1};
    }
    return true;
}

bool screen_admits(void *arg, struct dump_row *row)
{
    struct screen *screen = arg;
    const struct gate *gate = &screen->merger->gate;
    arena_clear(&screen->arena);
    if (gate_has_rules(gate)) {
        if (names_what_is_withheld(screen, row) || may_repeat_what_is_withheld(screen, row))
            return false;
        if (str_is(row->table, SPANS_TABLE))
            map_put(&screen->span_names, text_in(screen, row, "span_name"), screen);
    }
    return !gate->omits_text || drop_text(screen, row);
}
