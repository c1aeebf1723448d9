#include "tma1/reports/zone.h"

#include "zone_file.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"
#include "tma1/reports/calendar.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DAYS_AGO_MAX 36500
#define QUOTED_BYTES 100
#define ZONE_NAME_MAX 100
#define MACHINE_ZONE "localtime"
#define MACHINE_ZONE_FILE "/etc/localtime"
#define ZONE_CHOICES \
    "give a name such as Europe/Paris, UTC, an offset such as +05:30, or a POSIX TZ rule"

struct zone {
    char *name;
    struct zone_history history;
};

/* +05:30, +0530, +05 or +5. An unescaped plus sign in a query string arrives as a space. */
static bool parse_offset(struct str text, int64_t *offset)
{
    if (text.len < 2 || (text.ptr[0] != '+' && text.ptr[0] != '-' && text.ptr[0] != ' '))
        return false;
    struct str hours_text = str_skip(text, 1), minutes_text = STR("00");
    if (str_after(hours_text, ":", &minutes_text)) {
        hours_text.len -= minutes_text.len + 1;
    } else if (hours_text.len == 4) {
        minutes_text = str_skip(hours_text, 2);
        hours_text.len = 2;
    }
    int64_t hours, minutes;
    if (hours_text.len > 2 || minutes_text.len != 2 || !str_to_int(hours_text, &hours) ||
        !str_to_int(minutes_text, &minutes) || !isdigit((unsigned char)hours_text.ptr[0]) ||
        !isdigit((unsigned char)minutes_text.ptr[0]) || hours > 23 || minutes > 59)
        return false;
    *offset = (hours * MS_PER_HOUR + minutes * MS_PER_MINUTE) * (text.ptr[0] == '-' ? -1 : 1);
    return true;
}

static char *offset_name(int64_t offset)
{
    struct buf name = BUF_INIT;
    calendar_add_offset(&name, offset);
    return buf_detach(&name);
}

/* With no dot and no leading slash, a name cannot lead out of the database's folder. */
static bool is_database_name(struct str name)
{
    for (size_t i = 0; i < name.len; i++) {
        char c = name.ptr[i];
        if (!isalnum((unsigned char)c) && c != '/' && c != '_' && c != '+' && c != '-')
            return false;
    }
    return name.len > 0 && isalpha((unsigned char)name.ptr[0]) && !str_contains(name, "//");
}

/* NULL when the machine has no database. */
static const char *database_folder(void)
{
    const char *const folders[] = {
        getenv("TZDIR"),
        "/usr/share/zoneinfo",
        "/usr/share/lib/zoneinfo",
        "/etc/zoneinfo",
    };
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (folders[i] && access(folders[i], X_OK) == 0)
            return folders[i];
    }
    return NULL;
}

static bool read_from_database(struct str name, struct zone_history *history)
{
    const char *folder = database_folder();
    if (!folder || !is_database_name(name))
        return false;
    char *path = xasprintf("%s/%.*s", folder, STR_ARG(name));
    bool found = zone_file_read(path, history, NULL) == 0;
    free(path);
    return found;
}

/* POSIX reads UTC+8 as eight hours behind UTC, and people mean eight ahead. */
static bool is_ambiguous(struct str name, struct zone_rule *rule)
{
    struct str prefix = str_head(name, 3);
    return (str_is_nocase(prefix, "UTC") || str_is_nocase(prefix, "GMT")) &&
           zone_rule_parse(name, rule) && !rule->has_daylight && rule->standard_offset != 0;
}

static int read_named(struct str name, struct zone_history *history, struct error *err)
{
    if (str_is(name, MACHINE_ZONE))
        return zone_file_read(MACHINE_ZONE_FILE, history, err);
    if (name.len > ZONE_NAME_MAX)
        return error_set(err, "unknown time zone '%.*s...'; " ZONE_CHOICES, 40, name.ptr);
    if (read_from_database(name, history))
        return 0;
    if (is_ambiguous(name, &history->rule)) {
        return error_set(err,
                         "ambiguous time zone '%.*s'; write the offset alone, such as +08:00 "
                         "for eight hours ahead of UTC",
                         STR_ARG(name));
    }
    if (zone_rule_parse(name, &history->rule))
        return 0;
    if (!database_folder())
        return error_set(err, "unknown time zone '%.*s'; tzdata is not installed", STR_ARG(name));
    return error_set(err, "unknown time zone '%.*s'; " ZONE_CHOICES, STR_ARG(name));
}

struct zone *zone_load(struct str name, struct error *err)
{
    struct zone *zone = xcalloc(1, sizeof(*zone));
    if (str_is_nocase(name, "UTC") || str_is_nocase(name, "Etc/UTC") || str_is(name, "Z")) {
        zone->name = xstrdup("UTC");
    } else if (parse_offset(name, &zone->history.rule.standard_offset)) {
        zone->name = offset_name(zone->history.rule.standard_offset);
    } else if (read_named(name, &zone->history, err) == 0) {
        zone->name = str_dup(name);
    } else {
        zone_free(zone);
        return NULL;
    }
    return zone;
}

void zone_free(struct zone *zone)
{
    if (!zone)
        return;
    free(zone->name);
    free(zone->history.changes);
    free(zone);
}

const char *zone_name(const struct zone *zone)
{
    return zone->name;
}

/* The folders posix/ and right/ hold the same zones again. */
static char *plain_name(struct str name)
{
    if (str_starts(name, "posix/") || str_starts(name, "right/"))
        str_after(name, "/", &name);
    return str_dup(name);
}

static char *name_of_file(const char *path)
{
    char target[PATH_MAX];
    ssize_t len = readlink(path, target, sizeof(target));
    struct str link = len > 0 ? (struct str){target, (size_t)len} : STR_EMPTY;
    struct str name;
    if (str_after(link, "zoneinfo/", &name) || str_after(str_of(path), "zoneinfo/", &name))
        return plain_name(name);
    if (strcmp(path, MACHINE_ZONE_FILE) == 0)
        return xstrdup(access(path, F_OK) == 0 ? MACHINE_ZONE : "UTC");
    /* Another process is not sent a path, so it gets the rule that the file ends with. */
    struct zone_history history;
    if (zone_file_read(path, &history, NULL) < 0)
        return xstrdup(path);
    free(history.changes);
    return xstrdup(history.rule_text[0] ? history.rule_text : path);
}

char *zone_local_name(void)
{
    const char *variable = getenv("TZ");
    if (!variable)
        return name_of_file(MACHINE_ZONE_FILE);
    if (variable[0] == ':')
        variable++;
    if (variable[0] == '\0')
        return xstrdup("UTC");
    if (variable[0] == '/')
        return name_of_file(variable);
    struct zone_rule rule;
    if (is_ambiguous(str_of(variable), &rule))
        return offset_name(rule.standard_offset);
    return plain_name(str_of(variable));
}

/* How many changes have happened by `ms`. */
static size_t changes_until(const struct zone_history *history, int64_t ms)
{
    size_t low = 0, high = history->change_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (history->changes[middle].ms <= ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t zone_offset(const struct zone *zone, int64_t ms)
{
    const struct zone_history *history = &zone->history;
    size_t past = changes_until(history, ms);
    if (past == history->change_count)
        return zone_rule_offset(&history->rule, ms);
    return past == 0 ? history->first_offset : history->changes[past - 1].offset;
}

int64_t zone_next_change(const struct zone *zone, int64_t ms)
{
    const struct zone_history *history = &zone->history;
    size_t past = changes_until(history, ms);
    if (past == history->change_count)
        return zone_rule_next_change(&history->rule, ms);
    return history->changes[past].ms;
}

int64_t zone_day_start(const struct zone *zone, int64_t day)
{
    int64_t local_midnight = day * MS_PER_DAY;
    /* No offset is this large, so the walk through each stretch of one offset starts early. */
    int64_t from = local_midnight - 2 * MS_PER_DAY;
    for (;;) {
        int64_t midnight = local_midnight - zone_offset(zone, from);
        if (midnight <= from)
            return from; /* the clock jumped over it */
        from = zone_next_change(zone, from);
        if (midnight < from)
            return midnight;
    }
}

static bool parse_days_ago(struct str text, int64_t *days)
{
    *days = str_is(text, "yesterday");
    if (str_is(text, "today") || str_is(text, "yesterday"))
        return true;
    return str_ends(text, "d") && str_to_int(str_head(text, text.len - 1), days) && *days >= 0 &&
           *days <= DAYS_AGO_MAX;
}

int zone_parse_day(const struct zone *zone, const char *what, struct str text, int64_t *day,
                   struct error *err)
{
    int64_t days_ago, now = clock_now_ms();
    if (parse_days_ago(text, &days_ago))
        *day = calendar_day_of(now + zone_offset(zone, now)) - days_ago;
    else if (!calendar_parse(text, day))
        return error_set(err, "%s '%.*s' is not a date; write YYYY-MM-DD, today, yesterday or 7d",
                         what, STR_ARG(text_cut(text, QUOTED_BYTES)));
    return 0;
}
