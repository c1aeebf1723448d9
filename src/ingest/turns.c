#include "turns.h"

#include "tma1/base/log.h"

#define RETRY_MS 2000
/* How often a sync that waits for the team's server checks that this is still worth it. */
#define TEAM_CHECK_MS 200
/* After this much quiet, space and memory are given back. */
#define QUIET_MS 5000
/* After a turn with this many hooks, the next ones gather for longer, since each turn costs the
 * loop several requests to the store. */
#define BURST_HOOKS 32
#define BURST_GATHER_MS 50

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
    input->privacy = ingest->config->privacy;
    /* A sealed segment is deleted as soon as it has been read, and its hooks' text with it. */
    bool is_private = input->privacy.omits_text || input->privacy.excluded[0] != '\0';
    if (input->tidy || is_private || ingest->phase != RUNNING)
        journal_seal(&ingest->journal);
    input->ttl_ms = ingest->config->data_ttl_ms;
    input->generation = ingest->generation;
    input->journal_end = ingest->journal.end;
    input->stored_id = ingest->sender.stored_id;
    input->wanted_bytes = ingest->phase < FLUSHED ? sender_wanted_bytes(&ingest->sender) : 0;
    bool feeds_team = ingest->team.store && ingest->phase < FLUSHED;
    input->team_stored_id = ingest->team.sender.stored_id;
    input->team_wanted_bytes = feeds_team ? sender_wanted_bytes(&ingest->team.sender) : 0;
    input->last_pass = last_pass(ingest);
    input->is_greeted = ingest->greeting.is_done;
    input->is_streaming = ingest->phase == RUNNING && stream_hub_has_readers(ingest->stream);
    ingest->turn.follows_greeting = ingest->greeting.is_done;
    ingest->turn.follows_team_greeting = ingest->team.greeting.is_done;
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

void turns_start_now(struct ingest *ingest)
{
    if (!ingest->is_turning)
        start_turn(ingest);
}

static bool is_in_burst(const struct ingest *ingest)
{
    return ingest->last.journal_hooks >= BURST_HOOKS && !ingest->last.has_more &&
           !ingest->syncs.first && ingest->phase == RUNNING;
}

void want_turn(struct ingest *ingest, uint64_t delay_ms)
{
    ingest->is_turn_wanted = true;
    if (ingest->is_turning || ingest->phase == CLOSING)
        return;
    if (is_in_burst(ingest) && delay_ms < BURST_GATHER_MS)
        delay_ms = BURST_GATHER_MS;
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
    sender_enable(&ingest->sender, false);
    greeting_close(&ingest->greeting);
    team_stop(&ingest->team, ingest->finished, ingest->finished_arg);
}

static void on_flush_deadline(uv_timer_t *timer)
{
    end_flush(timer->data);
}

void turns_check_flushed(struct ingest *ingest)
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
    for (size_t i = 0; i < LISTENER_COUNT; i++) {
        if (ingest->listeners[i].hear && (output->news.sessions || output->news.records.first))
            ingest->listeners[i].hear(&output->news, ingest->listeners[i].arg);
    }
    struct str rows = buf_str(&output->spooled_rows);
    for (struct envelope row; ingest->see_spooled && envelope_take(&rows, &row) == ENVELOPE_OK;)
        ingest->see_spooled(&row, ingest->see_spooled_arg);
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

static void answer_syncs(struct ingest *ingest)
{
    if (ingest->phase != RUNNING || ingest->last.found_damage)
        return;
    bool awaits_team = team_is_worth_waiting_for(&ingest->team);
    bool knows_team = !awaits_team || ingest->turn.follows_team_greeting;
    /* A sync cannot be sure of a store until it is known whether that needs everything again. */
    if (ingest->last.failed)
        syncs_fail(&ingest->syncs, buf_cstr(&ingest->last.warnings));
    else if (ingest->turn.follows_greeting && ingest->greeting.is_done)
        syncs_note_turn(&ingest->syncs, &ingest->last, knows_team ? PASS_TEXT : PASS_NUMBERS);
    if (store_status(ingest->store).state == STORE_READY)
        syncs_note_stored(&ingest->syncs, ingest->sender.stored_id,
                          awaits_team ? ingest->team.sender.stored_id : INT64_MAX);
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
    ingest->next.dropped += output->unsaved_drops;
    if (output->has_new_ledger && ingest->phase < FLUSHED) {
        sender_enable(&ingest->sender, false);
        greeting_store_changed(&ingest->greeting);
        team_greet_again(&ingest->team);
    }
    if (ingest->phase == RUNNING)
        follow_up(ingest, input, output);
    if (ingest->phase < FLUSHED) {
        sender_add(&ingest->sender, output->entries);
        sender_add(&ingest->team.sender, output->team_entries);
        output->entries = NULL;
        output->team_entries = NULL;
    }
    turn_input_release(input);
    turn_output_release(&ingest->last);
    ingest->last = *output;
    *output = (struct turn_output){0};
    watch_wishes_release(&ingest->last.wishes);
    buf_release(&ingest->last.events);
    records_release(&ingest->last.news.records);
    buf_release(&ingest->last.spooled_rows);

    answer_syncs(ingest);
    if (ingest->last.found_damage)
        want_turn(ingest, 0);
    else if (ingest->last.failed)
        want_turn(ingest, RETRY_MS);
    else if (ingest->last.has_more || ingest->is_turn_wanted)
        want_turn(ingest, ingest->last.has_more || ingest->syncs.first ? 0 : GATHER_MS);
    else if (ingest->team.store && syncs_want_text(&ingest->syncs))
        want_turn(ingest, TEAM_CHECK_MS);
    if (ingest->phase == CLOSING)
        turns_take_last(ingest);
    turns_check_flushed(ingest);
}

void turns_flush(struct ingest *ingest, uint64_t grace_ms)
{
    ingest->phase = FLUSHING;
    uv_timer_stop(&ingest->scan_timer);
    uv_timer_start(&ingest->quiet_timer, on_flush_deadline, grace_ms, 0);
    want_turn(ingest, 0);
}

void turns_take_last(struct ingest *ingest)
{
    if (ingest->is_turning || ingest->has_last_turn)
        return;
    ingest->has_last_turn = true;
    start_turn(ingest);
}
