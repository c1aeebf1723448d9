#include "tma1/ingest/prices_listing.h"

#include "prices_file.h"

#include "tma1/base/clock.h"

#include <stdlib.h>

static const char *const layer_names[PRICE_LAYER_COUNT] = {"built-in", "imported", "own"};

static int by_id(const void *left, const void *right)
{
    const struct listed_model *a = left, *b = right;
    return str_compare(a->id, b->id);
}

size_t prices_list(const struct prices *prices, struct listed_model **models)
{
    size_t count = 0;
    *models = xcalloc(prices->models.count, sizeof(**models));
    const struct price_history *history;
    for (size_t cursor = 0; (history = map_next(&prices->models, &cursor, NULL));) {
        bool is_own = history->periods[history->count - 1].layer == PRICES_OWN;
        (*models)[count++] = (struct listed_model){history->id, !is_own && !history->is_built_in};
    }
    qsort(*models, count, sizeof(**models), by_id);
    return count;
}

struct str prices_id_for(const struct prices *prices, struct str model, int64_t time_ms)
{
    const struct price_history *history = prices_find(prices, model, time_ms);
    return history ? history->id : STR_EMPTY;
}

static void write_period(struct writer *out, const struct model_price *period)
{
    write_text(out, "source", str_of(layer_names[period->layer]));
    model_price_write(out, period);
}

void prices_write_model(struct writer *out, const struct prices *prices, struct str id)
{
    const struct price_history *history = map_get(&prices->models, id);
    const struct model_price *present = price_history_at(history, clock_now_ms());
    if (present)
        write_period(out, present);
    if (history->periods[history->count - 1].from_ms == PRICE_ALWAYS)
        return;
    write_open(out, "periods", '[');
    for (size_t i = 0; i < history->count; i++) {
        write_open(out, NULL, '{');
        if (history->periods[i].from_ms != PRICE_ALWAYS)
            write_time(out, FROM_KEY, history->periods[i].from_ms);
        write_period(out, &history->periods[i]);
        write_close(out, '}');
    }
    write_close(out, ']');
}

void prices_write_import(struct writer *out, const struct prices *prices)
{
    if (prices->imported_as_of.len == 0) {
        write_null(out, "imported");
        return;
    }
    write_open(out, "imported", '{');
    write_text(out, "source", prices->imported_source);
    write_text(out, "at", prices->imported_as_of);
    write_int(out, "models", (int64_t)prices->imported_models);
    write_close(out, '}');
}
