#include "upkeep.h"

#include "tma1/base/envelope.h"
#include "tma1/base/log.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

/* 2024-01-01, the time that every row of the price and ledger tables has. */
#define TIMELESS_MS INT64_C(1704067200000)
#define EXACT_ID_PRIORITY 0

static void announce_ledger(struct upkeep *upkeep)
{
    struct merger *merger = upkeep->merger;
    ROWS_PUT(&merger->rows, TABLE_LEDGERS, SQL_ARG_INT("ts", TIMELESS_MS),
             SQL_ARG_TEXT("ledger_id", str_of(upkeep->ledger_id)),
             SQL_ARG_TEXT("host", merger->host), SQL_ARG_TEXT("user", merger->user));
}

/* The names are fixed at the first start: a laptop's host name changes with its network. */
static void create_identity(struct ledger *ledger)
{
    char id[ENVELOPE_ID_SIZE];
    envelope_mint_id(id);
    char host[256] = "";
    (void)gethostname(host, sizeof(host) - 1);
    char scratch[4096];
    struct passwd entry, *found = NULL;
    (void)getpwuid_r(getuid(), &entry, scratch, sizeof(scratch), &found);
    ledger_set(ledger, "id", TEXT_ARG(str_of(id)));
    ledger_set(ledger, "host", TEXT_ARG(str_of(host)));
    ledger_set(ledger, "user", TEXT_ARG(str_of(found ? found->pw_name : getenv("USER"))));
}

static int64_t ttl_of(const struct config *config)
{
    return config->data_ttl_ms ? config->data_ttl_ms : INT64_MAX;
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
    bool is_new = ledger_get(ledger, "ttl_ms") == 0;
    if (is_new) {
        create_identity(ledger);
        ledger_set(ledger, "ttl_ms", INT_ARG(ttl_of(config)));
    }
    *upkeep = (struct upkeep){
        .merger = merger,
        .config = config,
        .ledger_id = ledger_get_text(ledger, "id"),
        .host = ledger_get_text(ledger, "host"),
        .user = ledger_get_text(ledger, "user"),
        .prices_path = config_path(config, PRICES_FILE),
    };
    merger->host = str_of(upkeep->host);
    merger->user = str_of(upkeep->user);
    load_prices(upkeep);
    if (is_new)
        announce_ledger(upkeep);
}

void upkeep_release(struct upkeep *upkeep)
{
    prices_free(upkeep->prices);
    buf_release(&upkeep->prices_warning);
    free(upkeep->prices_path);
    free(upkeep->ledger_id);
    free(upkeep->host);
    free(upkeep->user);
}

void upkeep_restart(struct upkeep *upkeep)
{
    upkeep->is_sweeping = true;
    upkeep->sweep = (struct sweep){.resend = upkeep->sweep.resend};
}

bool upkeep_check(struct upkeep *upkeep, bool store_is_new)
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
    if (old_ttl != ttl_of(upkeep->config))
        ledger_set(ledger, "ttl_ms", INT_ARG(ttl_of(upkeep->config)));
    bool wants_all = store_is_new || old_ttl < ttl_of(upkeep->config);
    if (wants_all) {
        ledger_set(ledger, "resending", INT_ARG(true));
        LEDGER_RUN(ledger, "ledger/positions#delete_pass", INT_ARG(PASS_TEXT));
    }
    if (wants_all || (!upkeep->sweep.resend && ledger_get(ledger, "resending"))) {
        upkeep->sweep.resend = true;
        upkeep_restart(upkeep);
    }
    return wants_all;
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
    if (upkeep->sweep.resend)
        announce_ledger(upkeep);
    upkeep->is_sweeping = false;
    upkeep->sweep.resend = false;
}
