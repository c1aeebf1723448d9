#include "upkeep.h"

#include "tma1/base/envelope.h"
#include "tma1/base/log.h"
#include "tma1/store/result.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

/* 2024-01-01, the time that every row of the price and ledger tables has. */
#define TIMELESS_MS INT64_C(1704067200000)
#define EXACT_ID_PRIORITY 0

/* The names are fixed at the first start: a laptop's host name changes with its network. */
static void create_identity(struct ledger *ledger)
{
    char host[256] = "";
    (void)gethostname(host, sizeof(host) - 1);
    char scratch[4096];
    struct passwd entry, *found = NULL;
    (void)getpwuid_r(getuid(), &entry, scratch, sizeof(scratch), &found);
    ledger_set(ledger, "host", TEXT_ARG(str_of(host)));
    ledger_set(ledger, "user", TEXT_ARG(str_of(found ? found->pw_name : getenv("USER"))));
}

static int64_t span_of_ttl(int64_t ttl_ms)
{
    return ttl_ms ? ttl_ms : INT64_MAX;
}

static struct stamp stamp_at(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? stamp_of(&info) : (struct stamp){0};
}

/* A file that is at fault leaves the prices as they were. */
static void load_prices(struct upkeep *upkeep)
{
    struct error err;
    upkeep->prices_stamp = stamp_at(upkeep->prices_path);
    buf_clear(&upkeep->prices_warning);
    struct prices *prices = prices_load(upkeep->prices_path, &err);
    if (!prices) {
        log_warn("prices not applied", LOG_TEXT("error", err.message));
        buf_printf(&upkeep->prices_warning, "your prices are not applied: %s\n", err.message);
        if (upkeep->prices)
            return;
        prices = prices_load(NULL, &err);
    }
    prices_free(upkeep->prices);
    upkeep->prices = prices;
    upkeep->merger->prices = prices;
}

void upkeep_init(struct upkeep *upkeep, struct merger *merger, const struct config *config)
{
    struct ledger *ledger = merger->ledger;
    if (ledger_get(ledger, "ttl_ms") == 0) {
        create_identity(ledger);
        ledger_set(ledger, "ttl_ms", INT_ARG(span_of_ttl(config->data_ttl_ms)));
    }
    *upkeep = (struct upkeep){
        .merger = merger,
        .config = config,
        .ttl_ms = config->data_ttl_ms,
        .host = ledger_get_text(ledger, "host"),
        .user = ledger_get_text(ledger, "user"),
        .prices_path = config_path(config, PRICES_FILE),
    };
    merger->host = str_of(upkeep->host);
    merger->user = str_of(upkeep->user);
    load_prices(upkeep);
}

void upkeep_release(struct upkeep *upkeep)
{
    prices_free(upkeep->prices);
    buf_release(&upkeep->prices_warning);
    free(upkeep->prices_path);
    free(upkeep->host);
    free(upkeep->user);
}

void upkeep_restart(struct upkeep *upkeep)
{
    upkeep->is_sweeping = true;
    upkeep->sweep = (struct sweep){.resend = upkeep->sweep.resend};
}

static void resend_ledger(struct upkeep *upkeep)
{
    ledger_set(upkeep->merger->ledger, "resending", INT_ARG(true));
    upkeep->sweep.resend = true;
    upkeep_restart(upkeep);
}

static void resend_all(struct upkeep *upkeep)
{
    LEDGER_RUN(upkeep->merger->ledger, "ledger/positions#delete_pass", INT_ARG(PASS_TEXT));
    resend_ledger(upkeep);
}

static const char *id_name(bool is_team)
{
    return is_team ? "team_id" : "id";
}

/* Gives a store a new id to know the ledger by, so that a store used before is a stranger too. */
static void introduce(struct upkeep *upkeep, bool is_team)
{
    struct merger *merger = upkeep->merger;
    char id[ENVELOPE_ID_SIZE];
    envelope_mint_id(id);
    ROWS_PUT(is_team ? merger->rows.team : &merger->rows, TABLE_LEDGERS,
             SQL_ARG_INT("ts", TIMELESS_MS), SQL_ARG_TEXT("ledger_id", str_of(id)),
             SQL_ARG_TEXT("host", merger->host), SQL_ARG_TEXT("user", merger->user));
    ledger_set(merger->ledger, id_name(is_team), TEXT_ARG(str_of(id)));
}

bool upkeep_knows_team(struct upkeep *upkeep)
{
    char *id = ledger_get_text(upkeep->merger->ledger, id_name(true));
    bool is_known = id[0] != '\0';
    free(id);
    return is_known;
}

void upkeep_forget_team(struct upkeep *upkeep)
{
    ledger_set(upkeep->merger->ledger, id_name(true), TEXT_ARG(STR_EMPTY));
}

static bool recover(struct upkeep *upkeep, struct greeting_step *step)
{
    struct merger *merger = upkeep->merger;
    if (step->is_recovering)
        recovery_take_page(&step->recovery, merger, buf_str(&step->reply));
    step->is_recovering = true;
    /* On a shared server, rows of this host and user may be another daemon's. */
    if (step->recovery.stage != RECOVERED && !upkeep->config->greptime.url) {
        recovery_add_query(&step->query, &step->recovery, merger->host, merger->user);
        return false;
    }
    introduce(upkeep, false);
    if (step->recovery.rows == 0)
        return false;
    log_info("ledger rebuilt from the store", LOG_INT("rows", step->recovery.rows));
    resend_all(upkeep);
    return true;
}

bool upkeep_greet(struct upkeep *upkeep, struct greeting_step *step)
{
    char *id = ledger_get_text(upkeep->merger->ledger, id_name(step->is_team));
    struct span_cursor rows = result_rows(buf_str(&step->reply));
    struct span row;
    bool must_resend = false;
    if (id[0] == '\0' && !step->is_team) {
        must_resend = recover(upkeep, step);
    } else if (id[0] != '\0' && step->reply.len == 0) {
        SQL_RENDER(&step->query, "rows/ledgers#find", SQL_ARG_TEXT("ledger_id", str_of(id)));
    } else if (!span_next_element(&rows, &row)) {
        introduce(upkeep, step->is_team);
        must_resend = !step->is_team;
        if (must_resend)
            resend_all(upkeep);
        else
            resend_ledger(upkeep);
    }
    free(id);
    return must_resend;
}

bool upkeep_check(struct upkeep *upkeep)
{
    struct ledger *ledger = upkeep->merger->ledger;
    bool has_new_prices = !stamp_equal(stamp_at(upkeep->prices_path), upkeep->prices_stamp);
    if (has_new_prices)
        load_prices(upkeep);
    bool is_priced = ledger_get(ledger, "prices") == (int64_t)prices_fingerprint(upkeep->prices);
    if (upkeep->is_sweeping ? has_new_prices : !is_priced) {
        ledger_set(ledger, "prices", INT_ARG(0));
        upkeep_restart(upkeep);
    }

    /* A longer TTL wants back the text that had expired. */
    int64_t old_ttl = ledger_get(ledger, "ttl_ms");
    if (old_ttl != span_of_ttl(upkeep->ttl_ms))
        ledger_set(ledger, "ttl_ms", INT_ARG(span_of_ttl(upkeep->ttl_ms)));
    bool is_longer = old_ttl < span_of_ttl(upkeep->ttl_ms);
    if (is_longer) {
        resend_all(upkeep);
    } else if (!upkeep->sweep.resend && ledger_get(ledger, "resending")) {
        upkeep->sweep.resend = true;
        upkeep_restart(upkeep);
    }
    return is_longer;
}

static void put_price(struct str model, double input, double output, void *rows)
{
    ROWS_PUT(rows, TABLE_PRICES, SQL_ARG_INT("ts", TIMELESS_MS),
             SQL_ARG_TEXT("model_pattern", model), SQL_ARG_INT("priority", EXACT_ID_PRIORITY),
             SQL_ARG_REAL("input_price", input), SQL_ARG_REAL("output_price", output));
}

void upkeep_step(struct upkeep *upkeep)
{
    struct merger *merger = upkeep->merger;
    if (!upkeep->is_sweeping || merger_sweep(merger, &upkeep->sweep))
        return;
    prices_visit(upkeep->prices, put_price, &merger->rows);
    ledger_set(merger->ledger, "prices", INT_ARG(prices_fingerprint(upkeep->prices)));
    ledger_set(merger->ledger, "resending", INT_ARG(false));
    upkeep->is_sweeping = false;
    upkeep->sweep.resend = false;
}
