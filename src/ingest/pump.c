#include "pump_state.h"

#include "intake_notes.h"
#include "salvage.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/log.h"
#include "tma1/ingest/own_row.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A disk that damages each new ledger must not keep the worker busy. */
#define REPLACE_EVERY_MS MS_PER_MINUTE

void pump_begin(struct pump *pump)
{
    int64_t ttl_ms = pump->upkeep.ttl_ms;
    pump->merger.text_since_ms = ttl_ms ? clock_now_ms() - ttl_ms : 0;
    pump->merger.news_since_ms =
        pump->config->temporary ? INT64_MAX : clock_now_ms() - NEWS_SPAN_MS;
    db_begin(&pump->ledger->db);
}

int pump_commit(struct pump *pump, struct error *err)
{
    merger_flush(&pump->merger);
    rows_flush(&pump->team_rows, &pump->team_outbox);
    /* All of it is in the ledger too, so a queue past its limit can be given up. */
    if (pump->team_outbox.bytes > pump->config->queue_limit_bytes) {
        outbox_remove(&pump->team_outbox, INT64_MAX);
        pump->team_outbox.last_id = 0;
        log_warn("the queue for the team is full; all is sent again at the next connection");
        upkeep_forget_team(&pump->upkeep);
    }
    if (db_commit(&pump->ledger->db, err) == 0)
        return 0;
    pump->needs_reload = true;
    return -1;
}

void pump_recount(struct pump *pump)
{
    outbox_recount(&pump->outbox);
    outbox_recount(&pump->team_outbox);
}

/* A command's shell may lack the daemon's variables, so only a daemon can leave a team. */
static void settle_team(struct pump *pump)
{
    const struct config *config = pump->config;
    if (config->team.url || (config->temporary && upkeep_knows_team(&pump->upkeep))) {
        pump->merger.rows.team = &pump->team_rows;
    } else if (!config->temporary) {
        outbox_remove(&pump->team_outbox, INT64_MAX);
        upkeep_forget_team(&pump->upkeep);
    }
}

static void load_drops(struct pump *pump)
{
    pump->dropped = intake_dropped(pump->ledger);
    pump->counted_drops = spool_load_drops(pump->ledger);
}

static int start_with_ledger(struct pump *pump, struct error *err)
{
    pump_begin(pump);
    upkeep_init(&pump->upkeep, &pump->merger, pump->config);
    settle_team(pump);
    load_drops(pump);
    struct db *db = &pump->ledger->db;
    sieve_release(&pump->merger.calls);
    if (!db_run(db, db_bind(db, "ledger/calls#any", NULL, 0)) && !db->failed)
        sieve_init(&pump->merger.calls);
    return pump_commit(pump, err);
}

bool pump_must_replace_ledger(const struct pump *pump)
{
    return pump->ledger->db.is_damaged &&
           (pump->replaced_ms == 0 || clock_steady_ms() - pump->replaced_ms >= REPLACE_EVERY_MS);
}

static int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

int pump_replace_ledger(struct pump *pump, struct error *err)
{
    /* The senders go by ids, so none that they have been given may come again. */
    int64_t last_id = greater(pump->outbox.taken_id, pump->team_outbox.taken_id);
    pump->ledger_number++;
    pump->needs_reload = true;
    if (salvage_replace(pump->ledger, last_id, err) < 0)
        return -1;
    pump_begin(pump);
    upkeep_adopt_ledger(&pump->upkeep);
    load_drops(pump);
    pump->last_numbers_id = 0;
    pump->replaced_ms = clock_steady_ms();
    return pump_commit(pump, err);
}

void pump_follow_privacy(struct pump *pump, const struct privacy_config *privacy)
{
    struct gate *gate = &pump->merger.gate;
    gate->omits_text = privacy->omits_text;
    if (strcmp(privacy->excluded, pump->privacy.excluded) != 0)
        exclusions_set(&gate->exclusions, privacy, pump->config->home);
    pump->privacy = *privacy;
}

struct pump *pump_open(const struct config *config, const struct roots *roots,
                       const char *journal_directory, struct journal_mark journal_start,
                       struct error *err)
{
    struct pump *pump = xcalloc(1, sizeof(*pump));
    pump->config = config;
    pump->roots = roots;
    pump->started_ms = clock_now_ms();
    pump->journal_directory = xstrdup(journal_directory);
    pump->journal_at = journal_start;
    pump->spool_directory = config_path(config, SPOOL_DIRECTORY);
    pump->needs_reload = true;
    pump->ledger_number = 1;
    char *path = config_path(config, LEDGER_FILE);
    if (fs_make_dirs(pump->spool_directory, err) == 0)
        pump->ledger = salvage_open(path, err);
    free(path);
    if (pump->ledger) {
        pump->outbox = (struct outbox){pump->ledger, TO_STORE};
        pump->team_outbox = (struct outbox){pump->ledger, TO_TEAM};
        pump->merger = (struct merger){pump->ledger, &pump->outbox, .home = str_of(config->home)};
        pump->files.merger = &pump->merger;
        pump_follow_privacy(pump, &config->privacy);
        if (forgotten_load(&pump->merger.gate.forgotten, config->data_dir, true, err) < 0) {
            pump_close(pump);
            return NULL;
        }
        if (start_with_ledger(pump, err) == 0)
            return pump;
        if (pump->ledger->db.is_damaged && salvage_replace(pump->ledger, 0, err) == 0) {
            upkeep_release(&pump->upkeep);
            if (start_with_ledger(pump, err) == 0)
                return pump;
        }
    }
    pump_close(pump);
    return NULL;
}

struct prices *pump_prices(const struct pump *pump)
{
    return prices_hold(pump->upkeep.pricing.prices);
}

void pump_owner(const struct pump *pump, struct str *host, struct str *user)
{
    *host = str_of(pump->upkeep.host);
    *user = str_of(pump->upkeep.user);
}

void pump_close(struct pump *pump)
{
    if (!pump)
        return;
    records_release(&pump->merger.news.records);
    gate_release(&pump->merger.gate);
    sieve_release(&pump->merger.calls);
    files_release(&pump->files);
    upkeep_release(&pump->upkeep);
    if (pump->ledger)
        ledger_shrink(pump->ledger);
    ledger_close(pump->ledger);
    buf_release(&pump->scan_warning);
    free(pump->journal_directory);
    free(pump->spool_directory);
    free(pump);
}

bool pump_is_full(const struct pump *pump)
{
    return pump->outbox.bytes >= pump->config->queue_limit_bytes;
}

static void preview_hook(const struct envelope *hook, void *merger)
{
    if (str_starts(hook->source, OWN_SOURCE_PREFIX))
        return;
    struct records records = {0};
    agents_read_hook(hook, &records);
    merger_add(merger, &records, false);
    records_release(&records);
}

/* OTLP names no folder, so the hooks that came before it must first say where their sessions are.
 * A turn reads them again, which is harmless. */
static int preview_hooks(struct pump *pump, struct journal_mark end, struct error *err)
{
    struct journal_reading reading = {pump->journal_directory, pump->journal_at, preview_hook,
                                      &pump->merger};
    if (journal_mark_before(reading.at, pump->journal_previewed))
        reading.at = pump->journal_previewed;
    while (journal_mark_before(reading.at, end)) {
        pump_begin(pump);
        int rc = journal_read(&reading, end, err);
        if (pump_commit(pump, err) < 0 || rc < 0) {
            err->code = EAGAIN;
            return -1;
        }
        pump->journal_previewed = reading.at;
    }
    return 0;
}

static int queue_otlp(struct pump *pump, enum otlp_signal signal, struct otlp_request *request,
                      struct error *err)
{
    struct records records = {0};
    otlp_request_clean(request);
    agents_read_otlp(request, &records);
    pump_begin(pump);
    intake_note_otlp(pump->ledger, request);
    merger_add(&pump->merger, &records, false);
    gate_filter_otlp(&pump->merger, request);
    if (otlp_request_count(request) > 0)
        outbox_add(&pump->outbox, (int)signal, STR_EMPTY, otlp_request_bytes(request),
                   (int64_t)otlp_request_count(request));
    int rc = pump_commit(pump, err);
    records_release(&records);
    if (rc < 0)
        err->code = EAGAIN;
    return rc;
}

int pump_otlp(struct pump *pump, const struct otlp_body *body, struct journal_mark journal_end,
              struct error *err)
{
    struct otlp_request *request = otlp_request_decode(body, err);
    if (!request) {
        struct error unnoted; /* the sender is told of the first failure */
        db_begin(&pump->ledger->db);
        intake_note_rejected_otlp(pump->ledger, err->message);
        (void)db_commit(&pump->ledger->db, &unnoted);
        return -1;
    }
    int rc = 0;
    if (pump_is_full(pump))
        rc = error_set_code(err, EAGAIN, "the queue for the store is full (TMA1_QUEUE_LIMIT_MB)");
    else if (pump->privacy.excluded[0] != '\0')
        rc = preview_hooks(pump, journal_end, err);
    if (rc == 0 && otlp_request_count(request) > 0)
        rc = queue_otlp(pump, body->signal, request, err);
    otlp_request_free(request);
    return rc;
}

void pump_greet(struct pump *pump, struct greeting_step *step)
{
    if (step->ledger_number == 0)
        step->ledger_number = pump->ledger_number;
    step->failed = step->ledger_number != pump->ledger_number;
    if (step->failed)
        return;
    pump_begin(pump);
    if (upkeep_greet(&pump->upkeep, step))
        pump->needs_reload = true;
    struct error err;
    step->failed = pump_commit(pump, &err) < 0;
}

void pump_recall(struct pump *pump, struct str agent_source, struct str session_id,
                 struct news *news)
{
    pump_begin(pump);
    merger_recall(&pump->merger, agent_source, session_id, news);
    (void)pump_commit(pump, NULL); /* the next turn meets and reports whatever is wrong */
}
