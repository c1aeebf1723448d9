/* LiteLLM's table, in dollars per token, as a price file of ours. A model whose prices ours cannot
 * express exactly is left out, and so stays unpriced. */
#include "prices_file.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"

#include <math.h>

#define TOKENS_PER_PRICE 1e6
#define DOLLARS_PER_TOKEN_MAX 1.0
#define SOURCE_MAX_BYTES 500
#define INPUT_COST "input_cost_per_token"
#define OUTPUT_COST "output_cost_per_token"

static const struct {
    const char *theirs;
    const char *ours;
    bool zero_is_none; /* a write "for 0" is one without a surcharge */
} token_keys[] = {
    {INPUT_COST, "input"},
    {OUTPUT_COST, "output"},
    {"cache_read_input_token_cost", "cache_read"},
    {"cache_creation_input_token_cost", "cache_write", true},
    {"cache_creation_input_token_cost_above_1hr", "cache_write_1h", true},
    {"cache_creation_input_token_cost_above_12hr", "cache_write_1h", true},
};

/* One model on its way. */
struct conversion {
    struct span entry;
    struct arena arena;
    struct error *err;
    bool failed;
    bool is_inexact;
};

static json_t *rounded(double number)
{
    return json_real(round(number * PRICE_SCALE) / PRICE_SCALE);
}

/* NAN when it is not given. */
static double cost_in(struct conversion *conversion, struct span object, const char *key,
                      const char *suffix)
{
    const char *name = *suffix ? arena_printf(&conversion->arena, "%s%s", key, suffix).ptr : key;
    struct span value = span_get(object, name);
    double cost;
    if (!span_given(value))
        return NAN;
    if (span_double(value, &cost) && cost >= 0 && cost <= DOLLARS_PER_TOKEN_MAX)
        return cost;
    conversion->failed = true;
    error_set(conversion->err, "'%s' must be from 0 to 1 dollar a token, not %.*s", name,
              STR_ARG(text_cut(span_source(value), 40)));
    return NAN;
}

static json_t *convert_tier(struct conversion *conversion, struct span object, const char *suffix)
{
    json_t *tier = json_object();
    for (size_t i = 0; i < COUNT_OF(token_keys); i++) {
        double cost = cost_in(conversion, object, token_keys[i].theirs, suffix) * TOKENS_PER_PRICE;
        if (cost > 0 || (cost == 0 && !token_keys[i].zero_is_none))
            json_object_set_new(tier, token_keys[i].ours, rounded(cost));
    }
    conversion->is_inexact |= !json_object_get(tier, "input") || !json_object_get(tier, "output");
    double output = cost_in(conversion, object, OUTPUT_COST, suffix);
    double reasoning = cost_in(conversion, object, "output_cost_per_reasoning_token", suffix);
    conversion->is_inexact |= !isnan(reasoning) && reasoning != output;
    return tier;
}

static void add_long_context(struct conversion *conversion, json_t *model, json_t *tier,
                             int64_t above)
{
    conversion->is_inexact |= above < 1 || json_object_get(model, "long_context");
    json_object_set_new(tier, "above", json_integer(above));
    json_object_set_new(model, "long_context", tier);
}

/* As keys such as input_cost_per_token_above_200k_tokens. */
static json_t *convert_thresholds(struct conversion *conversion)
{
    static const char prefix[] = INPUT_COST "_above_", ending[] = "k_tokens";
    json_t *model = convert_tier(conversion, conversion->entry, "");
    struct span name, value;
    for (struct span_cursor at = span_members(conversion->entry);
         span_next_member(&at, &name, &value);) {
        struct str key = span_raw(name);
        if (!str_starts(key, prefix) || !str_ends(key, ending) || !span_given(value))
            continue;
        struct str digits =
            str_skip(str_head(key, key.len - sizeof(ending) + 1), sizeof(prefix) - 1);
        struct str suffix = arena_copy(&conversion->arena, str_skip(key, sizeof(INPUT_COST) - 1));
        int64_t thousands;
        if (!str_to_int(digits, &thousands) || thousands < 0 || thousands > INT32_MAX)
            thousands = 0;
        add_long_context(conversion, model, convert_tier(conversion, conversion->entry, suffix.ptr),
                         thousands * 1000);
    }
    return model;
}

/* As a list of tiers, each with the range of prompts that it is for. NULL when there is none. */
static json_t *convert_ranges(struct conversion *conversion)
{
    json_t *model = NULL;
    struct span tier;
    for (struct span_cursor at = span_elements(span_get(conversion->entry, "tiered_pricing"));
         span_next_element(&at, &tier);) {
        struct span least = {0};
        struct span_cursor range = span_elements(span_get(tier, "range"));
        (void)span_next_element(&range, &least);
        if (model)
            add_long_context(conversion, model, convert_tier(conversion, tier, ""),
                             span_int_or(least, 0));
        else
            model = convert_tier(conversion, tier, "");
    }
    return model;
}

/* A service tier is a multiplier only where it raises input and output alike. */
static void add_speed(struct conversion *conversion, json_t *model, const char *suffix,
                      const char *key)
{
    struct span entry = conversion->entry;
    double input =
        cost_in(conversion, entry, INPUT_COST, suffix) / cost_in(conversion, entry, INPUT_COST, "");
    double output = cost_in(conversion, entry, OUTPUT_COST, suffix) /
                    cost_in(conversion, entry, OUTPUT_COST, "");
    if (input > 0 && fabs(input - output) * PRICE_SCALE < 1)
        json_object_set_new(model, key, rounded(input));
}

static void add_number(json_t *model, const char *key, struct span value)
{
    double number;
    if (span_double(value, &number) && number > 0)
        json_object_set_new(model, key, rounded(number));
}

static bool is_for_text(struct span entry)
{
    static const char *const modes[] = {"", "chat", "responses", "completion", NULL};
    return span_type(entry) == SPAN_OBJECT && str_is_any(span_raw(span_get(entry, "mode")), modes);
}

/* The table also has 0 for what a plan covers and for what nobody has filled in. */
static bool is_all_zero(const json_t *model)
{
    return json_number_value(json_object_get(model, "input")) == 0 &&
           json_number_value(json_object_get(model, "output")) == 0;
}

/* NULL when it is left out, or has failed. */
static json_t *convert_model(struct conversion *conversion)
{
    if (!is_for_text(conversion->entry))
        return NULL;
    conversion->is_inexact = false;
    json_t *model = convert_ranges(conversion);
    if (!model)
        model = convert_thresholds(conversion);
    struct span specific, search;
    SPAN_PICK(conversion->entry, {"provider_specific_entry", &specific},
              {"search_context_cost_per_query", &search});
    add_speed(conversion, model, "_priority", "fast");
    add_speed(conversion, model, "_ultrafast", "ultrafast");
    add_number(model, "fast", span_get(specific, "fast"));
    add_number(model, "us_only", span_get(specific, "us"));
    add_number(model, "web_search", span_get(search, "search_context_size_medium"));
    if (!conversion->failed && !conversion->is_inexact && !is_all_zero(model))
        return model;
    json_decref(model);
    return NULL;
}

static int convert_models(json_t *models, struct span table, struct price_import *import,
                          struct error *err)
{
    struct conversion conversion = {.err = err};
    struct span name;
    int64_t entries = 0;
    for (struct span_cursor at = span_members(table);
         !conversion.failed && span_next_member(&at, &name, &conversion.entry); entries++) {
        arena_clear(&conversion.arena);
        struct str id = span_text(&conversion.arena, name);
        json_t *model = id.len > 0 ? convert_model(&conversion) : NULL;
        if (model)
            json_object_set_new(models, id.ptr, model);
        if (conversion.failed)
            error_wrap(err, "model '%.200s'", id.ptr);
    }
    arena_release(&conversion.arena);
    import->models = (int64_t)json_object_size(models);
    import->skipped = entries - import->models;
    if (!conversion.failed && import->models == 0)
        return error_set(err, "it is not LiteLLM's table: no model in it has an '" INPUT_COST
                              "' and an '" OUTPUT_COST "'");
    return conversion.failed ? -1 : 0;
}

json_t *litellm_convert(struct price_import *import, struct error *err)
{
    struct span table;
    if (span_parse(import->table, &table, err) < 0)
        return NULL;
    json_t *models = json_object();
    if (convert_models(models, table, import, err) < 0) {
        json_decref(models);
        return NULL;
    }
    char now[CLOCK_TEXT_SIZE];
    struct buf source = BUF_INIT;
    clock_format(clock_now_ms(), now);
    text_add_repaired(&source, text_cut(import->source, SOURCE_MAX_BYTES));
    json_t *document = json_pack("{s:i, s:s, s:s, s:o}", "version", PLAIN_VERSION, "source",
                                 buf_cstr(&source), "as_of", now, "models", models);
    buf_release(&source);
    return document;
}
