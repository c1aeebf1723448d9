/* What the journal and the spool hold. The first line is a source, and each other line a body from
 * it: a hook, or a row or memo of tma1's own. */
#include "fuzz.h"
#include "rig.h"

#include "tma1/agents/agent.h"
#include "tma1/sensors/build_event.h"

#define TIME_MS INT64_C(1798193400000)

static size_t count_of(const struct records *records)
{
    size_t count = 0;
    for (const struct record *record = records->first; record; record = record->next)
        count++;
    return count;
}

/* `merger` may be NULL. */
static void take_hook(struct merger *merger, const struct envelope *hook)
{
    struct records whole = {0}, skimmed = {0};
    agents_read_hook(hook, &whole);
    agents_skim_hook(hook, &skimmed);
    assert(count_of(&whole) == count_of(&skimmed));
    assert(!whole.last || whole.last->kind == RECORD_EVENT);
    rig_check(&whole, NULL);
    if (merger)
        merger_add(merger, &whole, false);
    records_release(&skimmed);
    records_release(&whole);
}

void fuzz_hooks(struct str input)
{
    struct envelope hook = {.time_ms = TIME_MS};
    struct str rest = input;
    if (!str_split(&rest, '\n', &hook.source) || !envelope_is_word(hook.source))
        return;
    struct merger *merger = fuzz_goes_deep(input) ? rig_begin() : NULL;
    struct arena arena = {0};
    struct build_event event;
    for (; str_split(&rest, '\n', &hook.body); hook.time_ms++) {
        hook.id = arena_printf(&arena, "%lld", (long long)hook.time_ms);
        if (str_is(hook.source, OWN_ROW_SOURCE))
            (void)build_event_decode(&arena, &hook, &event);
        else if (!str_is(hook.source, MEMO_SOURCE))
            take_hook(merger, &hook);
        else if (merger)
            merger_add_memo(merger, &hook);
    }
    if (merger)
        rig_end();
    arena_release(&arena);
}
