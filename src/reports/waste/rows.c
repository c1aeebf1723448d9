#include "rows.h"

#include "tma1/reports/session_row.h"

#include <string.h>

enum {
    TIME = 2,
    THREAD,
    FIRST_OWN_CELL
};

/* Most texts have no escape, and need no copy. */
static struct str text_of(struct arena *arena, struct span cell)
{
    struct str raw = span_raw(cell);
    return raw.len > 0 && memchr(raw.ptr, '\\', raw.len) ? span_text(arena, cell) : raw;
}

struct audit_call waste_row_call(struct arena *arena, const struct span cells[],
                                 const struct filter *filter)
{
    enum {
        PURPOSE = FIRST_OWN_CELL,
        MODEL,
        INPUT,
        OUTPUT,
        REASONING,
        READ,
        WRITE,
        WRITE_LONG,
        SEARCHES,
        SPEED,
        US_ONLY,
        CONTEXT,
        COST,
        IS_SELECTED
    };
    int64_t time_ms = span_int_or(cells[TIME], 0);
    return (struct audit_call){
        .time_ms = time_ms,
        .thread = text_of(arena, cells[THREAD]),
        .purpose = span_raw(cells[PURPOSE]),
        .billable =
            {
                .model = text_of(arena, cells[MODEL]),
                .input = span_int_or(cells[INPUT], 0),
                .output = span_int_or(cells[OUTPUT], 0),
                .cache_read = span_int_or(cells[READ], 0),
                .cache_write = span_int_or(cells[WRITE], 0),
                .cache_write_long = span_int_or(cells[WRITE_LONG], 0),
                .web_searches = span_int_or(cells[SEARCHES], 0),
                .speed = span_raw(cells[SPEED]),
                .us_only = span_is_true(cells[US_ONLY]),
                .time_ms = time_ms,
            },
        .reasoning = span_int_or(cells[REASONING], 0),
        .context = span_int_or(cells[CONTEXT], 0),
        .cost = span_billionths(cells[COST]),
        .is_priced = span_given(cells[COST]),
        .is_selected = span_int_or(cells[IS_SELECTED], 0) != 0 && time_ms >= filter->from_ms &&
                       time_ms < filter->before_ms,
    };
}

struct audit_tool waste_row_tool(struct arena *arena, const struct span cells[])
{
    enum {
        ID = FIRST_OWN_CELL,
        NAME,
        KIND,
        FILES,
        COMMAND,
        OUTCOME,
        VERDICT,
        ERROR,
        DURATION,
        BYTES
    };
    /* A test run that is piped into `tail` exits with 0. */
    bool has_failed = span_is(cells[OUTCOME], "failed") || span_is(cells[VERDICT], "failed");
    return (struct audit_tool){
        .start_ms = span_int_or(cells[TIME], 0),
        .duration_ms = span_int_or(cells[DURATION], 0),
        .result_bytes = span_int_or(cells[BYTES], 0),
        .thread = text_of(arena, cells[THREAD]),
        .id = text_of(arena, cells[ID]),
        .name = text_of(arena, cells[NAME]),
        .kind = span_raw(cells[KIND]),
        .files = text_of(arena, cells[FILES]),
        .command = text_of(arena, cells[COMMAND]),
        .error = text_of(arena, cells[ERROR]),
        .has_succeeded = span_is(cells[OUTCOME], "ok") && !has_failed,
        .has_failed = has_failed,
        .was_stopped = span_is(cells[OUTCOME], "denied") || span_is(cells[OUTCOME], "interrupted"),
    };
}
