/* A model's prices over time. An entry's own keys hold always, and each of its changes from its
 * date on, until a later one gives the same key. */
#include "prices_file.h"

#include "tma1/base/clock.h"
#include "tma1/base/order.h"

#include <stdlib.h>
#include <string.h>

#define CHANGES_MAX 200

struct change {
    int64_t from_ms;
    json_t *keys;
};

const struct model_price *price_history_at(const struct price_history *history, int64_t time_ms)
{
    for (size_t i = history->count; i > 0; i--) {
        if (history->periods[i - 1].from_ms <= time_ms)
            return &history->periods[i - 1];
    }
    return NULL;
}

bool prices_parse_time(struct str time, int64_t *ms)
{
    struct str clock = str_skip(time, strlen("2026-01-02T"));
    bool has_offset = str_ends(clock, "Z") || str_ends(clock, "z") || str_contains(clock, "+") ||
                      str_contains(clock, "-");
    return has_offset && clock_parse(time, ms);
}

int price_change_time(const json_t *change, int64_t *from_ms, struct error *err)
{
    struct str time = str_of(json_string_value(json_object_get(change, FROM_KEY)));
    if (prices_parse_time(time, from_ms))
        return 0;
    return error_set(err,
                     "'" FROM_KEY "' must be a time with its offset, such as "
                     "2026-11-01T00:00:00+01:00, not '%.*s'",
                     STR_ARG(str_head(time, CLOCK_TEXT_SIZE)));
}

/* Returns the place of the period that begins then, which it adds if there is none. */
static size_t begin_period(struct price_history *history, int64_t from_ms)
{
    struct model_price *periods = history->periods;
    size_t place = 0;
    while (place < history->count && periods[place].from_ms < from_ms)
        place++;
    if (place < history->count && periods[place].from_ms == from_ms)
        return place;
    memmove(&periods[place + 1], &periods[place], (history->count++ - place) * sizeof(*periods));
    if (place > 0)
        periods[place] = periods[place - 1];
    else
        model_price_init(&periods[place]);
    periods[place].from_ms = from_ms;
    return place;
}

static int apply(struct price_history *history, struct change change,
                 const struct price_reading *reading, struct error *err)
{
    const char *other_key = change.from_ms == PRICE_ALWAYS ? CHANGES_KEY : FROM_KEY;
    for (size_t i = begin_period(history, change.from_ms); i < history->count; i++) {
        struct model_price *period = &history->periods[i];
        period->layer = reading->layer;
        if (!period->vendor)
            period->vendor = reading->vendor;
        if (model_price_read(period, change.keys, other_key, err) < 0)
            return -1;
    }
    return 0;
}

static int earlier_change_first(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return compare_numbers(a->from_ms, b->from_ms);
}

static int apply_changes(struct price_history *history, json_t *list,
                         const struct price_reading *reading, struct error *err)
{
    struct change changes[CHANGES_MAX];
    size_t count = json_array_size(list);
    for (size_t i = 0; i < count; i++) {
        changes[i].keys = json_array_get(list, i);
        if (price_change_time(changes[i].keys, &changes[i].from_ms, err) < 0)
            return error_wrap(err, "change %zu", i + 1);
    }
    qsort(changes, count, sizeof(*changes), earlier_change_first);
    for (size_t i = 0; i < count; i++) {
        const char *from = json_string_value(json_object_get(changes[i].keys, FROM_KEY));
        if (i > 0 && changes[i].from_ms == changes[i - 1].from_ms)
            return error_set(err, "two changes are from %s", from);
        if (apply(history, changes[i], reading, err) < 0)
            return error_wrap(err, "from %s", from);
    }
    return 0;
}

int price_history_read(struct price_history *history, json_t *entry,
                       const struct price_reading *reading, struct error *err)
{
    if (!json_is_object(entry))
        return error_set(err, "expected an object such as {\"input\": 3, \"output\": 15}");
    json_t *changes = json_object_get(entry, CHANGES_KEY);
    size_t count = json_array_size(changes);
    if (changes && (!json_is_array(changes) || count > CHANGES_MAX))
        return error_set(err, "'" CHANGES_KEY "' must be a list of at most %d", CHANGES_MAX);
    struct model_price *periods =
        arena_alloc(reading->arena, (history->count + 1 + count) * sizeof(*periods));
    if (history->count > 0)
        memcpy(periods, history->periods, history->count * sizeof(*periods));
    history->periods = periods;
    bool is_only_dated = count > 0 && json_object_size(entry) == 1;
    if (!is_only_dated && apply(history, (struct change){PRICE_ALWAYS, entry}, reading, err) < 0)
        return -1;
    return apply_changes(history, changes, reading, err);
}

static int earlier_instant_first(const void *left, const void *right)
{
    return compare_numbers(*(const int64_t *)left, *(const int64_t *)right);
}

size_t prices_changes(const struct prices *prices, int64_t **instants)
{
    size_t count = 0, capacity = 0;
    *instants = NULL;
    const struct price_history *history;
    for (size_t cursor = 0; (history = map_next(&prices->models, &cursor, NULL));) {
        for (size_t i = history->periods[0].from_ms == PRICE_ALWAYS; i < history->count; i++) {
            *instants = xgrow(*instants, &capacity, count + 1, sizeof(**instants));
            (*instants)[count++] = history->periods[i].from_ms;
        }
    }
    if (count > 0)
        qsort(*instants, count, sizeof(**instants), earlier_instant_first);
    return count;
}
