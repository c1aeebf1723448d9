/* GET /api/blocks. */
#include "slow_reply.h"

#include "tma1/http/form.h"
#include "tma1/reports/blocks.h"
#include "tma1/reports/calendar.h"

#define DEFAULT_SPAN_MS (7 * MS_PER_DAY)
/* The agents whose plans have such windows. */
#define DEFAULT_AGENTS "claude_code,codex"

enum {
    REPORTS,
    QUARTERS,
    CALLS
};

static void write_blocks(struct slow_reply *reply)
{
    struct blocks *blocks = reply->context;
    blocks_add_reports(blocks, reply->bodies[REPORTS]);
    blocks_add_usage(blocks, reply->bodies[QUARTERS], reply->bodies[CALLS]);
    blocks_write(&reply->out, blocks, reply->filter.from_ms);
    blocks_release(blocks);
}

static void on_usage(struct slow_reply *reply)
{
    slow_reply_write(reply, write_blocks);
}

static void render(struct slow_reply *reply, size_t slot, const char *name, int64_t from_ms,
                   struct str quarters)
{
    const struct blocks *blocks = reply->context;
    struct str host, user;
    ingest_owner(reply->api->ingest, &host, &user);
    struct buf conditions = BUF_INIT;
    filter_add_conditions(&conditions, &reply->filter, FILTER_AGENT);
    SQL_RENDER(&reply->statements[slot], name, SQL_ARG_TEXT("host", host),
               SQL_ARG_TEXT("user", user), SQL_ARG_INT("at", blocks->now_ms),
               SQL_ARG_INT("before", calendar_floor(blocks->now_ms, BLOCK_QUARTER_MS)),
               SQL_ARG_INT("from", from_ms), SQL_ARG_FRAGMENT("quarters", quarters),
               SQL_ARG_FRAGMENT("conditions", buf_str(&conditions)));
    buf_release(&conditions);
}

/* It works on a copy, so that a failed read leaves nothing to free. */
static void on_reports(struct slow_reply *reply)
{
    struct blocks blocks = *(struct blocks *)reply->context;
    struct buf quarters = BUF_INIT;
    blocks_add_reports(&blocks, reply->bodies[REPORTS]);
    int64_t from_ms = blocks_add_cut_quarters(&blocks, &quarters);
    render(reply, QUARTERS, "reports/blocks#quarters", 0, STR_EMPTY);
    render(reply, CALLS, "reports/blocks#calls", from_ms, buf_str(&quarters));
    buf_release(&quarters);
    blocks_release(&blocks);
    slow_reply_read(reply, on_usage);
}

int read_moment(struct str form, int64_t *at_ms, struct error *err)
{
    struct buf given = BUF_INIT;
    int rc = 0;
    *at_ms = clock_now_ms();
    if (form_get(form, "at", &given) > 0 && (!clock_parse(buf_str(&given), at_ms) || *at_ms <= 0))
        rc = error_set(err, "'at' must be a time such as 2026-01-02T15:04:05Z, not '%.100s'",
                       buf_cstr(&given));
    buf_release(&given);
    return rc;
}

static void route_blocks(struct api *api, struct http_request *request)
{
    struct str form = str_of(request->query);
    struct filter filter;
    struct error err;
    int64_t now_ms;
    if (read_moment(form, &now_ms, &err) < 0 || filter_parse(&filter, form, &err) < 0) {
        http_reply_error(request, 400, "%s", err.message);
        return;
    }
    struct slow_reply *reply = slow_reply_new(api, request, &filter);
    if (form_text(&reply->arena, form, "agent").len == 0)
        buf_add_cstr(&reply->filter.agents, DEFAULT_AGENTS);
    if (form_int(form, "active", 0, 0, 1))
        reply->filter.from_ms = now_ms;
    else if (reply->filter.from_ms == INT64_MIN)
        reply->filter.from_ms = now_ms - DEFAULT_SPAN_MS;
    struct blocks *blocks = arena_alloc(&reply->arena, sizeof(*blocks));
    *blocks = (struct blocks){&reply->arena, now_ms};
    reply->context = blocks;
    render(reply, REPORTS, "reports/blocks#reports", 0, STR_EMPTY);
    slow_reply_read(reply, on_reports);
}

const struct route block_routes[] = {
    {"/api/blocks", "GET", route_blocks},
    {NULL},
};
