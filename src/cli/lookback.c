#include "lookback.h"

#include "tma1/base/clock.h"
#include "tma1/config/config.h"
#include "tma1/reports/zone.h"

#include <stdlib.h>

static int age_of_day(struct str date, int64_t *age_ms, struct error *err)
{
    char *name = zone_local_name();
    struct zone *zone = zone_load(str_of(name), err);
    free(name);
    if (!zone)
        return error_wrap(err, "cannot use the local time zone");
    int64_t day;
    int rc = zone_parse_day(zone, "since", date, &day, err);
    if (rc == 0)
        *age_ms = clock_now_ms() - zone_day_start(zone, day);
    zone_free(zone);
    if (rc == 0 && *age_ms <= 0)
        return error_set(err, "since '%.*s' is in the future", STR_ARG(date));
    return rc;
}

int lookback_ms(const struct invocation *invocation, int64_t *age_ms, struct error *err)
{
    const char *last = flag_value(invocation, "last");
    const char *since = flag_value(invocation, "since");
    *age_ms = 0;
    if (last && since)
        return error_set(err, "choose one of --last and --since");
    if (last && !config_parse_ttl(str_of(last), age_ms))
        return error_set(err, "--last takes a length of time, such as 12h or 30d");
    return since ? age_of_day(str_of(since), age_ms, err) : 0;
}

void lookback_add_expiry(struct buf *out)
{
    struct config config;
    struct error ignored;
    if (config_load(&config, true, &ignored) < 0)
        return;
    if (config.data_ttl_ms != 0)
        buf_printf(out, "Text is kept for %s, unless the daemon has another TMA1_DATA_TTL.\n",
                   config.data_ttl);
    config_release(&config);
}
