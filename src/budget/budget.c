/* One budget: its amount, its JSON and its calendar. */
#include "tma1/budget/budgets.h"

#include "tma1/base/money.h"
#include "tma1/reports/calendar.h"

#include <ctype.h>
#include <inttypes.h>

#define PER_DOLLAR INT64_C(1000000000)
#define DECIMALS_MAX 6
#define DOLLARS_MAX 1000000
#define PROJECT_MAX_BYTES 1024
#define QUOTED_MAX_BYTES 100

const char *const period_names[PERIOD_COUNT] = {"session", "day", "week", "month"};

int period_parse(struct str name, enum period *period, struct error *err)
{
    for (*period = 0; *period < PERIOD_COUNT; ++*period) {
        if (str_is_nocase(name, period_names[*period]))
            return 0;
    }
    return error_set(err, "the period must be session, day, week or month, not '%.*s'",
                     STR_ARG(str_head(name, QUOTED_MAX_BYTES)));
}

static bool is_digits(struct str text)
{
    return str_leading(text, DIGITS) == text.len;
}

/* Returns why it is no amount, or NULL. */
static const char *read_amount(struct str text, int64_t *billionths)
{
    struct str decimals = str_skip(text, str_starts(text, "$")), whole = STR_EMPTY;
    str_split(&decimals, '.', &whole);
    if (whole.len + decimals.len == 0 || !is_digits(whole) || !is_digits(decimals))
        return "it must be a positive number of dollars, such as 20 or 7.50";
    if (decimals.len > DECIMALS_MAX)
        return "it has more than 6 decimals";
    int64_t dollars = 0, unit = PER_DOLLAR;
    if (whole.len > 0 && (!str_to_int(whole, &dollars) || dollars > DOLLARS_MAX))
        dollars = DOLLARS_MAX + 1;
    *billionths = dollars * PER_DOLLAR;
    for (size_t i = 0; i < decimals.len; i++) {
        unit /= 10;
        *billionths += (decimals.ptr[i] - '0') * unit;
    }
    if (*billionths > DOLLARS_MAX * PER_DOLLAR)
        return "it is more than $1,000,000";
    return *billionths == 0 ? "it must be more than 0" : NULL;
}

int budget_parse_amount(struct str text, int64_t *billionths, struct error *err)
{
    const char *fault = read_amount(text, billionths);
    if (fault)
        return error_set(err, "bad amount '%.*s': %s", STR_ARG(str_head(text, QUOTED_MAX_BYTES)),
                         fault);
    return 0;
}

static void add_decimal(struct buf *out, int64_t billionths)
{
    buf_printf(out, "%" PRId64 ".%09" PRId64, billionths / PER_DOLLAR, billionths % PER_DOLLAR);
    while (out->data[out->len - 1] == '0' && out->data[out->len - 3] != '.')
        buf_set_len(out, out->len - 1);
}

void budget_add_amount(struct buf *out, int64_t billionths, bool is_exact)
{
    buf_add_char(out, '$');
    if (!is_exact)
        billionths = (billionths + NANOS_PER_CENT / 2) / NANOS_PER_CENT * NANOS_PER_CENT;
    add_decimal(out, billionths);
}

static int read_project(struct str *project, struct span value, struct arena *arena,
                        struct error *err)
{
    if (span_given(value) && span_type(value) != SPAN_STRING)
        return error_set(err, "'project' must be a string");
    struct str text = span_text(arena, value);
    if (text.len > PROJECT_MAX_BYTES)
        return error_set(err, "the project is longer than %d bytes", PROJECT_MAX_BYTES);
    for (size_t i = 0; i < text.len; i++) {
        if (iscntrl((unsigned char)text.ptr[i]))
            return error_set(err, "the project has a control character");
    }
    while (text.len > 1 && str_ends(text, "/"))
        text.len--;
    *project = arena_copy(arena, text);
    return 0;
}

int budget_read(struct budget *budget, struct span object, bool whole, struct arena *arena,
                struct error *err)
{
    struct span period, project, usd, hard, zone;
    SPAN_PICK(object, {"period", &period}, {"project", &project}, {"usd", &usd}, {"hard", &hard},
              {"timezone", &zone});
    *budget = (struct budget){.is_hard = span_is_true(hard), .zone_name = span_text(arena, zone)};
    if (period_parse(span_text(arena, period), &budget->period, err) < 0 ||
        read_project(&budget->project, project, arena, err) < 0)
        return -1;
    if (!whole)
        return 0;
    if (span_given(hard) && span_type(hard) != SPAN_BOOL)
        return error_set(err, "'hard' must be true or false");
    if (span_given(zone) && span_type(zone) != SPAN_STRING)
        return error_set(err, "'timezone' must be a string");
    struct str amount = span_type(usd) == SPAN_STRING ? span_text(arena, usd) : span_source(usd);
    return budget_parse_amount(amount, &budget->limit, err);
}

void budget_write(struct writer *out, const struct budget *budget)
{
    struct buf amount = BUF_INIT;
    add_decimal(&amount, budget->limit);
    write_text(out, "period", str_of(period_names[budget->period]));
    write_span(out, "usd", (struct span){amount.data, amount.len});
    write_text_if_any(out, "project", budget->project);
    write_bool(out, "hard", budget->is_hard);
    write_text(out, "timezone", budget->zone_name);
    buf_release(&amount);
}

void budget_bounds(const struct budget *budget, int64_t at_ms, int64_t *from_ms, int64_t *before_ms)
{
    int64_t first = calendar_day_of(at_ms + zone_offset(budget->zone, at_ms)), next = first + 1;
    if (budget->period == PERIOD_WEEK) {
        first -= (calendar_weekday(first) + 6) % 7;
        next = first + 7;
    } else if (budget->period == PERIOD_MONTH) {
        first -= calendar_date(first).day - 1;
        next = first + 31;
        next -= calendar_date(next).day - 1;
    }
    *from_ms = zone_day_start(budget->zone, first);
    *before_ms = zone_day_start(budget->zone, next);
}
