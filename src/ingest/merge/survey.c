/* Which sessions an order to forget means. */
#include "parts.h"

#include "tma1/base/fs.h"
#include "tma1/ingest/forget.h"

#include <errno.h>
#include <stdlib.h>

#define ID_START_MIN 4

struct survey {
    struct merger *merger;
    struct forget_order *order;
    const struct session *sessions;
    size_t count;
    struct map chosen;  /* by id */
    struct map folders; /* whether each is in the project */
};

static bool holds(const struct forget_order *order, struct str path)
{
    struct str folder;
    for (struct str rest = buf_str(&order->folders); str_split(&rest, '\0', &folder);) {
        if (path_within(path, folder))
            return true;
    }
    return false;
}

static bool is_in_project(struct survey *survey, struct str folder)
{
    bool *is_in = map_get(&survey->folders, folder);
    if (is_in)
        return *is_in;
    is_in = arena_alloc(&survey->merger->arena, sizeof(*is_in));
    *is_in = holds(survey->order, folder);
    struct str twins[FOLDER_TWINS];
    folder_twins(survey->merger, folder, twins);
    for (size_t i = 0; i < FOLDER_TWINS; i++)
        *is_in |= holds(survey->order, twins[i]);
    map_put(&survey->folders, folder, is_in);
    return *is_in;
}

/* A thread stands for the session that it belongs to. */
static void choose(struct survey *survey, const struct origin *origin)
{
    struct str id = session_of(survey->merger, origin)->opening.session_id;
    if (id.len > 0)
        map_put(&survey->chosen, id, survey);
}

static void choose_if_placed(struct survey *survey, const struct origin *origin,
                             const struct placement *place)
{
    if (is_in_project(survey, origin->cwd) || is_in_project(survey, place->project_root))
        choose(survey, origin);
}

static void choose_by_project(struct survey *survey)
{
    char *real = realpath(survey->order->folders.data, NULL);
    if (real && !holds(survey->order, str_of(real)))
        buf_printf(&survey->order->folders, "%s%c", real, '\0');
    free(real);
    for (size_t i = 0; i < survey->count; i++)
        choose_if_placed(survey, &survey->sessions[i].opening, &(struct placement){0});

    struct ledger *ledger = survey->merger->ledger;
    struct call_entry call;
    sqlite3_stmt *query = LEDGER_BIND(ledger, "ledger/calls#after", INT_ARG(0), INT_ARG(-1));
    while (db_next(&ledger->db, query)) {
        if (fields_unpack(db_bytes(query, 0), &call_fields, &call))
            choose_if_placed(survey, &call.origin, &call.place);
    }
    struct tool_entry tool;
    query = LEDGER_BIND(ledger, "ledger/tools#after", INT_ARG(0), INT_ARG(-1));
    while (db_next(&ledger->db, query)) {
        if (fields_unpack(db_bytes(query, 0), &tool_fields, &tool))
            choose_if_placed(survey, &tool.origin, &tool.place);
    }
}

static int choose_by_id(struct survey *survey, struct str id, struct error *err)
{
    for (size_t i = 0; i < survey->count; i++) {
        if (str_equal(survey->sessions[i].opening.session_id, id))
            choose(survey, &survey->sessions[i].opening);
    }
    survey->order->was_forgotten =
        forgotten_find(&survey->merger->gate.forgotten, FORGOTTEN_SESSION, id) != NULL;
    bool may_be_start =
        survey->chosen.count == 0 && !survey->order->was_forgotten && id.len >= ID_START_MIN;
    for (size_t i = 0; may_be_start && i < survey->count; i++) {
        if (str_equal(str_head(survey->sessions[i].opening.session_id, id.len), id))
            choose(survey, &survey->sessions[i].opening);
    }
    if (may_be_start && survey->chosen.count > 1)
        return error_set_code(err, EINVAL, "%zu sessions start with '%.*s': give more of the id",
                              survey->chosen.count, STR_ARG(id));
    /* The store may hold rows that never passed through this ledger. */
    if (survey->chosen.count == 0)
        map_put(&survey->chosen, id, survey);
    return 0;
}

static void list(struct forget_order *order, const struct session *session)
{
    struct writer *out = &order->listing;
    write_open(out, NULL, '{');
    write_text(out, "session_id", session->opening.session_id);
    write_text(out, "agent_source", session->opening.agent_source);
    write_text(out, "title", session->title);
    write_text(out, "cwd", session->opening.cwd);
    write_time(out, "started", session->first_ms);
    write_int(out, "calls", session->totals.calls);
    write_close(out, '}');
    if (order->first_ms == 0 || (session->first_ms != 0 && session->first_ms < order->first_ms))
        order->first_ms = session->first_ms;
}

static void complete_order(struct survey *survey)
{
    struct forget_order *order = survey->order;
    write_open(&order->listing, NULL, '[');
    for (size_t i = 0; i < survey->count; i++) {
        const struct session *session = &survey->sessions[i];
        const struct origin *opening = &session->opening;
        if (!map_get(&survey->chosen, session_of(survey->merger, opening)->opening.session_id))
            continue;
        if (session->merged_into.len == 0)
            list(order, session);
        else
            map_put(&survey->chosen, opening->session_id, survey);
    }
    write_close(&order->listing, ']');
    buf_clear(&order->sessions);
    struct str id;
    for (size_t cursor = 0; map_next(&survey->chosen, &cursor, &id);) {
        buf_printf(&order->sessions, "%.*s%c", STR_ARG(id), '\0');
        if (gate_bare_id(id).len > 0)
            buf_printf(&order->sessions, "%.*s%c", STR_ARG(gate_bare_id(id)), '\0');
    }
}

struct ledger_rows sessions_load_all(struct merger *merger)
{
    sqlite3_stmt *query =
        LEDGER_BIND(merger->ledger, "ledger/sessions#after", INT_ARG(0), INT_ARG(-1));
    return ledger_load_all(merger->ledger, query, &merger->arena, &session_fields);
}

int merger_survey(struct merger *merger, struct forget_order *order, struct error *err)
{
    struct ledger_rows rows = sessions_load_all(merger);
    struct survey survey = {merger, order, rows.items, rows.count};
    int rc = 0;
    if (order->folders.len > 0)
        choose_by_project(&survey);
    else
        rc = choose_by_id(&survey, str_of(buf_cstr(&order->sessions)), err);
    if (rc == 0)
        complete_order(&survey);
    map_release(&survey.chosen, NULL);
    map_release(&survey.folders, NULL);
    free(rows.items);
    return rc;
}
