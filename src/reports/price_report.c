#include "tma1/reports/price_report.h"

#include "tma1/base/map.h"
#include "tma1/base/money.h"
#include "tma1/ingest/prices_listing.h"
#include "tma1/store/result.h"

#include <stdlib.h>
#include <strings.h>

enum {
    MODEL,
    CALLS,
    FIRST,
    LAST,
    INPUT,
    OUTPUT,
    READ,
    WRITE,
    WRITE_LONG,
    SEARCHES,
    FAST,
    ULTRAFAST,
    US_ONLY,
    CELL_COUNT
};

struct use {
    int64_t calls;
    int64_t cost;
    int64_t unpriced_calls;
};

static bool is_wanted(const struct price_report *report, struct str id)
{
    if (report->model.len > 0)
        return str_equal(id, report->model);
    struct str search = report->search;
    for (size_t i = 0; i + search.len <= id.len; i++) {
        if (search.len == 0 || strncasecmp(id.ptr + i, search.ptr, search.len) == 0)
            return true;
    }
    return false;
}

/* By the id that prices them, which several of the agents' ids may share. */
static void sum_uses(struct map *uses, struct str body, const struct prices *prices,
                     struct arena *arena)
{
    struct span cells[4];
    for (struct span_cursor rows = result_rows(body);
         result_next_row(&rows, cells, COUNT_OF(cells));) {
        struct str id = prices_id_for(prices, span_text(arena, cells[0]), INT64_MAX);
        struct use *use = map_get_or_add(uses, id, sizeof(*use));
        use->calls += span_int_or(cells[1], 0);
        use->cost += span_int_or(cells[2], 0);
        use->unpriced_calls += span_int_or(cells[3], 0);
    }
}

static void write_models(struct writer *out, const struct price_report *report,
                         const struct prices *prices, const struct map *uses)
{
    static const struct use unused = {0};
    struct listed_model *models;
    size_t count = prices_list(prices, &models);
    bool wants_all = report->wants_all || report->search.len > 0 || report->model.len > 0;
    int64_t omitted = 0;
    write_open(out, "models", '[');
    for (size_t i = 0; i < count; i++) {
        const struct use *use = map_get(uses, models[i].id);
        bool is_omitted = !use && models[i].is_only_imported && !wants_all;
        omitted += is_omitted;
        if (is_omitted || !is_wanted(report, models[i].id))
            continue;
        use = use ? use : &unused;
        write_open(out, NULL, '{');
        write_text(out, "model", models[i].id);
        prices_write_model(out, prices, models[i].id);
        write_int(out, "calls", use->calls);
        if (use->cost == 0 && use->unpriced_calls > 0 && use->unpriced_calls >= use->calls)
            write_null(out, "cost_usd");
        else
            write_real(out, "cost_usd", (double)use->cost / NANOS_PER_DOLLAR);
        write_int(out, "unpriced_calls", use->unpriced_calls);
        write_close(out, '}');
    }
    write_close(out, ']');
    write_int(out, "omitted", omitted);
    free(models);
}

/* Tries the least call that needs each key. One that lacks none of them lacks a long tier's. */
static void write_missing(struct writer *out, const struct prices *prices, struct str model,
                          const int64_t sums[])
{
    bool is_listed = prices_id_for(prices, model, sums[FIRST]).len > 0;
    const struct {
        const char *key;
        bool is_needed;
        struct billable call;
    } probes[] = {
        {"input", true, {.input = 1}},
        {"output", true, {.output = 1}},
        {"cache_read", sums[READ] > 0, {.cache_read = 1}},
        {"cache_write", sums[WRITE] > sums[WRITE_LONG], {.cache_write = 1}},
        {"cache_write_1h", sums[WRITE_LONG] > 0, {.cache_write = 1, .cache_write_long = 1}},
        {"fast", sums[FAST] > 0, {.input = 1, .speed = STR("fast")}},
        {"ultrafast", sums[ULTRAFAST] > 0, {.input = 1, .speed = STR("ultrafast")}},
        {"us_only", sums[US_ONLY] > 0, {.input = 1, .us_only = true}},
        {"web_search", sums[SEARCHES] > 0, {.web_searches = 1}},
    };
    size_t count = 0;
    write_bool(out, "listed", is_listed);
    write_open(out, "missing", '[');
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        struct billable call = probes[i].call;
        int64_t nanos;
        call.model = model;
        call.time_ms = sums[FIRST];
        if (probes[i].is_needed && !prices_cost(prices, &call, &nanos)) {
            write_text(out, NULL, str_of(probes[i].key));
            count++;
        }
    }
    if (count == 0)
        write_text(out, NULL, STR("long_context"));
    write_close(out, ']');
}

static void write_unpriced(struct writer *out, const struct price_report *report,
                           const struct prices *prices, struct arena *arena)
{
    struct span cells[CELL_COUNT];
    write_open(out, "unpriced", '[');
    for (struct span_cursor rows = result_rows(report->unpriced);
         result_next_row(&rows, cells, CELL_COUNT);) {
        struct str model = span_text(arena, cells[MODEL]);
        struct str id = prices_id_for(prices, model, INT64_MAX);
        if (!is_wanted(report, model) && !(id.len > 0 && is_wanted(report, id)))
            continue;
        int64_t sums[CELL_COUNT] = {0};
        for (size_t i = CALLS; i < CELL_COUNT; i++)
            sums[i] = span_int_or(cells[i], 0);
        write_open(out, NULL, '{');
        write_text(out, "model", model);
        write_int(out, "calls", sums[CALLS]);
        write_int(out, "tokens", sums[INPUT] + sums[OUTPUT] + sums[READ] + sums[WRITE]);
        write_time(out, "first", sums[FIRST]);
        write_time(out, "last", sums[LAST]);
        write_missing(out, prices, model, sums);
        write_close(out, '}');
    }
    write_close(out, ']');
}

void price_report_write(struct writer *out, const struct price_report *report,
                        const struct prices *prices)
{
    struct arena arena = {0};
    struct map uses = {0};
    sum_uses(&uses, report->used, prices, &arena);
    write_models(out, report, prices, &uses);
    write_unpriced(out, report, prices, &arena);
    prices_write_import(out, prices);
    map_release(&uses, free);
    arena_release(&arena);
}
