#include "turns.h"

#include "tma1/base/clock.h"
#include "tma1/base/log.h"
#include "tma1/base/priority.h"
#include "tma1/ingest/own_row.h"

#include <stdlib.h>

#define CHANGED_PATHS_MAX_BYTES ((size_t)1024 * 1024)

static void on_path_changed(struct str path, void *arg)
{
    struct ingest *ingest = arg;
    struct buf *paths = &ingest->next.changed_paths;
    struct str entry = {path.ptr, path.len + 1};
    bool is_repeat = paths->len >= entry.len &&
                     str_equal(str_skip(buf_str(paths), paths->len - entry.len), entry);
    if (paths->len > CHANGED_PATHS_MAX_BYTES)
        ingest->next.rescan = true;
    else if (!is_repeat)
        buf_add_str(paths, entry);
    want_turn(ingest, GATHER_MS);
}

void ingest_listen_to_store(struct ingest *ingest, void (*stored)(void *arg), void *arg)
{
    ingest->stored = stored;
    ingest->stored_arg = arg;
}

static void on_stored(void *arg)
{
    struct ingest *ingest = arg;
    if (ingest->stored)
        ingest->stored(ingest->stored_arg);
    want_turn(ingest, ingest->sender.first && !ingest->last.has_more ? GATHER_MS : 0);
}

static void on_refused(const char *reason, struct str content, int64_t rows, void *arg)
{
    struct ingest *ingest = arg;
    log_warn("the store refused rows", LOG_INT("rows", rows), LOG_TEXT("error", reason));
    ingest->next.dropped += rows;
    buf_printf(&ingest->next.refused, "%s%c%.*s%c", reason, '\0', STR_ARG(content), '\0');
}

static void on_greeted(void *arg)
{
    struct ingest *ingest = arg;
    ingest->turn.follows_greeting = false;
    sender_enable(&ingest->sender, true);
    if (ingest->stored)
        ingest->stored(ingest->stored_arg);
    want_turn(ingest, 0);
}

/* A turn reports what is wrong, or mends it. */
static void on_ledger_failed(void *arg)
{
    want_turn(arg, GATHER_MS);
}

static void free_ingest(struct ingest *ingest)
{
    pump_close(ingest->pump);
    journal_close(&ingest->journal);
    roots_release(&ingest->roots);
    turn_input_release(&ingest->next);
    turn_output_release(&ingest->last);
    buf_release(&ingest->warnings);
    free(ingest);
}

static void init_timer(struct ingest *ingest, uv_loop_t *loop, uv_timer_t *timer)
{
    uv_timer_init(loop, timer);
    timer->data = ingest;
}

struct ingest *ingest_start(uv_loop_t *loop, const struct config *config, struct store *store,
                            struct stream_hub *stream, struct error *err)
{
    struct ingest *ingest = xcalloc(1, sizeof(*ingest));
    ingest->config = config;
    ingest->store = store;
    ingest->stream = stream;
    ingest->generation = 1;
    ingest->roots = roots_find(config->home);
    char *directory = config_path(config, "journal");
    struct journal_mark start;
    if (journal_open(&ingest->journal, directory, config->queue_limit_bytes, &start, err) == 0)
        ingest->pump = pump_open(config, &ingest->roots, directory, start, err);
    free(directory);
    if (!ingest->pump) {
        free_ingest(ingest);
        return NULL;
    }
    ingest->found_journal = ingest->journal.bytes > 0;
    ingest->last.prices = pump_prices(ingest->pump);
    ingest->worker = worker_new(loop);
    priority_lower(ingest->worker);
    ingest->watcher = (struct watcher){loop, &ingest->roots, on_path_changed, ingest};
    ingest->greeting =
        (struct greeting){store, ingest->worker, ingest->pump, on_greeted, ingest, &ingest->sender};
    ingest->greeting.ledger_failed = on_ledger_failed;
    greeting_init(&ingest->greeting, loop);
    sender_init(&ingest->sender, loop, store,
                (struct sender_events){on_stored, on_refused, ingest});
    init_timer(ingest, loop, &ingest->turn_timer);
    init_timer(ingest, loop, &ingest->scan_timer);
    init_timer(ingest, loop, &ingest->quiet_timer);
    /* Without its team the daemon still serves its user. */
    const struct sender_events team_events = {on_stored, on_refused, ingest};
    if (team_start(&ingest->team, loop, config, ingest->worker, ingest->pump, team_events, err) < 0)
        log_error("nothing is sent to the team", LOG_TEXT("error", err->message));
    want_turn(ingest, 0);
    return ingest;
}

void ingest_flush(struct ingest *ingest, uint64_t grace_ms, void (*flushed)(void *arg), void *arg)
{
    ingest->finished = flushed;
    ingest->finished_arg = arg;
    watcher_close(&ingest->watcher);
    turns_flush(ingest, grace_ms);
}

static void on_worker_closed(void *arg)
{
    struct ingest *ingest = arg;
    void (*closed)(void *arg) = ingest->finished;
    void *closed_arg = ingest->finished_arg;
    free_ingest(ingest);
    closed(closed_arg);
}

void ingest_close(struct ingest *ingest, void (*closed)(void *arg), void *arg)
{
    ingest->phase = CLOSING;
    ingest->finished = closed;
    ingest->finished_arg = arg;
    sender_close(&ingest->sender);
    turns_take_last(ingest);
    uv_close((uv_handle_t *)&ingest->turn_timer, NULL);
    uv_close((uv_handle_t *)&ingest->scan_timer, NULL);
    uv_close((uv_handle_t *)&ingest->quiet_timer, NULL);
    worker_close(ingest->worker, on_worker_closed, ingest);
}

void ingest_store_changed(struct ingest *ingest)
{
    if (ingest->phase >= FLUSHED)
        return;
    sender_enable(&ingest->sender, false);
    greeting_store_changed(&ingest->greeting);
    turns_check_flushed(ingest);
}

void ingest_follow_settings(struct ingest *ingest)
{
    ingest->next.rescan = true;
    want_turn(ingest, 0);
}

struct ingest_status ingest_status(struct ingest *ingest)
{
    const struct turn_output *last = &ingest->last;
    buf_clear(&ingest->warnings);
    buf_add_str(&ingest->warnings, buf_str(&last->warnings));
    if (ingest->sender.problem.message[0] != '\0')
        buf_printf(&ingest->warnings, "%s\n", ingest->sender.problem.message);
    team_add_warning(&ingest->team, &ingest->warnings);
    /* Totals are not complete before the first scan, or while their rows are on their way. */
    bool is_underway = !ingest->has_scanned || ingest->sender.stored_id < last->last_numbers_id;
    int64_t numbers_pending = last->numbers_pending > 0 ? last->numbers_pending : is_underway;
    int64_t unsaved_drops = ingest->next.dropped + ingest->turn.input.dropped;
    return (struct ingest_status){
        .files_total = last->files_total,
        .files_pending = last->files_pending > 0 ? last->files_pending : numbers_pending,
        .numbers_pending = numbers_pending,
        .bytes_read = last->bytes_read,
        .queued_rows = last->queued_rows + ingest->journal_hooks,
        .team_queued_rows = last->team_queued_rows,
        .skipped_lines = last->skipped_lines,
        .dropped = last->dropped + unsaved_drops,
        .stall = ingest->sender.problem.message,
        .warnings = buf_str(&ingest->warnings),
    };
}

void ingest_owner(const struct ingest *ingest, struct str *host, struct str *user)
{
    pump_owner(ingest->pump, host, user);
}

struct prices *ingest_prices(const struct ingest *ingest)
{
    return prices_hold(ingest->last.prices);
}

int ingest_hook(struct ingest *ingest, const struct envelope *hook, struct error *err)
{
    int rc = journal_append(&ingest->journal, hook, err);
    ingest->journal_hooks += rc == 0;
    want_turn(ingest, GATHER_MS);
    return rc;
}

void ingest_drop_hook(struct ingest *ingest, const char *reason)
{
    int64_t now_ms = clock_steady_ms();
    if (ingest->drop_logged_ms == 0 || now_ms - ingest->drop_logged_ms >= MS_PER_MINUTE) {
        log_warn("hook dropped", LOG_TEXT("reason", reason));
        ingest->drop_logged_ms = now_ms;
    }
    ingest->next.dropped++;
    want_turn(ingest, GATHER_MS);
}

void ingest_row(struct ingest *ingest, const char *table, int64_t time_ms, struct str id,
                const struct sql_arg columns[], size_t count)
{
    char minted[ENVELOPE_ID_SIZE];
    envelope_mint_id(minted);
    struct buf body = BUF_INIT;
    own_row_encode(&body, table, columns, count);
    const struct envelope row = {str_or(id, str_of(minted)), STR(OWN_ROW_SOURCE), time_ms,
                                 buf_str(&body)};
    struct error err;
    if (ingest_hook(ingest, &row, &err) < 0)
        ingest_drop_hook(ingest, err.message);
    buf_release(&body);
}

struct otlp_job {
    struct job job;
    struct ingest *ingest;
    struct otlp_body body;
    struct privacy_config privacy;
    struct journal_mark journal_end;
    int rc;
    struct error failure;
    ingest_done done;
    void *arg;
};

static void run_otlp(struct job *job)
{
    struct otlp_job *otlp = CONTAINER_OF(job, struct otlp_job, job);
    pump_follow_privacy(otlp->ingest->pump, &otlp->privacy);
    otlp->rc = pump_otlp(otlp->ingest->pump, &otlp->body, otlp->journal_end, &otlp->failure);
}

static void on_otlp_done(struct job *job)
{
    struct otlp_job *otlp = CONTAINER_OF(job, struct otlp_job, job);
    want_turn(otlp->ingest, GATHER_MS);
    otlp->done(otlp->rc < 0 ? &otlp->failure : NULL, otlp->arg);
    free(otlp);
}

void ingest_otlp(struct ingest *ingest, const struct otlp_body *body, ingest_done done, void *arg)
{
    struct otlp_job *otlp = xmalloc(sizeof(*otlp));
    *otlp = (struct otlp_job){{run_otlp, on_otlp_done}, ingest, *body, .done = done, .arg = arg};
    otlp->privacy = ingest->config->privacy;
    otlp->journal_end = ingest->journal.end;
    worker_submit(ingest->worker, &otlp->job);
}

void ingest_sync(struct ingest *ingest, bool numbers_only, ingest_done done, void *arg)
{
    syncs_add(&ingest->syncs, ++ingest->generation, numbers_only ? PASS_NUMBERS : PASS_TEXT, done,
              arg);
    ingest->next.rescan = true;
    want_turn(ingest, 0);
}

void ingest_cancel_syncs(struct ingest *ingest, const char *reason)
{
    syncs_fail(&ingest->syncs, reason);
}

void ingest_refuse_syncs(struct ingest *ingest, const char *reason)
{
    if (ingest->syncs.refusal.message[0] == '\0')
        error_set(&ingest->syncs.refusal, "%s", reason);
    syncs_fail(&ingest->syncs, reason);
}
