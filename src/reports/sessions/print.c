#include "tma1/reports/session_print.h"

#include "tma1/base/clock.h"
#include "tma1/base/number.h"
#include "tma1/reports/calendar.h"

void session_print_time(struct buf *out, const struct zone *zone, int64_t ms)
{
    int64_t local_ms = ms + zone_offset(zone, ms);
    int minutes = (int)((local_ms - calendar_floor(local_ms, MS_PER_DAY)) / MS_PER_MINUTE);
    calendar_add_date(out, calendar_day_of(local_ms));
    buf_printf(out, " %02d:%02d", minutes / 60, minutes % 60);
}

void session_print_duration(struct buf *out, int64_t ms)
{
    long long seconds = ms / MS_PER_SECOND, minutes = seconds / 60, hours = minutes / 60;
    if (seconds < 1)
        buf_printf(out, "%lldms", (long long)ms);
    else if (minutes < 1)
        buf_printf(out, "%lld.%llds", seconds, (long long)(ms % MS_PER_SECOND / 100));
    else if (hours < 1)
        buf_printf(out, "%lldm %llds", minutes, seconds % 60);
    else if (hours < 24)
        buf_printf(out, "%lldh %lldm", hours, minutes % 60);
    else
        buf_printf(out, "%lldd %lldh", hours / 24, hours % 24);
}

void session_print_cost(struct buf *out, const struct spending *spent)
{
    if (!spending_knows_cost(spent)) {
        buf_add_cstr(out, "unknown");
        return;
    }
    number_add_dollars(out, spent->cost);
    if (spent->unpriced_calls > 0)
        buf_add_char(out, '+');
}

void session_print_dollars(struct buf *out, struct span dollars, int64_t unpriced_calls)
{
    if (!span_given(dollars)) {
        buf_add_cstr(out, "unknown");
        return;
    }
    number_add_dollars(out, span_billionths(dollars));
    if (unpriced_calls > 0)
        buf_add_char(out, '+');
}
