#include "tally.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/money.h"
#include "tma1/store/reads.h"

#include <stdlib.h>

#define WARNING_PERCENT 80
/* A session is listed under its budget for this long after its last activity. */
#define LISTED_MS MS_PER_DAY

/* The sessions' statement follows those of the periods. */
#define SESSIONS BUDGETS_MAX

enum {
    ROOT,
    COST,
    UNPRICED,
    AGENT,
    SESSION,
    TITLE,
    LAST,
    CELLS
};

struct meter {
    bool is_by_session;
    struct str project;
    struct tally blank;
};

struct reading {
    struct meter meters[BUDGETS_MAX];
    size_t count;
    struct tallies tallies;
    tallies_done done;
    void *arg;
};

int64_t budget_scope(const struct budget *budget)
{
    struct hash hash = {0};
    hash_add(&hash, str_of(period_names[budget->period]));
    hash_add(&hash, budget->project);
    hash_add(&hash, budget->zone_name);
    return (int64_t)(hash.low >> 1);
}

enum level budget_level(const struct budget *budget, const struct tally *tally)
{
    if (tally->spent >= budget->limit)
        return LEVEL_OVER;
    return tally->spent >= budget->limit / 100 * WARNING_PERCENT ? LEVEL_WARNING : LEVEL_OK;
}

void tallies_add(struct tallies *tallies, struct tally tally)
{
    tallies->items = xgrow(tallies->items, &tallies->capacity, tallies->count + 1, sizeof(tally));
    tallies->items[tallies->count++] = tally;
}

void tallies_release(struct tallies *tallies)
{
    free(tallies->items);
    arena_release(&tallies->arena);
    *tallies = (struct tallies){0};
}

static void read_meter(struct tallies *tallies, const struct meter *meter, struct str body)
{
    struct arena *arena = &tallies->arena;
    struct tally tally = meter->blank;
    struct span cells[CELLS];
    for (struct span_cursor rows = result_rows(body); result_next_row(&rows, cells, CELLS);) {
        if (meter->project.len > 0 && !path_within(span_text(arena, cells[ROOT]), meter->project))
            continue;
        tally.spent += span_int_or(cells[COST], 0);
        tally.unpriced_calls += span_int_or(cells[UNPRICED], 0);
        if (!meter->is_by_session)
            continue;
        tally.agent_source = span_text(arena, cells[AGENT]);
        tally.session_id = span_text(arena, cells[SESSION]);
        tally.title = span_text(arena, cells[TITLE]);
        tally.last_ms = span_int_or(cells[LAST], 0);
        tallies_add(tallies, tally);
        tally = meter->blank;
    }
    if (!meter->is_by_session)
        tallies_add(tallies, tally);
}

static void on_read(const struct str bodies[], const struct error *failure, void *arg)
{
    struct reading *reading = arg;
    for (size_t i = 0; !failure && i < reading->count; i++) {
        const struct meter *meter = &reading->meters[i];
        read_meter(&reading->tallies, meter, bodies[meter->is_by_session ? SESSIONS : i]);
    }
    reading->done(&reading->tallies, failure, reading->arg);
    tallies_release(&reading->tallies);
    free(reading);
}

void tallies_read(struct store *store, struct ingest *ingest, const struct budgets *budgets,
                  int64_t at_ms, tallies_done done, void *arg)
{
    struct reading *reading = xmalloc(sizeof(*reading));
    *reading = (struct reading){.count = budgets->count, .done = done, .arg = arg};
    struct buf statements[SESSIONS + 1] = {0};
    struct str host, user;
    ingest_owner(ingest, &host, &user);
    for (size_t i = 0; i < budgets->count; i++) {
        const struct budget *budget = &budgets->items[i];
        struct meter *meter = &reading->meters[i];
        *meter = (struct meter){budget->period == PERIOD_SESSION,
                                arena_copy(&reading->tallies.arena, budget->project),
                                {budget_scope(budget), 0, INT64_MAX}};
        if (!meter->is_by_session)
            budget_bounds(budget, at_ms, &meter->blank.from_ms, &meter->blank.before_ms);
        struct buf *statement = &statements[meter->is_by_session ? SESSIONS : i];
        buf_clear(statement);
        SQL_RENDER(statement,
                   meter->is_by_session ? "reports/budgets#sessions" : "reports/budgets#period",
                   SQL_ARG_TEXT("host", host), SQL_ARG_TEXT("user", user),
                   SQL_ARG_INT("from", meter->blank.from_ms),
                   SQL_ARG_INT("before", meter->blank.before_ms));
    }
    store_read_all(store, statements, COUNT_OF(statements), on_read, reading);
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        buf_release(&statements[i]);
}

static void write_spent(struct writer *out, const struct budget *budget, const struct tally *tally)
{
    static const char *const level_names[] = {"ok", "warning", "over"};
    write_real(out, "spent_usd", (double)tally->spent / NANOS_PER_DOLLAR);
    write_real(out, "used_percent", 100.0 * (double)tally->spent / (double)budget->limit);
    write_int(out, "unpriced_calls", tally->unpriced_calls);
    write_text(out, "state", str_of(level_names[budget_level(budget, tally)]));
}

static void write_sessions(struct writer *out, const struct budget *budget,
                           const struct tallies *tallies, int64_t at_ms)
{
    static const struct tally nothing = {0};
    const struct tally *dearest = &nothing;
    int64_t scope = budget_scope(budget);
    write_open(out, "sessions", '[');
    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = &tallies->items[i];
        if (tally->scope != scope || tally->last_ms < at_ms - LISTED_MS)
            continue;
        if (tally->spent > dearest->spent ||
            (tally->spent == dearest->spent && tally->unpriced_calls > dearest->unpriced_calls))
            dearest = tally;
        if (budget_level(budget, tally) == LEVEL_OK)
            continue;
        write_open(out, NULL, '{');
        write_text(out, "agent", tally->agent_source);
        write_text(out, "session", tally->session_id);
        write_text_if_any(out, "title", tally->title);
        write_spent(out, budget, tally);
        write_close(out, '}');
    }
    write_close(out, ']');
    write_spent(out, budget, dearest);
}

static void write_period(struct writer *out, const struct budget *budget,
                         const struct tallies *tallies)
{
    int64_t scope = budget_scope(budget);
    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally *tally = &tallies->items[i];
        if (tally->scope != scope)
            continue;
        write_time(out, "start", tally->from_ms);
        write_time(out, "end", tally->before_ms);
        write_spent(out, budget, tally);
    }
}

void tallies_write(struct writer *out, const struct budgets *budgets, const struct tallies *tallies,
                   int64_t at_ms)
{
    write_open(out, NULL, '{');
    write_open(out, "budgets", '[');
    for (size_t i = 0; i < budgets->count; i++) {
        const struct budget *budget = &budgets->items[i];
        write_open(out, NULL, '{');
        budget_write(out, budget);
        if (budget->period == PERIOD_SESSION)
            write_sessions(out, budget, tallies, at_ms);
        else
            write_period(out, budget, tallies);
        write_close(out, '}');
    }
    write_close(out, ']');
    write_close(out, '}');
}
