#include "pricing.h"

#include "tma1/base/json_writer.h"
#include "tma1/base/log.h"

#include <stdlib.h>

#define EXACT_ID_PRIORITY 0
/* sql/schema/flows.sql knows this number. */
#define ONLY_IMPORTED_PRIORITY (-1)

/* In the ledger: a JSON array of the models whose rows may have to be deleted one day. */
#define PUBLISHED_NAME "priced_models"

/* In the ledger: the text of each file as it last was without a fault. */
static const char *const kept_names[PRICE_LAYER_COUNT] = {
    [PRICES_IMPORTED] = "imported_prices",
    [PRICES_OWN] = "own_prices",
};

/* Returns whether a file is not as it was. */
static bool restamp(struct pricing *pricing)
{
    bool has_changed = false;
    for (enum price_layer layer = PRICES_IMPORTED; layer < PRICE_LAYER_COUNT; layer++) {
        char *path = prices_layer_path(pricing->path, layer);
        struct stat info;
        struct stamp stamp = stat(path, &info) == 0 ? stamp_of(&info) : (struct stamp){0};
        has_changed |= !stamp_equal(stamp, pricing->stamps[layer]);
        pricing->stamps[layer] = stamp;
        free(path);
    }
    return has_changed;
}

static void keep(struct ledger *ledger, const struct price_files *files)
{
    for (enum price_layer layer = PRICES_IMPORTED; layer < PRICE_LAYER_COUNT; layer++) {
        char *kept = ledger_get_text(ledger, kept_names[layer]);
        if (!str_is(buf_str(&files->texts[layer]), kept))
            ledger_set(ledger, kept_names[layer], TEXT_ARG(buf_str(&files->texts[layer])));
        free(kept);
    }
}

static struct prices *kept_prices(struct ledger *ledger)
{
    struct price_files files = {0};
    for (enum price_layer layer = PRICES_IMPORTED; layer < PRICE_LAYER_COUNT; layer++) {
        char *kept = ledger_get_text(ledger, kept_names[layer]);
        buf_add_cstr(&files.texts[layer], kept);
        free(kept);
    }
    struct prices *prices = prices_parse(&files, NULL, NULL);
    price_files_release(&files);
    return prices ? prices : prices_load(NULL, NULL);
}

static void load(struct pricing *pricing, struct merger *merger)
{
    struct price_files files = {0};
    struct prices *prices = NULL;
    struct error err;
    if (price_files_read(&files, pricing->path, &err) == 0)
        prices = prices_parse(&files, pricing->path, &err);
    buf_clear(&pricing->warning);
    if (prices) {
        keep(merger->ledger, &files);
    } else {
        log_warn("prices not applied", LOG_TEXT("error", err.message));
        buf_printf(&pricing->warning, "your prices are not applied: %s\n", err.message);
        prices = kept_prices(merger->ledger);
    }
    price_files_release(&files);
    prices_free(pricing->prices);
    pricing->prices = prices;
    merger->prices = prices;
}

static void list_model(const struct base_price *price, void *models)
{
    if (!price->is_built_in)
        write_text(models, NULL, price->model);
}

static void note_published(struct merger *merger)
{
    struct writer models = {0};
    write_open(&models, NULL, '[');
    prices_visit(merger->prices, list_model, &models);
    write_close(&models, ']');
    ledger_set(merger->ledger, PUBLISHED_NAME, TEXT_ARG(buf_str(&models.text)));
    buf_release(&models.text);
}

void pricing_init(struct pricing *pricing, struct merger *merger, const struct config *config)
{
    *pricing = (struct pricing){.path = config_path(config, PRICES_FILE)};
    restamp(pricing);
    load(pricing, merger);
    char *published = ledger_get_text(merger->ledger, PUBLISHED_NAME);
    if (published[0] == '\0')
        note_published(merger);
    free(published);
}

void pricing_release(struct pricing *pricing)
{
    prices_free(pricing->prices);
    buf_release(&pricing->warning);
    free(pricing->path);
}

bool pricing_follow_files(struct pricing *pricing, struct merger *merger)
{
    bool has_changed = restamp(pricing);
    if (has_changed)
        load(pricing, merger);
    return has_changed;
}

static void put_price(const struct base_price *price, void *rows)
{
    bool is_only_imported = price->layer == PRICES_IMPORTED && !price->is_built_in;
    ROWS_PUT(rows, TABLE_PRICES, SQL_ARG_INT("ts", TIMELESS_MS),
             SQL_ARG_TEXT("model_pattern", price->model),
             SQL_ARG_INT("priority", is_only_imported ? ONLY_IMPORTED_PRIORITY : EXACT_ID_PRIORITY),
             SQL_ARG_REAL("input_price", price->input),
             SQL_ARG_REAL("output_price", price->output));
}

/* A row that is put again takes the place of its deletion. */
void pricing_publish(struct merger *merger)
{
    char *published = ledger_get_text(merger->ledger, PUBLISHED_NAME);
    struct span models, model;
    (void)span_parse(str_of(published), &models, NULL);
    for (struct span_cursor at = span_elements(models); span_next_element(&at, &model);)
        ROWS_DELETE(&merger->rows, TABLE_PRICES, SQL_ARG_INT("ts", TIMELESS_MS),
                    SQL_ARG_TEXT("model_pattern", span_text(&merger->arena, model)));
    free(published);
    prices_visit(merger->prices, put_price, &merger->rows);
    note_published(merger);
}
