/* A request to set or unset a price, as the command and the routes take it. */
#include "tma1/reports/price_report.h"

#include "tma1/base/text.h"
#include "tma1/reports/calendar.h"
#include "tma1/reports/zone.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#define MODEL_MAX_BYTES 200
#define QUOTED_MAX_BYTES 100
#define MILLION 1e6
#define EARLIEST_YEAR 2000

static int read_model(struct str *model, struct span value, struct arena *arena, struct error *err)
{
    *model = str_trim(span_text(arena, value));
    if (model->len == 0)
        return error_set(err, "'model' must be a model's id");
    if (model->len > MODEL_MAX_BYTES)
        return error_set(err, "the model's id is longer than %d bytes", MODEL_MAX_BYTES);
    for (size_t i = 0; i < model->len; i++) {
        if (iscntrl((unsigned char)model->ptr[i]))
            return error_set(err, "the model's id has a control character");
    }
    return 0;
}

/* The instant as the zone's clocks show it, so that the file reads as the user wrote it. */
static struct str local_time(struct arena *arena, const struct zone *zone, int64_t ms)
{
    int64_t offset_ms = zone_offset(zone, ms);
    char clock[CLOCK_TEXT_SIZE];
    struct buf text = BUF_INIT;
    clock_format(ms + offset_ms, clock);
    buf_add(&text, clock, sizeof("2026-01-02T03:04:05") - 1);
    calendar_add_offset(&text, offset_ms);
    return arena_take(arena, &text);
}

static int read_from(struct str *from, struct span value, struct span zone_name,
                     struct arena *arena, struct error *err)
{
    *from = span_text(arena, value);
    if (!span_given(value))
        return 0;
    int64_t day, ms;
    if (prices_parse_time(*from, &ms))
        return 0;
    if (!calendar_parse(*from, &day) || calendar_date(day).year < EARLIEST_YEAR)
        return error_set(err,
                         "bad date '%.*s': it must be a day from %d on, such as 2026-11-01, or a "
                         "time such as 2026-11-01T09:00:00+01:00",
                         STR_ARG(text_cut(str_or(*from, span_source(value)), QUOTED_MAX_BYTES)),
                         EARLIEST_YEAR);
    char *local = zone_local_name();
    struct zone *zone = zone_load(str_or(span_text(arena, zone_name), str_of(local)), err);
    free(local);
    if (!zone)
        return -1;
    *from = local_time(arena, zone, zone_day_start(zone, day));
    zone_free(zone);
    return 0;
}

static int write_amount(struct writer *out, const char *key, struct str text, struct error *err)
{
    const char *fault = NULL;
    double amount = 0;
    if (str_is_nocase(text, "none"))
        amount = NAN;
    else if (!str_to_double(str_skip(text, str_starts(text, "$")), &amount) || signbit(amount))
        fault = "it must be a number that is not negative, such as 3 or 0.25";
    else if (amount > MILLION)
        fault = "it is more than 1,000,000";
    else if (round(amount * MILLION) / MILLION != amount)
        fault = "it has more than 6 decimals; prices are in dollars per million tokens";
    if (fault)
        return error_set(err, "bad amount '%.*s' for %.*s: %s",
                         STR_ARG(text_cut(text, QUOTED_MAX_BYTES)), QUOTED_MAX_BYTES, key, fault);
    write_real(out, key, amount);
    return 0;
}

static int read_keys(struct str *keys, struct span object, struct arena *arena, struct error *err)
{
    static const char *const others[] = {"model", "from", "timezone", NULL};
    struct writer out = {0};
    struct span name, value;
    size_t count = 0;
    int rc = 0;
    write_open(&out, NULL, '{');
    for (struct span_cursor at = span_members(object);
         rc == 0 && span_next_member(&at, &name, &value);) {
        struct str key = span_text(arena, name);
        if (str_is_any(key, others))
            continue;
        count++;
        if (str_is(key, "changes"))
            rc = error_set(err, "give one change at a time, with 'from'");
        else if (span_type(value) == SPAN_STRING)
            rc = write_amount(&out, key.ptr, str_trim(span_text(arena, value)), err);
        else if (span_type(value) == SPAN_NUMBER)
            rc = write_amount(&out, key.ptr, span_source(value), err);
        else
            write_span(&out, key.ptr, value);
    }
    write_close(&out, '}');
    *keys = arena_take(arena, &out.text);
    return count > 0 ? rc : error_set(err, "give at least one price, such as the input's");
}

int price_edit_read(struct price_edit *edit, struct span object, bool is_setting,
                    struct arena *arena, struct error *err)
{
    struct span model, from, zone_name;
    SPAN_PICK(object, {"model", &model}, {"from", &from}, {"timezone", &zone_name});
    *edit = (struct price_edit){0};
    if (read_model(&edit->model, model, arena, err) < 0 ||
        read_from(&edit->from, from, zone_name, arena, err) < 0)
        return -1;
    return is_setting ? read_keys(&edit->keys, object, arena, err) : 0;
}
