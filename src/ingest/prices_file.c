/* A price file: the built-in one and the user's are read by the same rules. */
#include "prices_file.h"

#include <stdlib.h>
#include <string.h>

#define WEB_SEARCH_KEY "web_search_usd_per_call"

struct entry {
    const char *id;
    const char *vendor; /* NULL in a flat file */
    json_t *value;
};

struct entries {
    struct entry *items;
    size_t count;
    size_t capacity;
};

static struct vendor_price *vendor_named(struct prices *prices, const char *name)
{
    struct vendor_price *vendor = map_get(&prices->vendors, str_of(name));
    if (vendor)
        return vendor;
    vendor = xmalloc(sizeof(*vendor));
    vendor->web_search = PRICE_UNLISTED;
    vendor->surcharges_cache_writes = strcmp(name, "anthropic") == 0;
    map_put(&prices->vendors, str_of(name), vendor);
    return vendor;
}

static const char *vendor_by_family(struct str id)
{
    struct str key = prices_model_key(id);
    if (str_starts(key, "claude-"))
        return "anthropic";
    return str_starts(key, "gpt-") ? "openai" : NULL;
}

static int read_web_search(struct prices *prices, json_t *by_vendor, struct error *err)
{
    if (by_vendor && !json_is_object(by_vendor))
        return error_set(err, "'" WEB_SEARCH_KEY "' must be an object of vendors");
    const char *name;
    json_t *value;
    json_object_foreach(by_vendor, name, value)
    {
        if (price_read(&vendor_named(prices, name)->web_search, name, value, err) < 0)
            return error_wrap(err, "'" WEB_SEARCH_KEY "'");
    }
    return 0;
}

/* Tells {"<vendor>": {"<id>": {...}}} from {"<id>": {...}}. */
static bool is_vendor_group(const struct prices *prices, const char *name, json_t *members)
{
    if (!json_is_object(members) || json_is_number(json_object_get(members, "input")))
        return false;
    if (map_get(&prices->vendors, str_of(name)))
        return true;
    const char *key;
    json_t *value;
    json_object_foreach(members, key, value)
    {
        if (!json_is_object(value) || strcmp(key, "long_context") == 0 ||
            strcmp(key, CHANGES_KEY) == 0)
            return false;
    }
    return json_object_size(members) > 0;
}

static void add_entry(struct entries *entries, struct entry entry)
{
    entries->items = xgrow(entries->items, &entries->capacity, entries->count + 1, sizeof(entry));
    entries->items[entries->count++] = entry;
}

static void collect_entries(const struct prices *prices, json_t *models, struct entries *entries)
{
    const char *name, *id;
    json_t *member, *value;
    json_object_foreach(models, name, member)
    {
        if (!is_vendor_group(prices, name, member)) {
            add_entry(entries, (struct entry){name, NULL, member});
            continue;
        }
        json_object_foreach(member, id, value) add_entry(entries, (struct entry){id, name, value});
    }
}

static int shorter_id_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    size_t a_len = strlen(a->id), b_len = strlen(b->id);
    if (a_len != b_len)
        return a_len < b_len ? -1 : 1;
    return strcmp(a->id, b->id);
}

/* An entry starts from the prices that its id had before, perhaps those of a plainer id. */
static int read_entry(struct prices *prices, const struct entry *entry, enum price_layer layer,
                      struct error *err)
{
    struct str id = str_of(entry->id);
    if (id.len == 0)
        return error_set(err, "the id is empty");
    const struct price_history *same = map_get(&prices->models, id);
    const struct price_history *before = same ? same : prices_find(prices, id, INT64_MAX);
    struct price_history *history = arena_alloc(&prices->arena, sizeof(*history));
    *history = before ? *before : (struct price_history){0};
    history->id = arena_copy(&prices->arena, id);
    history->is_built_in = layer == PRICES_BUILT_IN || (same && same->is_built_in);
    const char *vendor = entry->vendor ? entry->vendor : vendor_by_family(id);
    const struct price_reading reading = {&prices->arena, layer,
                                          vendor ? vendor_named(prices, vendor) : NULL};
    if (price_history_read(history, entry->value, &reading, err) < 0)
        return -1;
    map_put(&prices->models, id, history);
    return 0;
}

static int read_models(struct prices *prices, json_t *models, enum price_layer layer,
                       struct error *err)
{
    if (models && !json_is_object(models))
        return error_set(err, "'models' must be an object of model ids");
    struct entries entries = {0};
    collect_entries(prices, models, &entries);
    if (entries.count > 0)
        qsort(entries.items, entries.count, sizeof(entries.items[0]), shorter_id_first);
    if (layer == PRICES_IMPORTED)
        prices->imported_models = entries.count;
    int rc = 0;
    for (size_t i = 0; i < entries.count && rc == 0; i++) {
        const struct entry *entry = &entries.items[i];
        if (i > 0 && strcmp(entry->id, entries.items[i - 1].id) == 0)
            rc = error_set(err, "model '%.200s' is listed twice", entry->id);
        else if (read_entry(prices, entry, layer, err) < 0)
            rc = error_wrap(err, "model '%.200s'", entry->id);
    }
    free(entries.items);
    return rc;
}

static int check_outline(json_t *document, struct error *err)
{
    static const char *const known[] = {
        "version", "source", "as_of", "unit", "keys", WEB_SEARCH_KEY, "models", NULL,
    };
    if (!json_is_object(document))
        return error_set(err, "expected an object such as {\"models\": {}}");
    const json_t *version = json_object_get(document, "version");
    double number = version ? json_number_value(version) : PLAIN_VERSION;
    if (number > DATED_VERSION) {
        return error_set(err, "'version' is %g, and this release reads versions %d and %d", number,
                         PLAIN_VERSION, DATED_VERSION);
    }
    if (number != PLAIN_VERSION && number != DATED_VERSION)
        return error_set(err, "'version' must be the number %d or %d", PLAIN_VERSION,
                         DATED_VERSION);
    const char *key;
    json_t *value;
    json_object_foreach(document, key, value)
    {
        if (!str_is_any(str_of(key), known))
            return error_set(err, "unknown key '%.100s'; prices belong under 'models'", key);
    }
    return 0;
}

json_t *price_document_parse(struct str text, size_t flags, struct error *err)
{
    text = str_skip_bom(text);
    if (str_trim(text).len == 0)
        return json_object();
    json_error_t problem;
    json_t *document = json_loadb(text.ptr, text.len, JSON_REJECT_DUPLICATES | flags, &problem);
    if (!document) {
        error_set(err, "line %d is not valid JSON: %s", problem.line, problem.text);
    } else if (check_outline(document, err) < 0) {
        json_decref(document);
        return NULL;
    }
    return document;
}

static struct str note_of(struct prices *prices, const json_t *document, const char *key)
{
    return arena_copy(&prices->arena, str_of(json_string_value(json_object_get(document, key))));
}

int prices_overlay(struct prices *prices, struct str text, enum price_layer layer,
                   struct error *err)
{
    json_t *document = price_document_parse(text, JSON_DECODE_INT_AS_REAL, err);
    if (!document)
        return -1;
    if (layer == PRICES_IMPORTED) {
        prices->imported_source = note_of(prices, document, "source");
        prices->imported_as_of = note_of(prices, document, "as_of");
    }
    int rc = read_web_search(prices, json_object_get(document, WEB_SEARCH_KEY), err);
    if (rc == 0)
        rc = read_models(prices, json_object_get(document, "models"), layer, err);
    json_decref(document);
    return rc;
}
