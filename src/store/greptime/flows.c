/* Each flow carries a hash of its own definition as its comment, so an unchanged one is left
 * alone: replacing a flow would lose the windows that it has yet to recompute. */
#include "flows.h"

#include "tma1/base/arena.h"
#include "tma1/base/clock.h"
#include "tma1/store/result.h"
#include "tma1/store/sql.h"

#include <string.h>

#define FILL_MS (7 * MS_PER_DAY)

static const struct flow {
    const char *name;
    const char *sums; /* NULL for the one made from the prices */
    const char *columns;
} definitions[] = {
    {"token_usage", "schema/flows#token_usage", "request_count, input_tokens, output_tokens"},
    {"latency", "schema/flows#latency", "request_count, duration_sketch"},
    {"status", "schema/flows#status", "request_count, error_count"},
    {"cost", NULL, "cost_usd"},
};

static void on_finished(const struct store_reply *reply, void *arg)
{
    struct flows *flows = arg;
    if (reply->verdict != STORE_DONE && reply->status != 0)
        log_warn("cannot make the flows", LOG_TEXT("error", reply->error));
    buf_release(&flows->cost_sums);
    flows->running = false;
    if (flows->run_again)
        flows_refresh(flows);
}

static void add_query(struct buf *out, struct str sums, struct str since)
{
    SQL_RENDER(out, "schema/flows#query", SQL_ARG_FRAGMENT("sums", sums),
               SQL_ARG_FRAGMENT("since", since));
}

static void add_fill(struct buf *sql, const struct flow *flow, struct str sink, struct str sums)
{
    int64_t start_ms = (clock_now_ms() - FILL_MS) / MS_PER_MINUTE * MS_PER_MINUTE;
    struct buf since = BUF_INIT, query = BUF_INIT;
    SQL_RENDER(&since, "schema/flows#since", SQL_ARG_INT("start_ns", start_ms * NS_PER_MS));
    add_query(&query, sums, buf_str(&since));
    SQL_RENDER(sql, "schema/flows#fill", SQL_ARG_FRAGMENT("sink", sink),
               SQL_ARG_FRAGMENT("columns", str_of(flow->columns)),
               SQL_ARG_FRAGMENT("query", buf_str(&query)));
    buf_add_cstr(sql, ";\n");
    buf_release(&query);
    buf_release(&since);
}

static void add_if_stale(struct buf *sql, const struct flows *flows, const struct flow *flow,
                         struct str comments)
{
    struct arena texts = {0};
    /* All databases of a server share one set of flow names. */
    struct str name = strcmp(flows->database, "public") == 0
                          ? arena_printf(&texts, "tma1_%s_flow", flow->name)
                          : arena_printf(&texts, "tma1_%s_flow_%s", flow->name, flows->database);
    struct str sink = arena_printf(&texts, "tma1_%s_1m", flow->name);
    struct str sums = flow->sums ? sql_text(flow->sums) : buf_str(&flows->cost_sums);
    struct buf query = BUF_INIT;
    add_query(&query, sums, STR_EMPTY);

    struct hash hash = {0};
    char comment[HASH_TEXT_SIZE];
    hash_add(&hash, name);
    hash_add(&hash, buf_str(&query));
    hash_format(hash, comment);
    bool is_current = str_contains(comments, comment);
    if (!is_current) {
        SQL_RENDER(sql, "schema/flows#create", SQL_ARG_FRAGMENT("flow", name),
                   SQL_ARG_FRAGMENT("sink", sink), SQL_ARG_TEXT("comment", str_of(comment)),
                   SQL_ARG_FRAGMENT("query", buf_str(&query)));
        buf_add_cstr(sql, ";\n");
    }
    if (!is_current || flows->may_be_stale)
        add_fill(sql, flow, sink, sums);
    buf_release(&query);
    arena_release(&texts);
}

static void on_existing(const struct store_reply *reply, void *arg)
{
    struct flows *flows = arg;
    struct buf sql = BUF_INIT;
    for (size_t i = 0; reply->verdict == STORE_DONE && i < COUNT_OF(definitions); i++)
        add_if_stale(&sql, flows, &definitions[i], reply->body);
    if (reply->verdict == STORE_DONE)
        flows->may_be_stale = false;
    if (sql.len > 0)
        client_admin(flows->client, buf_str(&sql), on_finished, flows);
    else
        on_finished(reply, flows);
    buf_release(&sql);
}

static void add_price_case(struct buf *cases, struct str model, double price)
{
    SQL_RENDER(cases, "schema/flows#price_case", SQL_ARG_TEXT("model", model),
               SQL_ARG_REAL("price", price));
    buf_add_char(cases, '\n');
}

/* An expression that gives each span's price from one column of the reply's rows. */
static void add_price(struct buf *out, struct str prices_reply, size_t column)
{
    struct buf cases = BUF_INIT, model = BUF_INIT;
    struct span_cursor rows = result_rows(prices_reply);
    struct span cells[3];
    double price;
    while (result_next_row(&rows, cells, COUNT_OF(cells))) {
        buf_clear(&model);
        span_add_text(&model, cells[0], SIZE_MAX);
        if (span_double(cells[column], &price))
            add_price_case(&cases, buf_str(&model), price);
    }
    if (cases.len == 0)
        buf_add_str(out, sql_text("schema/flows#no_price"));
    else
        SQL_RENDER(out, "schema/flows#price", SQL_ARG_FRAGMENT("cases", buf_str(&cases)));
    buf_release(&model);
    buf_release(&cases);
}

static void on_prices(const struct store_reply *reply, void *arg)
{
    struct flows *flows = arg;
    if (reply->verdict != STORE_DONE) {
        on_finished(reply, flows);
        return;
    }
    struct buf input = BUF_INIT, output = BUF_INIT;
    add_price(&input, reply->body, 1);
    add_price(&output, reply->body, 2);
    SQL_RENDER(&flows->cost_sums, "schema/flows#cost",
               SQL_ARG_FRAGMENT("input_price", buf_str(&input)),
               SQL_ARG_FRAGMENT("output_price", buf_str(&output)));
    buf_release(&input);
    buf_release(&output);
    client_admin(flows->client, sql_text("schema/flows#existing"), on_existing, flows);
}

void flows_refresh(struct flows *flows)
{
    flows->run_again = flows->running;
    if (flows->running)
        return;
    flows->running = true;
    client_admin(flows->client, sql_text("schema/flows#prices"), on_prices, flows);
}
