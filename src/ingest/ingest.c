/* The loop's side of ingest: it gathers what happens, decides when the worker takes a turn, and
 * passes on what comes of it. While nothing happens there is no turn. */
#include "tma1/ingest/ingest.h"

#include "sender.h"
#include "syncs.h"
#include "watcher.h"

#include "tma1/base/clock.h"
#include "tma1/base/log.h"
#include "tma1/base/worker.h"

#include <stdlib.h>

/* What arrives within this time shares a turn, and a transaction. */
#define GATHER_MS 10
#define RETRY_MS 2000
/* After this much quiet, space and memory are given back. */
#define QUIET_MS 5000
#define CHANGED_PATHS_MAX_BYTES ((size_t)1024 * 1024)

enum phase {
    RUNNING,
    FLUSHING,
    FLUSHED,
    CLOSING,
};

struct ingest {
    const struct config *config;
    struct store *store;
    struct stream_hub *stream;
    struct roots roots;
    struct journal journal;
    struct pump *pump;
    struct worker *worker;
    struct watcher watcher;
    struct sender sender;
    struct syncs syncs;
    uint64_t generation;
    enum phase phase;

    struct turn_input next;
    bool is_turn_wanted;
    bool is_turning;
    struct {
        struct job job;
        struct turn_input input;
        struct turn_output output;
        bool follows_greeting;
    } turn;
    struct turn_output last; /* for its counts and warnings */
    bool has_scanned;
    bool is_importing;
    bool has_last_turn;
    int64_t drop_logged_ms;
    int64_t journal_hooks; /* appended in this run, and not yet in the outbox */
    struct buf warnings;

    uv_timer_t turn_timer;
    uv_timer_t scan_timer;
    uv_timer_t quiet_timer; /* also the deadline of a flush */
    void (*finished)(void *arg);
    void *finished_arg;
};

static void run_turn(struct job *job)
{
    struct ingest *ingest = CONTAINER_OF(job, struct ingest, turn.job);
    pump_turn(ingest->pump, &ingest->turn.input, &ingest->turn.output);
}

static void on_turn_done(struct job *job);

static int last_pass(const struct ingest *ingest)
{
    if (ingest->phase != RUNNING)
        return -1;
    bool wants_text = !ingest->config->temporary || syncs_want_text(&ingest->syncs);
    return wants_text ? PASS_TEXT : PASS_NUMBERS;
}

static void start_turn(struct ingest *ingest)
{
    struct turn_input *input = &ingest->turn.input;
    *input = ingest->next;
    ingest->next = (struct turn_input){0};
    if (input->tidy || ingest->phase != RUNNING)
        journal_seal(&ingest->journal);
    input->generation = ingest->generation;
    input->journal_end = ingest->journal.end;
    input->stored_id = ingest->sender.stored_id;
    input->wanted_bytes = ingest->phase < FLUSHED ? sender_wanted_bytes(&ingest->sender) : 0;
    input->last_pass = last_pass(ingest);
    input->is_streaming = ingest->phase == RUNNING && stream_hub_has_readers(ingest->stream);
    ingest->turn.follows_greeting = ingest->sender.has_greeted;
    ingest->is_turn_wanted = false;
    ingest->is_turning = true;
    ingest->turn.job = (struct job){.run = run_turn, .done = on_turn_done};
    uv_timer_stop(&ingest->turn_timer);
    worker_submit(ingest->worker, &ingest->turn.job);
}

static void on_turn_due(uv_timer_t *timer)
{
    start_turn(timer->data);
}

static void want_turn(struct ingest *ingest, uint64_t delay_ms)
{
    ingest->is_turn_wanted = true;
    if (ingest->is_turning || ingest->phase == CLOSING)
        return;
    if (delay_ms == 0 || !uv_is_active((uv_handle_t *)&ingest->turn_timer))
        uv_timer_start(&ingest->turn_timer, on_turn_due, delay_ms, 0);
}

static void on_scan_due(uv_timer_t *timer)
{
    struct ingest *ingest = timer->data;
    ingest->next.rescan = true;
    want_turn(ingest, GATHER_MS);
}

static void on_quiet(uv_timer_t *timer)
{
    struct ingest *ingest = timer->data;
    ingest->next.tidy = true;
    want_turn(ingest, GATHER_MS);
}

static void end_flush(struct ingest *ingest)
{
    ingest->phase = FLUSHED;
    uv_timer_stop(&ingest->quiet_timer);
    sender_stop(&ingest->sender);
    ingest->finished(ingest->finished_arg);
}

static void on_flush_deadline(uv_timer_t *timer)
{
    end_flush(timer->data);
}

static void check_flushed(struct ingest *ingest)
{
    if (ingest->phase != FLUSHING)
        return;
    bool is_drained = !ingest->is_turning && !ingest->is_turn_wanted &&
                      ingest->sender.stored_id >= ingest->last.last_outbox_id;
    bool is_hopeless = store_status(ingest->store).state != STORE_READY || ingest->last.failed;
    if (is_drained || is_hopeless)
        end_flush(ingest);
}

static void publish_events(struct ingest *ingest, struct str events)
{
    struct str session, line;
    while (str_split(&events, '\0', &session) && str_split(&events, '\0', &line))
        stream_hub_send(ingest->stream, session, line);
}

static void follow_up(struct ingest *ingest, const struct turn_input *input,
                      const struct turn_output *output)
{
    if (ingest->config->temporary)
        return;
    publish_events(ingest, buf_str(&output->events));
    uint64_t old_interval = watcher_scan_interval_ms(&ingest->watcher);
    watcher_apply(&ingest->watcher, &output->wishes, &ingest->next.newly_watched);
    ingest->is_turn_wanted |= ingest->next.newly_watched.len > 0;
    uint64_t interval = watcher_scan_interval_ms(&ingest->watcher);
    if (output->wishes.is_complete || interval != old_interval)
        uv_timer_start(&ingest->scan_timer, on_scan_due, interval, interval);
    if (!input->tidy || output->has_more)
        uv_timer_start(&ingest->quiet_timer, on_quiet, QUIET_MS, 0);
}

static void log_progress(struct ingest *ingest, const struct turn_output *output)
{
    const struct turn_output *last = &ingest->last;
    if (output->failed && !last->failed)
        log_error("cannot save; trying again", LOG_TEXT("error", buf_cstr(&output->warnings)));
    if (!ingest->has_scanned && output->files_pending > 0) {
        log_info("reading history, newest first", LOG_INT("files", output->files_pending));
        ingest->is_importing = true;
    } else if (ingest->is_importing && output->files_pending == 0) {
        log_info("history read", LOG_INT("files", output->files_total),
                 LOG_INT("skipped_lines", output->skipped_lines));
        ingest->is_importing = false;
    } else if (ingest->is_importing && last->numbers_pending > 0 && output->numbers_pending == 0) {
        log_info("totals are complete; reading text", LOG_INT("files", output->files_pending));
    }
}

/* A turn that failed has noted nothing, so the next one is told again. */
static void tell_again(struct ingest *ingest, const struct turn_input *input)
{
    ingest->next.store_is_new |= input->store_is_new;
    ingest->next.dropped += input->dropped;
}

static void on_turn_done(struct job *job)
{
    struct ingest *ingest = CONTAINER_OF(job, struct ingest, turn.job);
    struct turn_input *input = &ingest->turn.input;
    struct turn_output *output = &ingest->turn.output;
    ingest->is_turning = false;
    ingest->journal.bytes -= output->journal_bytes_freed;
    ingest->journal_hooks -= output->journal_hooks;
    if (ingest->journal_hooks < 0 ||
        !journal_mark_before(output->journal_read, ingest->journal.end))
        ingest->journal_hooks = 0;
    log_progress(ingest, output);
    ingest->has_scanned = true;
    if (output->failed)
        tell_again(ingest, input);
    if (ingest->phase == RUNNING)
        follow_up(ingest, input, output);
    if (ingest->phase < FLUSHED) {
        sender_add(&ingest->sender, output->entries);
        output->entries = NULL;
    }
    turn_input_release(input);
    turn_output_release(&ingest->last);
    ingest->last = *output;
    *output = (struct turn_output){0};
    watch_wishes_release(&ingest->last.wishes);
    buf_release(&ingest->last.events);

    /* A sync cannot be sure of a store until it is known whether that needs everything again. */
    if (ingest->last.failed)
        syncs_fail(&ingest->syncs, buf_cstr(&ingest->last.warnings));
    else if (ingest->turn.follows_greeting && ingest->sender.has_greeted)
        syncs_note_turn(&ingest->syncs, &ingest->last);
    if (ingest->phase == RUNNING && store_status(ingest->store).state == STORE_READY)
        syncs_note_stored(&ingest->syncs, ingest->sender.stored_id);
    if (ingest->last.failed)
        want_turn(ingest, RETRY_MS);
    else if (ingest->last.has_more || ingest->is_turn_wanted)
        want_turn(ingest, ingest->last.has_more || ingest->syncs.first ? 0 : GATHER_MS);
    if (ingest->phase == CLOSING && ingest->is_turn_wanted && !ingest->has_last_turn) {
        ingest->has_last_turn = true;
        start_turn(ingest);
    }
    check_flushed(ingest);
}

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

static void on_stored(void *arg)
{
    struct ingest *ingest = arg;
    want_turn(ingest, ingest->sender.first && !ingest->last.has_more ? GATHER_MS : 0);
}

static void on_refused(const char *reason, struct str content, int64_t rows, void *arg)
{
    struct ingest *ingest = arg;
    log_warn("the store refused rows", LOG_INT("rows", rows), LOG_TEXT("error", reason));
    ingest->next.dropped += rows;
    buf_printf(&ingest->next.refused, "%s%c%.*s%c", reason, '\0', STR_ARG(content), '\0');
}

static void on_greeted(bool store_is_new, void *arg)
{
    struct ingest *ingest = arg;
    ingest->next.store_is_new = store_is_new;
    want_turn(ingest, 0);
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
    ingest->worker = worker_new(loop);
    ingest->watcher = (struct watcher){loop, &ingest->roots, on_path_changed, ingest};
    sender_init(&ingest->sender, loop, store, pump_ledger_id(ingest->pump),
                (struct sender_events){on_stored, on_refused, on_greeted, ingest});
    init_timer(ingest, loop, &ingest->turn_timer);
    init_timer(ingest, loop, &ingest->scan_timer);
    init_timer(ingest, loop, &ingest->quiet_timer);
    want_turn(ingest, 0);
    return ingest;
}

void ingest_flush(struct ingest *ingest, uint64_t grace_ms, void (*flushed)(void *arg), void *arg)
{
    ingest->phase = FLUSHING;
    ingest->finished = flushed;
    ingest->finished_arg = arg;
    watcher_close(&ingest->watcher);
    uv_timer_stop(&ingest->scan_timer);
    uv_timer_start(&ingest->quiet_timer, on_flush_deadline, grace_ms, 0);
    want_turn(ingest, 0);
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
    /* One more turn notes what the store took last. */
    ingest->is_turn_wanted = true;
    if (!ingest->is_turning) {
        ingest->has_last_turn = true;
        start_turn(ingest);
    }
    uv_close((uv_handle_t *)&ingest->turn_timer, NULL);
    uv_close((uv_handle_t *)&ingest->scan_timer, NULL);
    uv_close((uv_handle_t *)&ingest->quiet_timer, NULL);
    worker_close(ingest->worker, on_worker_closed, ingest);
}

void ingest_store_changed(struct ingest *ingest)
{
    if (ingest->phase >= FLUSHED)
        return;
    sender_store_changed(&ingest->sender);
    check_flushed(ingest);
}

struct ingest_status ingest_status(struct ingest *ingest)
{
    const struct turn_output *last = &ingest->last;
    buf_clear(&ingest->warnings);
    buf_add_str(&ingest->warnings, buf_str(&last->warnings));
    if (ingest->sender.problem.message[0] != '\0')
        buf_printf(&ingest->warnings, "%s\n", ingest->sender.problem.message);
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
        .skipped_lines = last->skipped_lines,
        .dropped = last->dropped + unsaved_drops,
        .stall = ingest->sender.problem.message,
        .warnings = buf_str(&ingest->warnings),
    };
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

struct otlp_job {
    struct job job;
    struct ingest *ingest;
    struct otlp_body body;
    int rc;
    struct error failure;
    ingest_done done;
    void *arg;
};

static void run_otlp(struct job *job)
{
    struct otlp_job *otlp = CONTAINER_OF(job, struct otlp_job, job);
    otlp->rc = pump_otlp(otlp->ingest->pump, &otlp->body, &otlp->failure);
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
