#include "zone_rule.h"

#include "tma1/reports/calendar.h"

#include <ctype.h>

#define OFFSET_MAX_HOURS 24
#define CHANGE_MAX_HOURS 167
#define NAME_MIN_LENGTH 3
#define FIRST_OF_MARCH 60
/* The start and end of daylight time in a year, and in the years on either side. */
#define NEARBY_CHANGES 6

struct change {
    int64_t ms;
    int64_t offset;
};

static bool take(struct str *rest, const char *mark)
{
    return str_starts(*rest, mark) && str_after(*rest, mark, rest);
}

static bool take_number(struct str *rest, int min, int max, int *number)
{
    size_t len = 0;
    for (*number = 0; len < rest->len && isdigit((unsigned char)rest->ptr[len]); len++) {
        *number = *number * 10 + (rest->ptr[len] - '0');
        if (*number > max)
            return false;
    }
    *rest = str_skip(*rest, len);
    return len > 0 && *number >= min;
}

static bool is_name_char(char c, bool quoted)
{
    return isalpha((unsigned char)c) ||
           (quoted && (isdigit((unsigned char)c) || c == '+' || c == '-'));
}

static bool take_name(struct str *rest)
{
    bool quoted = take(rest, "<");
    size_t len = 0;
    while (len < rest->len && is_name_char(rest->ptr[len], quoted))
        len++;
    *rest = str_skip(*rest, len);
    return len >= NAME_MIN_LENGTH && (!quoted || take(rest, ">"));
}

static bool take_time(struct str *rest, int max_hours, int64_t *ms)
{
    bool negative = !take(rest, "+") && take(rest, "-");
    int hours, minutes = 0, seconds = 0;
    if (!take_number(rest, 0, max_hours, &hours))
        return false;
    if (take(rest, ":") && !take_number(rest, 0, 59, &minutes))
        return false;
    if (take(rest, ":") && !take_number(rest, 0, 59, &seconds))
        return false;
    *ms = hours * MS_PER_HOUR + minutes * MS_PER_MINUTE + seconds * MS_PER_SECOND;
    if (negative)
        *ms = -*ms;
    return true;
}

/* A rule counts its offsets westward. */
static bool take_offset(struct str *rest, int64_t *east_ms)
{
    int64_t west_ms;
    if (!take_time(rest, OFFSET_MAX_HOURS, &west_ms))
        return false;
    *east_ms = -west_ms;
    return true;
}

static bool take_day(struct str *rest, struct rule_date *date)
{
    if (take(rest, "M")) {
        date->form = RULE_WEEKDAY_OF_MONTH;
        return take_number(rest, 1, 12, &date->month) && take(rest, ".") &&
               take_number(rest, 1, 5, &date->week) && take(rest, ".") &&
               take_number(rest, 0, 6, &date->day);
    }
    if (take(rest, "J")) {
        date->form = RULE_DAY_WITHOUT_LEAP;
        return take_number(rest, 1, 365, &date->day);
    }
    date->form = RULE_DAY_OF_YEAR;
    return take_number(rest, 0, 365, &date->day);
}

static bool take_date(struct str *rest, struct rule_date *date)
{
    date->time_ms = 2 * MS_PER_HOUR;
    if (!take(rest, ",") || !take_day(rest, date))
        return false;
    return !take(rest, "/") || take_time(rest, CHANGE_MAX_HOURS, &date->time_ms);
}

bool zone_rule_parse(struct str text, struct zone_rule *rule)
{
    *rule = (struct zone_rule){0};
    if (!take_name(&text) || !take_offset(&text, &rule->standard_offset))
        return false;
    if (text.len == 0)
        return true;
    rule->has_daylight = true;
    rule->daylight_offset = rule->standard_offset + MS_PER_HOUR;
    if (!take_name(&text))
        return false;
    if (text.len > 0 && !str_starts(text, ",") && !take_offset(&text, &rule->daylight_offset))
        return false;
    /* Without dates, C libraries assume those of the United States. */
    text = str_or(text, STR(",M3.2.0,M11.1.0"));
    return take_date(&text, &rule->daylight_start) && take_date(&text, &rule->daylight_end) &&
           text.len == 0;
}

static int64_t first_of_month(int year, int month)
{
    int64_t day = 0;
    (void)clock_days_of_date(year, month, 1, &day);
    return day;
}

static int64_t day_in_year(const struct rule_date *date, int year)
{
    if (date->form == RULE_DAY_OF_YEAR)
        return first_of_month(year, 1) + date->day;
    if (date->form == RULE_DAY_WITHOUT_LEAP) {
        if (date->day < FIRST_OF_MARCH)
            return first_of_month(year, 1) + date->day - 1;
        return first_of_month(year, 3) + date->day - FIRST_OF_MARCH;
    }
    int64_t first = first_of_month(year, date->month);
    int days_later = (date->day - calendar_weekday(first) + 7) % 7 + 7 * (date->week - 1);
    int64_t unused;
    bool in_month = clock_days_of_date(year, date->month, 1 + days_later, &unused);
    return first + days_later - (in_month ? 0 : 7);
}

static struct change change_in_year(const struct rule_date *date, int year, int64_t offset_before,
                                    int64_t offset_after)
{
    int64_t local_ms = day_in_year(date, year) * MS_PER_DAY + date->time_ms;
    return (struct change){local_ms - offset_before, offset_after};
}

static void nearby_changes(const struct zone_rule *rule, int64_t ms,
                           struct change changes[NEARBY_CHANGES])
{
    int year = calendar_date(calendar_day_of(ms)).year;
    if (year < 2)
        year = 2;
    if (year > 9998)
        year = 9998;
    for (int i = 0; i < NEARBY_CHANGES; i += 2) {
        int near = year - 1 + i / 2;
        changes[i] = change_in_year(&rule->daylight_start, near, rule->standard_offset,
                                    rule->daylight_offset);
        changes[i + 1] =
            change_in_year(&rule->daylight_end, near, rule->daylight_offset, rule->standard_offset);
    }
}

int64_t zone_rule_offset(const struct zone_rule *rule, int64_t ms)
{
    if (!rule->has_daylight)
        return rule->standard_offset;
    struct change changes[NEARBY_CHANGES];
    nearby_changes(rule, ms, changes);
    /* The later year wins a tie, which is how daylight time all year round is written. */
    struct change latest = {INT64_MIN, rule->standard_offset};
    for (size_t i = 0; i < NEARBY_CHANGES; i++) {
        if (changes[i].ms <= ms && changes[i].ms >= latest.ms)
            latest = changes[i];
    }
    return latest.offset;
}

int64_t zone_rule_next_change(const struct zone_rule *rule, int64_t ms)
{
    int64_t next = INT64_MAX;
    if (!rule->has_daylight)
        return next;
    struct change changes[NEARBY_CHANGES];
    nearby_changes(rule, ms, changes);
    for (size_t i = 0; i < NEARBY_CHANGES; i++) {
        if (changes[i].ms > ms && changes[i].ms < next)
            next = changes[i].ms;
    }
    return next;
}
