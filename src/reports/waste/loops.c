/* The same attempt, failing in the same way again and again. */
#include "parts.h"

#include "tma1/base/arena.h"
#include "tma1/base/buf.h"
#include "tma1/base/map.h"

#define LOOP_MIN_FAILURES 3
/* More calls than this between two failures are other work. */
#define LOOP_MAX_GAP_CALLS 5
#define LOOP_MAX_GAP_MS (5 * MS_PER_MINUTE)

/* The failures of one attempt so far. */
struct loop {
    const struct audit_tool *first; /* NULL while there are none */
    const struct audit_tool *last;
    int64_t failures;
};

/* The calls from the one that saw the first failure to the one that asked for the last. */
static void end_loop(const struct search *search, struct loop *loop)
{
    if (loop->failures >= LOOP_MIN_FAILURES) {
        struct waste_case found = {
            .kind = WASTE_FAILURE_LOOP,
            .time_ms = loop->first->start_ms,
            .tool = loop->first,
            .failures = loop->failures,
        };
        for (struct audit_call *call = loop->first->next; call < loop->last->next; call++) {
            if (!call->is_in_loop)
                search_claim(&found, call, billed_tokens(call) + call->billable.output, call->cost,
                             call->is_priced);
            call->is_in_loop = true;
        }
        search_report(search, &found);
    }
    *loop = (struct loop){0};
}

static bool was_stopped_between(const struct audit_tool *earlier, const struct audit_tool *later)
{
    for (const struct audit_tool *tool = earlier + 1; tool < later; tool++) {
        if (tool->was_stopped && str_equal(tool->thread, later->thread))
            return true;
    }
    return false;
}

/* After a pause or a refusal, someone may have changed something and asked for another try. */
static bool goes_on(const struct loop *loop, const struct audit_tool *tool)
{
    const struct audit_tool *last = loop->last;
    return last && str_equal(tool->error, last->error) &&
           tool->next - last->next <= LOOP_MAX_GAP_CALLS &&
           tool->start_ms - (last->start_ms + last->duration_ms) < LOOP_MAX_GAP_MS &&
           !was_stopped_between(last, tool);
}

static void add_failure(const struct search *search, struct loop *loop,
                        const struct audit_tool *tool)
{
    if (!goes_on(loop, tool)) {
        end_loop(search, loop);
        loop->first = tool;
    } else if (tool->next <= loop->last->next) {
        return; /* asked for together, so no retry */
    }
    loop->last = tool;
    loop->failures++;
}

/* The loop of each attempt that has failed. A zeroed one is empty. */
struct attempts {
    struct map loops;
    struct arena arena;
    struct buf key;
};

/* NULL until the attempt has failed. */
static struct loop *loop_of(struct attempts *attempts, const struct audit_tool *tool)
{
    struct buf *key = &attempts->key;
    buf_clear(key);
    buf_add_str(key, tool->thread);
    buf_add_char(key, '\0');
    buf_add_str(key, tool->name);
    buf_add_char(key, '\0');
    buf_add_str(key, str_or(tool->command, tool->files));
    struct loop *loop = map_get(&attempts->loops, buf_str(key));
    if (!loop && tool->has_failed) {
        loop = arena_alloc(&attempts->arena, sizeof(*loop));
        *loop = (struct loop){0};
        map_put(&attempts->loops, buf_str(key), loop);
    }
    return loop;
}

void search_failure_loops(const struct search *search)
{
    const struct audit *audit = search->audit;
    struct attempts attempts = {0};
    for (size_t i = 0; i < audit->tool_count; i++) {
        const struct audit_tool *tool = &audit->tools[i];
        struct loop *loop = tool->next ? loop_of(&attempts, tool) : NULL;
        if (loop && tool->has_failed)
            add_failure(search, loop, tool);
        else if (loop && tool->has_succeeded)
            end_loop(search, loop);
    }
    /* Loops may overlap, so those still open are ended in an order that no hash decides. */
    for (size_t i = 0; i < audit->tool_count; i++) {
        if (audit->tools[i].has_failed)
            end_loop(search, loop_of(&attempts, &audit->tools[i]));
    }
    buf_release(&attempts.key);
    map_release(&attempts.loops, NULL);
    arena_release(&attempts.arena);
}
