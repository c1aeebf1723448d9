#include "tma1/api/usage.h"

#include "routes.h"

#include "tma1/http/form.h"
#include "tma1/reports/usage.h"

/* Narrows the query's dates to the instants `from` and `to`. */
static int read_instants(struct str form, struct filter *dates, struct error *err)
{
    struct filter instants;
    if (filter_parse(&instants, form, err) < 0)
        return -1;
    if (instants.from_ms > dates->from_ms)
        dates->from_ms = instants.from_ms;
    if (instants.before_ms < dates->before_ms)
        dates->before_ms = instants.before_ms;
    filter_release(&instants);
    return 0;
}

int api_read_usage_query(struct str form, struct usage_query *query, struct error *err)
{
    struct buf values[USAGE_OPTION_COUNT] = {0};
    struct str options[USAGE_OPTION_COUNT];
    int rc = 0;
    for (size_t i = 0; i < USAGE_OPTION_COUNT; i++) {
        if (form_get(form, usage_option_names[i], &values[i]) > 1)
            rc = error_set(err, "'%s' is given more than once", usage_option_names[i]);
        options[i] = buf_str(&values[i]);
    }
    if (rc == 0)
        rc = usage_query_parse(query, options, err);
    if (rc == 0 && read_instants(form, &query->filter, err) < 0) {
        usage_query_release(query);
        rc = -1;
    }
    for (size_t i = 0; i < USAGE_OPTION_COUNT; i++)
        buf_release(&values[i]);
    return rc;
}

void api_usage(struct http_request *request, struct store *store)
{
    struct usage_query query;
    struct error err;
    if (api_read_usage_query(str_of(request->query), &query, &err) < 0)
        http_reply_error(request, 400, "%s", err.message);
    else
        usage_report(store, &query, reply_report, request);
}
