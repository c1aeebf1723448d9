/* Model ids. Only wrappings that cannot change which model is meant are removed. */
#include "prices_list.h"

#include <ctype.h>
#include <string.h>

#define UNDOTTED_SIZE 64

static const char *const providers[] = {
    "anthropic/", "openai/", "google/", "gemini/", "models/", "bedrock/", "vertex_ai/",
};
static const char *const bedrock_prefixes[] = {
    "anthropic.",    "us.anthropic.", "eu.anthropic.",     "apac.anthropic.",
    "jp.anthropic.", "au.anthropic.", "global.anthropic.",
};
/* In a pattern, '#' is any digit. */
static const char *const context_markers[] = {"[1m]", "[1M]"};
static const char *const bedrock_versions[] = {"-v#:#", "-v#"};
static const char *const dates[] = {"-20######", "-20##-##-##", "@20######"};

static bool ends_like(struct str id, const char *pattern)
{
    size_t len = strlen(pattern);
    if (id.len <= len)
        return false;
    const char *tail = id.ptr + id.len - len;
    for (size_t i = 0; i < len; i++) {
        bool matches = pattern[i] == '#' ? isdigit((unsigned char)tail[i]) : tail[i] == pattern[i];
        if (!matches)
            return false;
    }
    return true;
}

static bool drop_suffix(struct str *id, const char *const patterns[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (ends_like(*id, patterns[i])) {
            id->len -= strlen(patterns[i]);
            return true;
        }
    }
    return false;
}

static bool drop_prefix(struct str *id, const char *const prefixes[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (str_starts(*id, prefixes[i])) {
            *id = str_skip(*id, strlen(prefixes[i]));
            return true;
        }
    }
    return false;
}

/* Removes the outermost wrapping. Returns false when none is left. */
static bool unwrap(struct str *id)
{
    if (drop_suffix(id, context_markers, COUNT_OF(context_markers)) ||
        drop_prefix(id, providers, COUNT_OF(providers)))
        return true;
    if (drop_prefix(id, bedrock_prefixes, COUNT_OF(bedrock_prefixes))) {
        drop_suffix(id, bedrock_versions, COUNT_OF(bedrock_versions));
        return true;
    }
    return drop_suffix(id, dates, COUNT_OF(dates));
}

struct str prices_model_key(struct str model)
{
    while (unwrap(&model))
        continue;
    return model;
}

/* Copilot and OpenRouter write "claude-sonnet-4.5" for "claude-sonnet-4-5". */
static bool undot(struct str *id, char room[UNDOTTED_SIZE])
{
    if (!str_starts(*id, "claude-") || !str_copy(room, UNDOTTED_SIZE, *id))
        return false;
    char *dot = strchr(room, '.');
    if (!dot)
        return false;
    *dot = '-';
    *id = str_of(room);
    return true;
}

/* An import lists many forms of one id, which must not hide the user's price for a plainer one. */
const struct price_history *prices_find(const struct prices *prices, struct str model,
                                        int64_t time_ms)
{
    const struct price_history *imported = NULL;
    char room[UNDOTTED_SIZE];
    do {
        const struct price_history *history = map_get(&prices->models, model);
        const struct model_price *price = history ? price_history_at(history, time_ms) : NULL;
        if (!price)
            continue;
        if (price->layer == PRICES_OWN || (!imported && history->is_built_in))
            return history;
        if (!imported)
            imported = history;
    } while (model.ptr != room && (unwrap(&model) || undot(&model, room)));
    return imported;
}
