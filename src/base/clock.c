#include "tma1/base/clock.h"

#include <stdio.h>
#include <time.h>

static int64_t read_clock(clockid_t id)
{
    struct timespec now = {0};
    (void)clock_gettime(id, &now);
    return (int64_t)now.tv_sec * MS_PER_SECOND + now.tv_nsec / NS_PER_MS;
}

int64_t clock_now_ms(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_steady_ms(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static int64_t days_before_year(int year)
{
    int64_t past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400;
}

bool clock_days_of_date(int year, int month, int day, int64_t *days)
{
    if (year < 1 || year > 9999 || month < 1 || month > 12)
        return false;
    bool leap = days_before_year(year + 1) - days_before_year(year) == 366;
    const int month_days[] = {31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (day < 1 || day > month_days[month - 1])
        return false;
    *days = days_before_year(year) - days_before_year(1970) + day - 1;
    for (int earlier = 1; earlier < month; earlier++)
        *days += month_days[earlier - 1];
    return true;
}

static bool take_digits(struct str *rest, size_t count, int *value)
{
    if (rest->len < count)
        return false;
    int total = 0;
    for (size_t i = 0; i < count; i++) {
        if (rest->ptr[i] < '0' || rest->ptr[i] > '9')
            return false;
        total = total * 10 + (rest->ptr[i] - '0');
    }
    *value = total;
    *rest = str_skip(*rest, count);
    return true;
}

static bool take_char(struct str *rest, char c)
{
    if (rest->len == 0 || rest->ptr[0] != c)
        return false;
    *rest = str_skip(*rest, 1);
    return true;
}

static bool take_date(struct str *rest, int64_t *days)
{
    int year, month, day;
    return take_digits(rest, 4, &year) && take_char(rest, '-') && take_digits(rest, 2, &month) &&
           take_char(rest, '-') && take_digits(rest, 2, &day) &&
           clock_days_of_date(year, month, day, days);
}

static bool take_time_of_day(struct str *rest, int64_t *ms)
{
    int hour, minute, second;
    if (!take_digits(rest, 2, &hour) || !take_char(rest, ':') || !take_digits(rest, 2, &minute) ||
        !take_char(rest, ':') || !take_digits(rest, 2, &second))
        return false;
    *ms = hour * MS_PER_HOUR + minute * MS_PER_MINUTE + second * MS_PER_SECOND;
    if (take_char(rest, '.')) {
        int digit;
        for (int64_t weight = 100; take_digits(rest, 1, &digit); weight /= 10)
            *ms += digit * weight;
    }
    return hour < 24 && minute < 60 && second <= 60;
}

static bool take_zone(struct str *rest, int64_t *offset_ms)
{
    *offset_ms = 0;
    if (rest->len == 0 || take_char(rest, 'Z') || take_char(rest, 'z'))
        return true;
    bool west = take_char(rest, '-');
    int hours, minutes = 0;
    if ((!west && !take_char(rest, '+')) || !take_digits(rest, 2, &hours))
        return false;
    if ((take_char(rest, ':') || rest->len > 0) && !take_digits(rest, 2, &minutes))
        return false;
    *offset_ms = (hours * MS_PER_HOUR + minutes * MS_PER_MINUTE) * (west ? -1 : 1);
    return hours < 24 && minutes < 60;
}

bool clock_parse(struct str text, int64_t *ms)
{
    int64_t days, time_of_day, offset;
    if (!take_date(&text, &days))
        return false;
    if (!take_char(&text, 'T') && !take_char(&text, 't') && !take_char(&text, ' '))
        return false;
    if (!take_time_of_day(&text, &time_of_day) || !take_zone(&text, &offset) || text.len > 0)
        return false;
    *ms = days * MS_PER_DAY + time_of_day - offset;
    return true;
}

void clock_format(int64_t ms, char out[CLOCK_TEXT_SIZE])
{
    int64_t fraction = (ms % MS_PER_SECOND + MS_PER_SECOND) % MS_PER_SECOND;
    time_t seconds = (time_t)(ms / MS_PER_SECOND - (ms % MS_PER_SECOND < 0));
    struct tm parts = {0};
    (void)gmtime_r(&seconds, &parts);
    size_t len = strftime(out, CLOCK_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", &parts);
    (void)snprintf(out + len, CLOCK_TEXT_SIZE - len, ".%03dZ", (int)fraction);
}

int64_t clock_nanoseconds(int64_t ms)
{
    if (ms < 0)
        return 0;
    return ms > INT64_MAX / NS_PER_MS ? INT64_MAX : ms * NS_PER_MS;
}
