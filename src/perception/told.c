#include "told.h"

#include "tma1/base/json_writer.h"

#define MEMO_VERSION 1

static size_t index_of(const struct told *told, int64_t key)
{
    size_t index = 0;
    while (index < told->count && told->sayings[index].key != key)
        index++;
    return index;
}

const struct saying *told_find(const struct told *told, int64_t key, moment since)
{
    size_t index = index_of(told, key);
    return index < told->count && told->sayings[index].last_at >= since ? &told->sayings[index]
                                                                        : NULL;
}

/* The key's own place, a free one, or that of the oldest. */
static struct saying *place_for(struct told *told, int64_t key)
{
    size_t index = index_of(told, key);
    if (index < SAYINGS_KEPT) {
        told->count += index == told->count;
        return &told->sayings[index];
    }
    struct saying *oldest = told->sayings;
    for (size_t i = 1; i < SAYINGS_KEPT; i++) {
        if (told->sayings[i].last_at < oldest->last_at)
            oldest = &told->sayings[i];
    }
    return oldest;
}

const struct saying *told_add(struct told *told, int64_t key, moment since, moment now)
{
    const struct saying *before = told_find(told, key, since);
    const struct saying saying = {key, before ? before->first_at : now, now};
    struct saying *place = place_for(told, key);
    *place = saying;
    return place;
}

static void write_numbers(struct writer *out, const char *name, const int64_t numbers[],
                          size_t count)
{
    write_open(out, name, '[');
    for (size_t i = 0; i < count; i++)
        write_int(out, NULL, numbers[i]);
    write_close(out, ']');
}

static void read_numbers(struct span array, int64_t *const numbers[], size_t count)
{
    struct span_cursor cursor = span_elements(array);
    struct span element;
    for (size_t i = 0; i < count && span_next_element(&cursor, &element); i++)
        *numbers[i] = span_int_or(element, 0);
}

void told_encode(const struct told *told, struct buf *memo)
{
    struct writer out = {0};
    write_open(&out, NULL, '{');
    write_int(&out, "version", MEMO_VERSION);
    write_int(&out, "context_window", told->context_window);
    write_int(&out, "compacted_at", told->compacted_at);
    write_int(&out, "interrupted_at", told->interrupted_at);
    const struct baseline *base = &told->baseline;
    const int64_t baseline[] = {base->at,    base->project,          base->focus,
                                base->build, base->build_had_failed, base->change_ms};
    write_numbers(&out, "baseline", baseline, COUNT_OF(baseline));
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if (told->rule_at[rule] != 0)
            write_int(&out, rule_names[rule], told->rule_at[rule]);
    }
    write_open(&out, "sayings", '[');
    for (const struct saying *saying = told->sayings; saying < told->sayings + told->count;
         saying++) {
        const int64_t numbers[] = {saying->key, saying->first_at, saying->last_at};
        write_numbers(&out, NULL, numbers, COUNT_OF(numbers));
    }
    write_close(&out, ']');
    write_close(&out, '}');
    buf_add_str(memo, buf_str(&out.text));
    buf_release(&out.text);
}

void told_decode(struct told *told, struct str memo)
{
    struct span root, element;
    if (span_parse(memo, &root, NULL) < 0 ||
        span_int_or(span_get(root, "version"), 0) != MEMO_VERSION)
        return;
    if (told->context_window == 0)
        told->context_window = span_int_or(span_get(root, "context_window"), 0);
    told->compacted_at =
        later_of(told->compacted_at, span_int_or(span_get(root, "compacted_at"), 0));
    told->interrupted_at =
        later_of(told->interrupted_at, span_int_or(span_get(root, "interrupted_at"), 0));
    struct baseline base = {0};
    int64_t *const baseline[] = {&base.at,    &base.project,          &base.focus,
                                 &base.build, &base.build_had_failed, &base.change_ms};
    read_numbers(span_get(root, "baseline"), baseline, COUNT_OF(baseline));
    if (base.at > told->baseline.at)
        told->baseline = base;
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        told->rule_at[rule] =
            later_of(told->rule_at[rule], span_int_or(span_get(root, rule_names[rule]), 0));
    for (struct span_cursor at = span_elements(span_get(root, "sayings"));
         span_next_element(&at, &element);) {
        struct saying saying = {0};
        int64_t *const numbers[] = {&saying.key, &saying.first_at, &saying.last_at};
        read_numbers(element, numbers, COUNT_OF(numbers));
        if (!told_find(told, saying.key, saying.last_at))
            *place_for(told, saying.key) = saying;
    }
}
