#include "statusline_print.h"

#include "tma1/base/clock.h"
#include "tma1/cli/terminal.h"
#include "tma1/reports/session_print.h"

#include <inttypes.h>

/* Anything beyond these is a mistake in the input. */
#define FIGURE_MAX 1e9
#define SECONDS_MAX INT64_C(99999999999)

static const struct {
    const char *member;
    const char *label;
} windows[] = {{"five_hour", "5h"}, {"seven_day", "week"}};

static bool write_figure(struct writer *out, const char *name, struct span value)
{
    double figure;
    bool is_usable = span_double(value, &figure) && figure >= 0 && figure <= FIGURE_MAX;
    if (is_usable)
        write_real(out, name, figure);
    return is_usable;
}

/* 0 when it is no time. */
static int64_t instant_of(struct span seconds)
{
    int64_t count = span_int_or(seconds, 0);
    return count > 0 && count <= SECONDS_MAX ? count * MS_PER_SECOND : 0;
}

/* A window that has reset since the session's last call says nothing of the present. */
static void write_limit(struct writer *out, const char *name, struct span window, int64_t now_ms)
{
    int64_t resets_ms = instant_of(span_get(window, "resets_at"));
    if (span_type(window) != SPAN_OBJECT || (resets_ms != 0 && resets_ms <= now_ms))
        return;
    write_open(out, name, '{');
    write_figure(out, "used_percent", span_get(window, "used_percentage"));
    if (resets_ms != 0)
        write_time(out, "resets_at", resets_ms);
    write_close(out, '}');
}

void statusline_write(struct writer *out, struct span input, struct span answer, int64_t now_ms)
{
    struct span model, cost, context, cache, limits;
    SPAN_PICK(input, {"model", &model}, {"cost", &cost}, {"context_window", &context},
              {"prompt_cache", &cache}, {"rate_limits", &limits});
    struct arena arena = {0};
    write_open(out, NULL, '{');
    write_text_if_any(out, "model",
                      str_or(span_text(&arena, span_get(model, "display_name")),
                             span_text(&arena, span_get(model, "id"))));
    write_figure(out, "session_usd", span_get(cost, "total_cost_usd"));
    if (write_figure(out, "today_unpriced_calls", span_get(answer, "today_unpriced_calls")))
        write_span(out, "today_usd", span_get(answer, "today_usd"));
    write_figure(out, "context_percent", span_get(context, "used_percentage"));
    int64_t expires_ms = instant_of(span_get(cache, "expires_at"));
    if (expires_ms != 0) {
        write_bool(out, "cache_warm",
                   expires_ms > now_ms && !span_is_false(span_get(cache, "warm")));
        write_time(out, "cache_expires_at", expires_ms);
    }
    for (size_t i = 0; i < COUNT_OF(windows); i++)
        write_limit(out, windows[i].member, span_get(limits, windows[i].member), now_ms);
    write_figure(out, "findings", span_get(answer, "findings"));
    write_close(out, '}');
    arena_release(&arena);
}

static void begin_part(struct buf *out, const char *label)
{
    buf_printf(out, "%s%s", out->len > 0 ? " · " : "", label);
}

static void add_cost(struct buf *out, const char *label, struct span dollars, struct span unpriced)
{
    if (span_type(dollars) == SPAN_ABSENT)
        return;
    begin_part(out, label);
    session_print_dollars(out, dollars, span_int_or(unpriced, 0));
}

static bool add_share(struct buf *out, const char *label, struct span percent)
{
    double figure;
    if (!span_double(percent, &figure))
        return false;
    begin_part(out, label);
    buf_printf(out, " %" PRId64 "%%", (int64_t)figure);
    return true;
}

/* Nothing redraws the line while the user is away, so it also says when. */
static void add_cache(struct buf *out, struct span facts, int64_t now_ms)
{
    int64_t expires_ms;
    if (!clock_parse(span_raw(span_get(facts, "cache_expires_at")), &expires_ms))
        return;
    if (!span_is_true(span_get(facts, "cache_warm"))) {
        begin_part(out, "cache cold");
        return;
    }
    struct arena arena = {0};
    begin_part(out, "cache ");
    session_print_duration(out, expires_ms - now_ms);
    buf_printf(out, " (to %s)", clock_local(&arena, expires_ms, CLOCK_TIME_OF_DAY));
    arena_release(&arena);
}

static void add_limit(struct buf *out, const char *label, struct span window, int64_t now_ms)
{
    int64_t resets_ms;
    if (!add_share(out, label, span_get(window, "used_percent")) ||
        !clock_parse(span_raw(span_get(window, "resets_at")), &resets_ms))
        return;
    buf_add_cstr(out, " (");
    session_print_duration(out, resets_ms - now_ms);
    buf_add_cstr(out, " left)");
}

void statusline_add(struct buf *out, struct span facts, int64_t now_ms)
{
    terminal_add_span(out, "", span_get(facts, "model"));
    add_cost(out, "session ", span_get(facts, "session_usd"), (struct span){0});
    add_cost(out, "today ", span_get(facts, "today_usd"), span_get(facts, "today_unpriced_calls"));
    add_share(out, "context", span_get(facts, "context_percent"));
    add_cache(out, facts, now_ms);
    for (size_t i = 0; i < COUNT_OF(windows); i++)
        add_limit(out, windows[i].label, span_get(facts, windows[i].member), now_ms);
    int64_t findings = span_int_or(span_get(facts, "findings"), 0);
    if (findings > 0) {
        begin_part(out, "");
        buf_printf(out, "%" PRId64 " open finding%s", findings, findings == 1 ? "" : "s");
    }
}
