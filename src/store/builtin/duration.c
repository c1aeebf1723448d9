#include "duration.h"

#include "tma1/base/alloc.h"
#include "tma1/base/clock.h"

#include <ctype.h>

static const struct {
    const char *names[7];
    int64_t ms;
} units[] = {
    {{"ms", "msec", "millis"}, 1},
    {{"s", "sec", "secs", "second", "seconds"}, MS_PER_SECOND},
    {{"m", "min", "mins", "minute", "minutes"}, MS_PER_MINUTE},
    {{"h", "hr", "hrs", "hour", "hours"}, MS_PER_HOUR},
    {{"d", "day", "days"}, MS_PER_DAY},
    {{"w", "week", "weeks"}, 7 * MS_PER_DAY},
    {{"M", "month", "months"}, 3044 * MS_PER_DAY / 100},
    {{"y", "year", "years"}, 36525 * MS_PER_DAY / 100},
};

static struct str take_while(struct str *rest, int (*belongs)(int))
{
    size_t len = 0;
    while (len < rest->len && belongs((unsigned char)rest->ptr[len]))
        len++;
    struct str taken = str_head(*rest, len);
    *rest = str_trim(str_skip(*rest, len));
    return taken;
}

static bool take_term(struct str *rest, int64_t *ms)
{
    int64_t count;
    if (!str_to_int(take_while(rest, isdigit), &count))
        return false;
    struct str unit = take_while(rest, isalpha);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (str_is_any(unit, units[i].names))
            return !__builtin_mul_overflow(count, units[i].ms, ms);
    }
    return false;
}

bool builtin_parse_duration(struct str text, int64_t *ms)
{
    text = str_trim(text);
    *ms = 0;
    do {
        int64_t term;
        if (!take_term(&text, &term) || __builtin_add_overflow(*ms, term, ms))
            return false;
    } while (text.len > 0);
    return true;
}
