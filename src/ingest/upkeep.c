#include "upkeep.h"

#include "identity.h"
#include "salvage.h"

#include "tma1/base/envelope.h"
#include "tma1/base/log.h"
#include "tma1/store/result.h"

#include <stdlib.h>

static int64_t span_of_ttl(int64_t ttl_ms)
{
    return ttl_ms ? ttl_ms : INT64_MAX;
}

static void settle_ledger(struct ledger *ledger, const struct config *config, int64_t ttl_ms)
{
    identity_settle(ledger, config);
    if (ledger_get(ledger, "ttl_ms") == 0)
        ledger_set(ledger, "ttl_ms", INT_ARG(span_of_ttl(ttl_ms)));
}

void upkeep_init(struct upkeep *upkeep, struct merger *merger, const struct config *config)
{
    struct ledger *ledger = merger->ledger;
    settle_ledger(ledger, config, config->data_ttl_ms);
    *upkeep = (struct upkeep){
        .merger = merger,
        .config = config,
        .ttl_ms = config->data_ttl_ms,
        .host = ledger_get_text(ledger, "host"),
        .user = ledger_get_text(ledger, "user"),
    };
    merger->host = str_of(upkeep->host);
    merger->user = str_of(upkeep->user);
    pricing_init(&upkeep->pricing, merger, config);
}

void upkeep_release(struct upkeep *upkeep)
{
    pricing_release(&upkeep->pricing);
    free(upkeep->host);
    free(upkeep->user);
}

void upkeep_restart(struct upkeep *upkeep)
{
    upkeep->is_sweeping = true;
    upkeep->sweep = (struct sweep){.resend = upkeep->sweep.resend};
}

void upkeep_adopt_ledger(struct upkeep *upkeep)
{
    struct ledger *ledger = upkeep->merger->ledger;
    ledger_set(ledger, "host", TEXT_ARG(str_of(upkeep->host)));
    ledger_set(ledger, "user", TEXT_ARG(str_of(upkeep->user)));
    settle_ledger(ledger, upkeep->config, upkeep->ttl_ms);
    upkeep->is_sweeping = false;
    upkeep->sweep = (struct sweep){0};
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
    int64_t salvaged_id = ledger_get(merger->ledger, SALVAGED_ID);
    if (outbox_holds_any(merger->outbox, salvaged_id)) {
        step->send_first_id = salvaged_id;
        return false;
    }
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
    bool has_new_prices = pricing_follow_files(&upkeep->pricing, upkeep->merger);
    bool is_priced =
        ledger_get(ledger, "prices") == (int64_t)prices_fingerprint(upkeep->pricing.prices);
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

static bool is_listed(struct str list, struct str folder)
{
    for (struct str listed; str_split(&list, ':', &listed);) {
        if (str_equal(listed, folder))
            return true;
    }
    return false;
}

bool upkeep_follow_privacy(struct upkeep *upkeep, const struct privacy_config *privacy)
{
    struct ledger *ledger = upkeep->merger->ledger;
    bool omitted_text = ledger_get(ledger, "omits_text") != 0;
    char *excluded = ledger_get_text(ledger, "excluded");
    bool is_relaxed = omitted_text && !privacy->omits_text;
    struct str folder;
    for (struct str rest = str_of(excluded); str_split(&rest, ':', &folder);)
        is_relaxed |= !is_listed(str_of(privacy->excluded), folder);
    if (omitted_text != privacy->omits_text || !str_is(str_of(excluded), privacy->excluded)) {
        ledger_set(ledger, "omits_text", INT_ARG(privacy->omits_text));
        ledger_set(ledger, "excluded", TEXT_ARG(str_of(privacy->excluded)));
    }
    free(excluded);
    for (enum pass pass = 0; is_relaxed && pass < PASS_COUNT; pass++)
        LEDGER_RUN(ledger, "ledger/positions#delete_pass", INT_ARG(pass));
    return is_relaxed;
}

void upkeep_step(struct upkeep *upkeep)
{
    struct merger *merger = upkeep->merger;
    if (!upkeep->is_sweeping || merger_sweep(merger, &upkeep->sweep))
        return;
    ledger_set(merger->ledger, "prices", INT_ARG(prices_fingerprint(merger->prices)));
    pricing_publish(merger);
    ledger_set(merger->ledger, "resending", INT_ARG(false));
    upkeep->is_sweeping = false;
    upkeep->sweep.resend = false;
}
