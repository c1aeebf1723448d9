#include "recovery.h"

#include "tma1/store/result.h"

#include <math.h>

#define PAGE_ROWS 5000

/* The columns of the two queries in sql/rows/recovery.sql, which start alike. */
enum session_column {
    TIME,
    ID,
    AGENT_SOURCE,
    SESSION_PARENT,
    SESSION_TITLE,
    SESSION_CWD,
    SESSION_BRANCH,
    SESSION_LAST_MS,
};

enum call_column {
    REQUEST_ID = AGENT_SOURCE + 1,
    SESSION_ID,
    AGENT_ID,
    MODEL,
    PROJECT_ROOT,
    BRANCH,
    PURPOSE,
    STATUS,
    HTTP_STATUS,
    ERROR_TEXT,
    INPUT,
    OUTPUT,
    REASONING,
    CACHE_READ,
    CACHE_WRITE,
    CACHE_WRITE_LONG,
    WEB_SEARCHES,
    SPEED,
    US_ONLY,
    CONTEXT_TOKENS,
    CONTEXT_WINDOW,
    COST,
    COST_SOURCE,
    DURATION,
    TTFT,
    SOURCE,
    MATCH_KEY,
    MATCH_CLASS,
    COLUMN_COUNT,
};

struct row {
    struct span cells[COLUMN_COUNT];
    struct records records;
};

static struct str text_at(struct row *row, int column)
{
    return records_name(&row->records, row->cells[column], PATH_MAX_BYTES);
}

static struct maybe maybe_at(const struct row *row, int column)
{
    struct maybe number = {0};
    number.known = span_int(row->cells[column], &number.value);
    return number;
}

static int64_t number_at(const struct row *row, int column)
{
    return maybe_at(row, column).value;
}

static void add_session(struct row *row)
{
    struct origin origin = {
        .agent_source = text_at(row, AGENT_SOURCE),
        .session_id = text_at(row, ID),
        .cwd = text_at(row, SESSION_CWD),
        .branch = text_at(row, SESSION_BRANCH),
        .time_ms = number_at(row, TIME),
        .rank = RANK_OTLP,
    };
    records_add(&row->records, RECORD_ACTIVITY, &origin)->activity = (struct activity){
        .parent_id = text_at(row, SESSION_PARENT),
        .title = text_at(row, SESSION_TITLE),
        .title_rank = TITLE_FIRST_PROMPT,
    };
    origin.time_ms = number_at(row, SESSION_LAST_MS);
    records_add(&row->records, RECORD_ACTIVITY, &origin);
}

/* The index of the cell's text among `names`, else `fallback`. */
static int64_t value_at(const struct row *row, int column, const char *const names[], int64_t last,
                        int64_t fallback)
{
    for (int64_t value = 1; value <= last; value++) {
        if (span_is(row->cells[column], names[value]))
            return value;
    }
    return fallback;
}

static void add_call(struct row *row)
{
    const struct origin origin = {
        .agent_source = text_at(row, AGENT_SOURCE),
        .session_id = text_at(row, SESSION_ID),
        .agent_id = text_at(row, AGENT_ID),
        .cwd = text_at(row, PROJECT_ROOT),
        .branch = text_at(row, BRANCH),
        .time_ms = number_at(row, TIME),
        .rank = value_at(row, SOURCE, rank_names, RANK_FILE, RANK_COPY),
        .file_created_ms = 1, /* its owner was settled among files that may be gone */
    };
    struct call *call = &records_add(&row->records, RECORD_CALL, &origin)->call;
    *call = (struct call){
        .id = text_at(row, ID),
        .request_id = text_at(row, REQUEST_ID),
        .model = text_at(row, MODEL),
        .purpose = text_at(row, PURPOSE),
        .speed = text_at(row, SPEED),
        .error = text_at(row, ERROR_TEXT),
        .status = value_at(row, STATUS, call_status_names, CALL_INCOMPLETE, CALL_OK),
        .http_status = number_at(row, HTTP_STATUS),
        .tokens = {number_at(row, INPUT), number_at(row, OUTPUT), number_at(row, REASONING),
                   number_at(row, CACHE_READ), number_at(row, CACHE_WRITE)},
        .cache_write_long = number_at(row, CACHE_WRITE_LONG),
        .web_searches = number_at(row, WEB_SEARCHES),
        .us_only = span_is_true(row->cells[US_ONLY]),
        .context_tokens = number_at(row, CONTEXT_TOKENS),
        .context_window = number_at(row, CONTEXT_WINDOW),
        .duration_ms = maybe_at(row, DURATION),
        .ttft_ms = maybe_at(row, TTFT),
        .match_key = number_at(row, MATCH_KEY),
        .match_class = number_at(row, MATCH_CLASS),
        .lacks_counts = !maybe_at(row, INPUT).known || !maybe_at(row, OUTPUT).known,
    };
    if (str_equal(call->id, call->request_id))
        call->id = STR_EMPTY;
    if (str_is(call->purpose, "adjustment"))
        call->status = CALL_ADJUSTMENT;
    double dollars;
    if (span_is(row->cells[COST_SOURCE], "reported") && span_double(row->cells[COST], &dollars))
        call->reported_cost = KNOWN(llround(dollars * 1e9));
}

void recovery_add_query(struct buf *sql, const struct recovery *recovery, struct str host,
                        struct str user)
{
    SQL_RENDER(
        sql, recovery->stage == RECOVER_SESSIONS ? "rows/recovery#sessions" : "rows/recovery#calls",
        SQL_ARG_TEXT("host", host), SQL_ARG_TEXT("user", user),
        SQL_ARG_INT("after_ms", recovery->after_ms),
        SQL_ARG_TEXT("after_id", str_of(recovery->after_id)), SQL_ARG_INT("page_rows", PAGE_ROWS));
}

static void clear_store(struct merger *merger)
{
    static const char *const statements[] = {
        "rows/recovery#clear_usage",
        "rows/recovery#clear_sessions",
        "rows/recovery#clear_calls",
    };
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        struct buf sql = BUF_INIT;
        SQL_RENDER(&sql, statements[i], SQL_ARG_TEXT("host", merger->host),
                   SQL_ARG_TEXT("user", merger->user));
        outbox_add_statement(merger->outbox, buf_str(&sql));
        buf_release(&sql);
    }
}

void recovery_take_page(struct recovery *recovery, struct merger *merger, struct str reply)
{
    struct row row = {0};
    size_t count = 0;
    struct span_cursor rows = result_rows(reply);
    for (; result_next_row(&rows, row.cells, COLUMN_COUNT); count++) {
        if (recovery->stage == RECOVER_SESSIONS)
            add_session(&row);
        else
            add_call(&row);
        merger_add(merger, &row.records, true);
        recovery->after_ms = number_at(&row, TIME);
        str_copy(recovery->after_id, sizeof(recovery->after_id), text_at(&row, ID));
        records_clear(&row.records);
    }
    records_release(&row.records);
    recovery->rows += (int64_t)count;
    if (count == PAGE_ROWS)
        return;
    *recovery = (struct recovery){.stage = recovery->stage + 1, .rows = recovery->rows};
    if (recovery->stage == RECOVERED && recovery->rows > 0)
        clear_store(merger);
}
