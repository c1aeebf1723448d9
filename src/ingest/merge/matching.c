/* Calls that share no id, matched one to one by their counts. Each time the calls with one key
 * change, the matching is decided afresh from all of them, so their order of arrival never shows.
 */
#include "parts.h"

#include <stdlib.h>

#define UNMATCHED SIZE_MAX

/* The calls with one key, highest class first. Those that are one call form a group, which is
 * known by the index of its first member. */
struct matching {
    const struct call_entry *calls;
    size_t count;
    size_t *group_of;
    int64_t *last_class; /* of each group: it takes one call of each class */
};

static int by_class_then_time(const void *left, const void *right)
{
    const struct call_entry *a = left;
    const struct call_entry *b = right;
    if (a->call.match_class != b->call.match_class)
        return a->call.match_class > b->call.match_class ? -1 : 1;
    if (a->origin.time_ms != b->origin.time_ms)
        return a->origin.time_ms < b->origin.time_ms ? -1 : 1;
    return str_compare(a->call.id, b->call.id);
}

static bool may_be_one(const struct call_entry *first, const struct call_entry *call,
                       bool needs_same_output)
{
    if (call->call.match_class == MATCH_UNJOINED && first->origin.rank != RANK_OTLP)
        return false;
    return !needs_same_output || first->call.tokens.output == call->call.tokens.output;
}

/* Puts a call into the group nearest in time, among those of the calls before `class_start`. */
static void join_nearest(struct matching *matching, size_t index, size_t class_start,
                         bool needs_same_output)
{
    const struct call_entry *call = &matching->calls[index];
    size_t nearest = UNMATCHED;
    int64_t least_ms = INT64_MAX;
    for (size_t group = 0; group < class_start; group++) {
        const struct call_entry *first = &matching->calls[group];
        int64_t apart_ms = llabs(first->origin.time_ms - call->origin.time_ms);
        if (matching->group_of[group] == group && apart_ms < least_ms &&
            matching->last_class[group] != call->call.match_class &&
            may_be_one(first, call, needs_same_output)) {
            nearest = group;
            least_ms = apart_ms;
        }
    }
    matching->group_of[index] = nearest;
    if (nearest != UNMATCHED)
        matching->last_class[nearest] = call->call.match_class;
}

static void form_groups(struct matching *matching)
{
    const struct call_entry *calls = matching->calls;
    for (size_t start = 0, end = 0; start < matching->count; start = end) {
        while (end < matching->count &&
               calls[end].call.match_class == calls[start].call.match_class)
            end++;
        for (size_t i = start; i < end; i++)
            join_nearest(matching, i, start, true);
        for (size_t i = start; i < end; i++) {
            if (matching->group_of[i] == UNMATCHED)
                join_nearest(matching, i, start, false);
            if (matching->group_of[i] == UNMATCHED)
                matching->group_of[i] = i;
        }
    }
}

static void borrow(struct call_entry *shown, const struct call *hidden)
{
    if (hidden->tokens.output > shown->matched_output)
        shown->matched_output = hidden->tokens.output;
    if (hidden->reported_cost.known)
        shown->matched_cost = hidden->reported_cost;
    if (hidden->duration_ms.known)
        shown->matched_duration_ms = hidden->duration_ms;
    if (hidden->ttft_ms.known)
        shown->matched_ttft_ms = hidden->ttft_ms;
}

/* The best source of each group stands for it, and borrows what the others know. */
static void save_groups(struct merger *merger, const struct matching *matching)
{
    const struct call_entry *old = matching->calls;
    struct call_entry *entries = xcalloc(matching->count, sizeof(*entries));
    size_t *shown = xcalloc(matching->count, sizeof(*shown)); /* for each group */
    for (size_t i = 0; i < matching->count; i++) {
        size_t group = matching->group_of[i];
        if (group == i || old[i].origin.rank > old[shown[group]].origin.rank)
            shown[group] = i;
        entries[i] = (struct call_entry){
            .origin = old[i].origin,
            .call = old[i].call,
            .is_in_messages = old[i].is_in_messages,
        };
    }
    for (size_t i = 0; i < matching->count; i++) {
        size_t stands_for_it = shown[matching->group_of[i]];
        entries[i].is_hidden = stands_for_it != i;
        if (entries[i].is_hidden)
            borrow(&entries[stands_for_it], &old[i].call);
    }
    for (size_t i = 0; i < matching->count; i++)
        call_save(merger, &old[i], &entries[i], false);
    free(shown);
    free(entries);
}

static void match(struct merger *merger, int64_t key)
{
    struct ledger *ledger = merger->ledger;
    struct ledger_rows rows =
        ledger_load_all(ledger, LEDGER_BIND(ledger, "ledger/calls#matching", INT_ARG(key)),
                        &merger->arena, &call_fields);
    if (rows.count == 0)
        return;
    qsort(rows.items, rows.count, sizeof(struct call_entry), by_class_then_time);
    struct matching matching = {
        .calls = rows.items,
        .count = rows.count,
        .group_of = xcalloc(rows.count, sizeof(*matching.group_of)),
        .last_class = xcalloc(rows.count, sizeof(*matching.last_class)),
    };
    form_groups(&matching);
    save_groups(merger, &matching);
    free(matching.last_class);
    free(matching.group_of);
    free(rows.items);
}

void matching_note(struct merger *merger, int64_t key)
{
    struct str bytes = STR_BYTES_OF(key);
    if (key == 0 || map_get(&merger->match_keys, bytes))
        return;
    int64_t *noted = arena_alloc(&merger->arena, sizeof(*noted));
    *noted = key;
    map_put(&merger->match_keys, bytes, noted);
}

void matching_flush(struct merger *merger)
{
    const int64_t *key;
    for (size_t at = 0; (key = map_next(&merger->match_keys, &at, NULL));)
        match(merger, *key);
    map_release(&merger->match_keys, NULL);
}
