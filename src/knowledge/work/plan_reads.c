/* Plans with their progress, and what their sessions spent, which the store knows. */
#include "leases.h"
#include "operations.h"
#include "plans.h"

#include "tma1/reports/session_row.h"
#include "tma1/store/reads.h"
#include "tma1/store/sql.h"

/* A plan whose answer waits for the store. */
struct waiting_plan {
    struct str members; /* what is known of it, as JSON without the braces */
    struct span sessions;
};

struct waiting_plans {
    struct waiting_plan *plans;
    size_t count;
    bool is_listing;
};

static struct waiting_plan describe(struct corpus *corpus, struct listed plan)
{
    struct writer out = {0};
    struct str title = plan_title(corpus, plan.project, plan.ref);
    struct str status = plan_status(corpus, plan.project, plan.ref);
    struct str sessions = CORPUS_TEXT(corpus, "knowledge/work/plans#sessions",
                                      TEXT_ARG(plan.project), TEXT_ARG(plan.ref));
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/work/plans#row", TEXT_ARG(plan.project),
                                    TEXT_ARG(plan.ref), TEXT_ARG(title), TEXT_ARG(status));
    write_open(&out, NULL, '{');
    while (db_next(&corpus->db, row))
        db_write_columns(&out, row);
    struct waiting_plan waiting = {arena_copy(corpus->arena, str_skip(buf_str(&out.text), 1)),
                                   {sessions.ptr, sessions.len}};
    buf_release(&out.text);
    return waiting;
}

static bool has_session(struct arena *arena, struct span sessions, struct str id)
{
    struct span session;
    for (struct span_cursor at = span_elements(sessions); span_next_element(&at, &session);) {
        if (str_equal(span_text(arena, session), id))
            return true;
    }
    return false;
}

/* `body` is NULL when the store could not answer. */
static void write_plan(struct writer *out, const struct waiting_plan *plan, const struct str *body)
{
    buf_add_str(&out->text, plan->members);
    write_span(out, "sessions", plan->sessions);
    if (!body) {
        write_null(out, "spent");
        return;
    }
    struct arena arena = {0};
    struct spending sum = {0};
    struct span_cursor rows = result_rows(*body);
    for (struct session_row row; session_row_next(&rows, &arena, &row); arena_clear(&arena)) {
        if (has_session(&arena, plan->sessions, row.id))
            spending_add(&sum, &row.spent);
    }
    arena_release(&arena);
    write_open(out, "spent", '{');
    spending_write(out, &sum);
    write_close(out, '}');
}

static int nothing_more(struct errand *errand)
{
    (void)errand;
    return 0;
}

static void on_spending(const struct str bodies[], const struct error *failure, void *arg)
{
    struct errand *errand = arg;
    const struct waiting_plans *waiting = errand->context;
    struct writer *out = &errand->out;
    if (failure)
        write_text(out, "spent_unknown", str_of(failure->message));
    if (waiting->is_listing) {
        write_open(out, "plans", '[');
        for (size_t i = 0; i < waiting->count; i++) {
            write_open(out, NULL, '{');
            write_plan(out, &waiting->plans[i], bodies);
            write_close(out, '}');
        }
        write_close(out, ']');
    } else {
        buf_add_char(&out->text, ',');
        write_plan(out, waiting->plans, bodies);
    }
    errand_resume(errand, nothing_more);
}

static void ask_for_spending(struct errand *errand)
{
    const struct waiting_plans *waiting = errand->context;
    struct buf ids = BUF_INIT, condition = BUF_INIT, statement = BUF_INIT;
    for (size_t i = 0; i < waiting->count; i++) {
        struct span_cursor at = span_elements(waiting->plans[i].sessions);
        for (struct span session; span_next_element(&at, &session);) {
            buf_add_cstr(&ids, ids.len > 0 ? ", " : "");
            sql_add_value(&ids,
                          &(struct sql_value){SQL_TEXT, span_text(&errand->chore.arena, session)});
        }
    }
    if (ids.len > 0) {
        SQL_RENDER(&condition, "knowledge/work/spending",
                   SQL_ARG_FRAGMENT("sessions", buf_str(&ids)));
        SQL_RENDER(&statement, "reports/sessions#rows",
                   SQL_ARG_FRAGMENT("conditions", buf_str(&condition)));
    }
    store_read_all(errand->chore.knowledge->store, &statement, 1, on_spending, errand);
    buf_release(&ids);
    buf_release(&condition);
    buf_release(&statement);
}

static void answer_later(struct errand *errand, const struct listed plans[], size_t count,
                         bool is_listing)
{
    struct arena *arena = errand->corpus->arena;
    struct waiting_plans *waiting = arena_alloc(arena, sizeof(*waiting));
    *waiting = (struct waiting_plans){arena_alloc(arena, (count + 1) * sizeof(*waiting->plans)),
                                      count, is_listing};
    for (size_t i = 0; i < count; i++)
        waiting->plans[i] = describe(errand->corpus, plans[i]);
    errand->context = waiting;
    errand->then = ask_for_spending;
}

int run_plans(struct errand *errand)
{
    struct str status = argument_trimmed(&errand->arguments, "status");
    struct db_arg project;
    if (errand_scope_to_list(errand, &project) < 0 ||
        (status.len > 0 && choice_find(status, plan_statuses, "status", &errand->err) < 0))
        return -1;
    leases_lapse(errand->corpus);
    struct page page = page_asked(
        errand, CORPUS_BIND(errand->corpus, "knowledge/work/plans#list", project, TEXT_ARG(status)),
        KEYS_FALL);
    page_write_totals(&errand->out, &page);
    answer_later(errand, page.rows, page.count, true);
    return 0;
}

int run_plan(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    struct listed plan;
    if (find_labelled(errand, "knowledge/work/plans#project_of", "plan", &plan) < 0)
        return -1;
    leases_lapse(corpus);
    db_write_rows(&errand->out, "notes", &corpus->db,
                  CORPUS_BIND(corpus, "knowledge/work/plans#notes", TEXT_ARG(plan.project),
                              TEXT_ARG(plan.ref)));
    sqlite3_stmt *rows = CORPUS_BIND(corpus, "knowledge/work/plans#steps", TEXT_ARG(plan.project),
                                     TEXT_ARG(plan.ref));
    struct page steps = page_read(corpus, rows, KEYS_RISE, STR_EMPTY, LISTING_LIMIT_MAX);
    page_write_rows(errand, "steps", &steps, answer_task);
    write_bool(&errand->out, "steps_truncated", steps.next.len > 0);
    answer_later(errand, &plan, 1, false);
    return 0;
}
