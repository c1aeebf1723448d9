/* POST /api/statusline: keeps the limits in Claude Code's status-line input, and answers with what
 * that input lacks. The answer is due in a few milliseconds, so it leaves out what is not there by
 * then. Today's cost is kept when it comes, and serves the next request if that is late too. */
#include "routes.h"

#include "tma1/base/money.h"
#include "tma1/http/form.h"
#include "tma1/reports/blocks.h"
#include "tma1/store/reads.h"

#include <math.h>
#include <stdlib.h>

#define AGENT "claude_code"
#define WAIT_MS 12
#define WAIT_MS_MAX (60 * MS_PER_SECOND)
#define TODAY_KEPT_MS MS_PER_MINUTE
#define PERCENT_MAX 1000
#define READS_MAX 2

static const struct {
    const char *member;
    const char *name;
    int64_t minutes;
} windows[STATUSLINE_WINDOWS] = {
    {"five_hour", AGENT ".five_hour", FIVE_HOURS_MINUTES},
    {"seven_day", AGENT ".seven_day", WEEK_MINUTES},
};

struct line_call {
    struct api *api;
    struct http_request *request; /* NULL once it is answered */
    uv_timer_t timer;
    int64_t day_from_ms;
    int64_t findings; /* -1 until they are known */
    size_t waits;
};

/* The line is drawn again and again, and by idle sessions with old figures: only news is kept. */
static void keep_limits(struct api *api, struct span input, struct str session_id)
{
    int64_t now_ms = clock_now_ms();
    for (size_t i = 0; i < STATUSLINE_WINDOWS; i++) {
        struct span window = span_get(span_get(input, "rate_limits"), windows[i].member);
        int64_t resets_s = span_int_or(span_get(window, "resets_at"), 0);
        int64_t latest_ms = now_ms + windows[i].minutes * MS_PER_MINUTE + MS_PER_HOUR;
        struct reported_limit report, *last = &api->statusline.limits[i];
        if (!span_double(span_get(window, "used_percentage"), &report.percent) ||
            report.percent < 0 || report.percent > PERCENT_MAX ||
            resets_s <= now_ms / MS_PER_SECOND || resets_s > latest_ms / MS_PER_SECOND)
            continue;
        report.resets_ms = resets_s * MS_PER_SECOND;
        if (report.resets_ms == last->resets_ms && report.percent <= last->percent)
            continue;
        *last = report;
        const struct sql_arg columns[] = {
            SQL_ARG_TEXT("agent_source", STR(AGENT)),
            SQL_ARG_TEXT("limit_name", str_of(windows[i].name)),
            SQL_ARG_TEXT("session_id", session_id),
            SQL_ARG_REAL("used_percent", report.percent),
            SQL_ARG_INT("window_minutes", windows[i].minutes),
            SQL_ARG_INT("resets_at", report.resets_ms),
        };
        ingest_row(api->ingest, "rate_limits", now_ms, STR_EMPTY, columns, COUNT_OF(columns));
    }
}

static void answer(struct line_call *call)
{
    if (!call->request)
        return;
    const struct statusline *known = &call->api->statusline;
    struct writer out = {0};
    write_open(&out, NULL, '{');
    if (known->day_from_ms == call->day_from_ms && known->day_read_ms != 0 &&
        clock_now_ms() - known->day_read_ms < TODAY_KEPT_MS) {
        bool is_unknown = known->day_cost == 0 && known->day_unpriced_calls > 0;
        write_real(&out, "today_usd",
                   is_unknown ? NAN : (double)known->day_cost / NANOS_PER_DOLLAR);
        write_int(&out, "today_unpriced_calls", known->day_unpriced_calls);
    }
    if (call->findings >= 0)
        write_int(&out, "findings", call->findings);
    write_close(&out, '}');
    reply_written(call->request, &out);
    call->request = NULL;
}

static void on_late(uv_timer_t *timer)
{
    answer(timer->data);
}

static void on_closed(uv_handle_t *timer)
{
    free(timer->data);
}

static void arrived(struct line_call *call)
{
    if (--call->waits > 0)
        return;
    answer(call);
    uv_close((uv_handle_t *)&call->timer, on_closed);
}

static void on_findings(struct str json, void *arg)
{
    struct line_call *call = arg;
    call->findings = span_int_or(span_get((struct span){json.ptr, json.len}, "count"), 0);
    arrived(call);
}

static void on_today(const struct str bodies[], const struct error *failure, void *arg)
{
    enum {
        ROOT,
        COST,
        UNPRICED,
        CELLS
    };
    struct line_call *call = arg;
    struct statusline *known = &call->api->statusline;
    known->reads--;
    if (!failure) {
        known->day_from_ms = call->day_from_ms;
        known->day_read_ms = clock_now_ms();
        known->day_cost = known->day_unpriced_calls = 0;
        struct span cells[CELLS];
        for (struct span_cursor at = result_rows(bodies[0]); result_next_row(&at, cells, CELLS);) {
            known->day_cost += span_int_or(cells[COST], 0);
            known->day_unpriced_calls += span_int_or(cells[UNPRICED], 0);
        }
    }
    arrived(call);
}

static void read_today(struct line_call *call, int64_t before_ms)
{
    struct api *api = call->api;
    struct buf statement = BUF_INIT;
    struct str host, user;
    ingest_owner(api->ingest, &host, &user);
    SQL_RENDER(&statement, "reports/budgets#period", SQL_ARG_TEXT("host", host),
               SQL_ARG_TEXT("user", user), SQL_ARG_INT("from", call->day_from_ms),
               SQL_ARG_INT("before", before_ms));
    api->statusline.reads++;
    call->waits++;
    store_read_all(api->store, &statement, 1, on_today, call);
    buf_release(&statement);
}

static void route_statusline(struct api *api, struct http_request *request)
{
    struct span input;
    struct error err;
    if (span_parse(buf_str(&request->body), &input, &err) < 0) {
        http_reply_error(request, 400, "%s", err.message);
        return;
    }
    struct str form = str_of(request->query);
    struct arena arena = {0};
    struct inquiry inquiry = {TOPIC_ANOMALIES, {.agent_source = STR(AGENT)}};
    struct str session_id = span_text(&arena, span_get(input, "session_id"));
    if (session_id.len <= ID_MAX)
        inquiry.caller.session_id = session_id;
    keep_limits(api, input, inquiry.caller.session_id);

    struct line_call *call = xmalloc(sizeof(*call));
    *call = (struct line_call){api, request, .findings = -1, .waits = 1};
    call->day_from_ms = form_int(form, "from", -1, 0, INT64_MAX / 2);
    uv_timer_init(api->sync_timer.loop, &call->timer);
    call->timer.data = call;
    uv_timer_start(&call->timer, on_late, (uint64_t)form_int(form, "wait", WAIT_MS, 0, WAIT_MS_MAX),
                   0);
    /* A slow store must not collect a read for every redrawing. */
    if (call->day_from_ms >= 0 && api->statusline.reads < READS_MAX)
        read_today(call, form_int(form, "to", call->day_from_ms + MS_PER_DAY, 0, INT64_MAX / 2));
    if (inquiry.caller.session_id.len > 0) {
        call->waits++;
        perception_describe(api->perception, &inquiry, on_findings, call);
    }
    arena_release(&arena);
    arrived(call);
}

const struct route statusline_routes[] = {
    {"/api/statusline", "POST", route_statusline},
    {NULL},
};
