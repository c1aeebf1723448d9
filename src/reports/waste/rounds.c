/* The first round finds the sessions that the filter selects. Each later one audits some. */
#include "tma1/reports/waste.h"

#include "rows.h"
#include "tally.h"

#include "tma1/base/text.h"
#include "tma1/reports/session_row.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <stdlib.h>

#define ROUND_MAX_SESSIONS 250
#define ROUND_MAX_ROWS 20000

struct member {
    struct tally_session session;
    int64_t row_count; /* of calls and tools */
    bool is_in_round;
    struct audit audit;
};

struct waste {
    const struct filter *filter;
    struct str wanted;
    bool has_members;
    struct member **members;
    size_t member_count;
    size_t member_capacity;
    struct map members_by_key;
    size_t round_first;
    size_t round_end;
    struct buf key;
    struct tally tally;
};

int waste_parse_limit(struct str text, size_t *limit, struct error *err)
{
    int64_t number = WASTE_DEFAULT_LIMIT;
    if (text.len > 0 && (!str_to_int(text, &number) || number < 1 || number > WASTE_MAX_LIMIT))
        return error_set(err, "limit '%.*s' is not a number from 1 to %d",
                         STR_ARG(text_cut(text, 100)), WASTE_MAX_LIMIT);
    *limit = (size_t)number;
    return 0;
}

struct waste *waste_new(const struct filter *filter, struct str session)
{
    struct waste *waste = xcalloc(1, sizeof(*waste));
    waste->filter = filter;
    waste->wanted = arena_copy(&waste->tally.arena, session);
    return waste;
}

void waste_free(struct waste *waste)
{
    if (!waste)
        return;
    free((void *)waste->members);
    map_release(&waste->members_by_key, NULL);
    buf_release(&waste->key);
    tally_release(&waste->tally);
    free(waste);
}

static void ask_sessions(const struct waste *waste, struct buf statements[WASTE_READS])
{
    struct buf source = BUF_INIT, of_calls = BUF_INIT, of_sessions = BUF_INIT;
    if (waste->wanted.len > 0) {
        SQL_RENDER(&of_calls, "reports/sessions#id_starts", SQL_ARG_TEXT("id", waste->wanted));
        buf_add_str(&of_sessions, buf_str(&of_calls));
    }
    filter_add_usage_source(&source, waste->filter);
    filter_add_conditions(&of_calls, waste->filter, FILTER_ALL);
    filter_add_conditions(&of_sessions, waste->filter, FILTER_ACTIVE | FILTER_AGENT);
    SQL_RENDER(&statements[0], "reports/waste#spent", SQL_ARG_FRAGMENT("source", buf_str(&source)),
               SQL_ARG_FRAGMENT("conditions", buf_str(&of_calls)));
    SQL_RENDER(&statements[1], "reports/sessions#rows",
               SQL_ARG_FRAGMENT("conditions", buf_str(&of_sessions)));
    buf_release(&source);
    buf_release(&of_calls);
    buf_release(&of_sessions);
}

static void ask_round(struct waste *waste, struct buf statements[WASTE_READS])
{
    struct buf sessions = BUF_INIT, selected = BUF_INIT;
    int64_t row_count = 0;
    waste->round_first = waste->round_end;
    while (waste->round_end < waste->member_count && row_count < ROUND_MAX_ROWS &&
           waste->round_end - waste->round_first < ROUND_MAX_SESSIONS) {
        struct member *member = waste->members[waste->round_end++];
        member->is_in_round = true;
        tally_sum(&row_count, member->row_count);
        sql_add_to_list(&sessions, member->session.id);
    }
    filter_add_conditions(&selected, waste->filter, FILTER_PROJECT | FILTER_MODEL);
    SQL_RENDER(&statements[0], "reports/waste#calls",
               SQL_ARG_FRAGMENT("selected", buf_str(&selected)),
               SQL_ARG_FRAGMENT("sessions", buf_str(&sessions)));
    SQL_RENDER(&statements[1], "reports/waste#tools",
               SQL_ARG_FRAGMENT("sessions", buf_str(&sessions)));
    buf_release(&sessions);
    buf_release(&selected);
}

bool waste_ask(struct waste *waste, struct buf statements[WASTE_READS])
{
    if (!waste->has_members)
        ask_sessions(waste, statements);
    else if (waste->round_end < waste->member_count)
        ask_round(waste, statements);
    else
        return false;
    return true;
}

static struct str key_of(struct waste *waste, struct str agent, struct str id)
{
    buf_clear(&waste->key);
    buf_add_str(&waste->key, agent);
    buf_add_char(&waste->key, '\0');
    buf_add_str(&waste->key, id);
    return buf_str(&waste->key);
}

static void add_member(struct waste *waste, struct tally_session session, int64_t calls)
{
    struct member *member = arena_alloc(&waste->tally.arena, sizeof(*member));
    *member = (struct member){.session = session, .row_count = calls};
    map_put(&waste->members_by_key, key_of(waste, session.agent, session.id), member);
    waste->members = (struct member **)xgrow((void *)waste->members, &waste->member_capacity,
                                             waste->member_count + 1, sizeof(struct member *));
    waste->members[waste->member_count++] = member;
    waste->tally.session_count++;
}

/* A whole id means that session alone, even where others begin with it. */
static void take_spending(struct waste *waste, struct str body, bool is_whole_id)
{
    enum {
        AGENT,
        SESSION,
        COST,
        UNPRICED,
        CALLS,
        CELL_COUNT
    };
    struct span cells[CELL_COUNT];
    struct tally *tally = &waste->tally;
    for (struct span_cursor rows = result_rows(body); result_next_row(&rows, cells, CELL_COUNT);) {
        struct tally_session session = {.agent = span_text(&tally->arena, cells[AGENT]),
                                        .id = span_text(&tally->arena, cells[SESSION])};
        int64_t calls = span_int_or(cells[CALLS], 0);
        if (is_whole_id && !str_equal(session.id, waste->wanted))
            continue;
        tally_sum(&tally->spent, span_int_or(cells[COST], 0));
        tally_sum(&tally->unpriced_calls, span_int_or(cells[UNPRICED], 0));
        if (session.id.len > 0 && calls > 0)
            add_member(waste, session, calls);
    }
}

static int compare_members(const void *left, const void *right)
{
    const struct member *a = *(struct member *const *)left, *b = *(struct member *const *)right;
    int order = str_compare(a->session.id, b->session.id);
    return order != 0 ? order : str_compare(a->session.agent, b->session.agent);
}

static void take_sessions(struct waste *waste, const struct str bodies[WASTE_READS])
{
    struct arena *arena = &waste->tally.arena;
    struct session_row row;
    bool is_whole_id = false;
    if (waste->wanted.len > 0) {
        for (struct span_cursor rows = result_rows(bodies[1]);
             session_row_next(&rows, arena, &row);)
            is_whole_id |= str_equal(row.id, waste->wanted);
    }
    take_spending(waste, bodies[0], is_whole_id);
    for (struct span_cursor rows = result_rows(bodies[1]); session_row_next(&rows, arena, &row);) {
        struct member *member = map_get(&waste->members_by_key, key_of(waste, row.agent, row.id));
        if (member) {
            member->session.title = row.title;
            member->session.project_root = row.project_root;
            member->row_count = row.spent.calls;
            tally_sum(&member->row_count, row.tool_calls);
        }
    }
    if (waste->member_count > 0)
        qsort((void *)waste->members, waste->member_count, sizeof(struct member *),
              compare_members);
    waste->has_members = true;
}

/* NULL for another agent's session of the same id. */
static struct audit *audit_of(struct waste *waste, const struct span cells[])
{
    key_of(waste, span_raw(cells[0]), STR_EMPTY);
    span_add_text(&waste->key, cells[1], SIZE_MAX);
    struct member *member = map_get(&waste->members_by_key, buf_str(&waste->key));
    return member && member->is_in_round ? &member->audit : NULL;
}

static void take_round(struct waste *waste, const struct str bodies[WASTE_READS],
                       const struct prices *prices)
{
    struct arena texts = {0};
    struct span cells[WASTE_ROW_MAX_CELLS];
    for (size_t read = 0; read < WASTE_READS; read++) {
        for (struct span_cursor rows = result_rows(bodies[read]);
             result_next_row(&rows, cells, COUNT_OF(cells));) {
            struct audit *audit = audit_of(waste, cells);
            if (audit && read == 0)
                audit_add_call(audit, waste_row_call(&texts, cells, waste->filter));
            else if (audit)
                audit_add_tool(audit, waste_row_tool(&texts, cells));
        }
    }
    for (size_t i = waste->round_first; i < waste->round_end; i++) {
        struct member *member = waste->members[i];
        audit_follow(&member->audit, prices);
        tally_add(&waste->tally, &member->session, &member->audit);
        audit_release(&member->audit);
        member->is_in_round = false;
    }
    arena_release(&texts);
}

void waste_take(struct waste *waste, const struct str bodies[WASTE_READS],
                const struct prices *prices)
{
    if (waste->has_members)
        take_round(waste, bodies, prices);
    else
        take_sessions(waste, bodies);
}

void waste_write(struct writer *out, struct waste *waste, size_t limit)
{
    write_open(out, NULL, '{');
    write_int(out, "version", 1);
    tally_write(out, &waste->tally, &waste->filter->projects, limit);
    tally_write_growth(out, &waste->tally);
    write_close(out, '}');
}
