/* One turn: look for changes, take in hooks, read a slice of the files, and report. */
#include "pump_state.h"

#include "intake_notes.h"
#include "live.h"
#include "salvage.h"

#include "tma1/base/fs.h"
#include "tma1/base/heap.h"
#include "tma1/base/spooling.h"

/* How much of the transcripts one turn reads in each pass. A commit rewrites much of the ledger's
 * indexes, so fewer are faster; but OTLP and live lines wait for the turn to end. */
static const int64_t slice_bytes[PASS_COUNT] = {(int64_t)96 * 1024 * 1024,
                                                (int64_t)24 * 1024 * 1024};

/* Each step of the greeting waits for a turn to end, so those are short until it is done. */
#define GREETING_SLICE_BYTES ((int64_t)8 * 1024 * 1024)

/* Files can be read later, so they pause long before the outbox is full. */
#define READ_AHEAD_BYTES ((int64_t)24 * 1024 * 1024)

/* One turn under way. */
struct work {
    struct pump *pump;
    const struct turn_input *input;
    struct turn_output *output;
    struct scan scan;
    struct journal_reading journal;
    struct spool_batch spool;
    struct buf named_path; /* by the last hook */
    int64_t unreadable_rows;
};

void turn_input_release(struct turn_input *input)
{
    buf_release(&input->changed_paths);
    buf_release(&input->newly_watched);
    buf_release(&input->refused);
    *input = (struct turn_input){0};
}

void turn_output_release(struct turn_output *output)
{
    outbox_entries_free(output->entries);
    outbox_entries_free(output->team_entries);
    watch_wishes_release(&output->wishes);
    buf_release(&output->events);
    records_release(&output->news.records);
    buf_release(&output->spooled_rows);
    buf_release(&output->warnings);
    prices_free(output->prices);
    *output = (struct turn_output){0};
}

static bool has_room(const struct pump *pump, int64_t queued_bytes)
{
    return queued_bytes < READ_AHEAD_BYTES && queued_bytes <= pump->config->queue_limit_bytes / 2;
}

static bool may_read_ahead(const struct pump *pump)
{
    return has_room(pump, pump->outbox.bytes);
}

/* A removed entry is overwritten on disk. While files wait for room, removal waits for the turn
 * that reads them, whose rows then do the overwriting. Not before the greeting, which may itself
 * wait for a removal before it lets the store make room. */
static bool should_put_off_removal(const struct work *work)
{
    struct pump *pump = work->pump;
    const struct turn_input *input = work->input;
    return input->is_greeted && input->last_pass >= 0 && files_pending(&pump->files) > 0 &&
           !pump_is_full(pump) &&
           !has_room(pump, outbox_bytes_after(&pump->outbox, input->stored_id));
}

/* Takes note of what the store did with the outbox. */
static void settle_outbox(struct work *work)
{
    struct pump *pump = work->pump;
    if (!should_put_off_removal(work))
        outbox_remove(&pump->outbox, work->input->stored_id);
    outbox_remove(&pump->team_outbox, work->input->team_stored_id);
    struct str rest = buf_str(&work->input->refused);
    struct str reason, content;
    while (str_split(&rest, '\0', &reason) && str_split(&rest, '\0', &content))
        outbox_keep_refused(&pump->outbox, reason, content);
}

static void look_around(struct work *work)
{
    struct pump *pump = work->pump;
    const struct turn_input *input = work->input;
    bool rescan = input->rescan || pump->needs_reload;
    bool is_relaxed = rescan && upkeep_follow_privacy(&pump->upkeep, &input->privacy);
    if (rescan && (upkeep_check(&pump->upkeep) || is_relaxed || pump->needs_reload))
        files_load(&pump->files);
    if (rescan) {
        scan_all(&work->scan);
        watch_wishes_add(work->scan.wishes, str_of(pump->spool_directory), (struct watch_wish){0});
        pump->spool_has_more = true;
    }
    struct str path;
    for (struct str rest = buf_str(&input->changed_paths); str_split(&rest, '\0', &path);) {
        if (path_within(path, str_of(pump->spool_directory)))
            pump->spool_has_more = true;
        else if (!rescan)
            scan_changed(&work->scan, path.ptr);
    }
    for (struct str rest = buf_str(&input->newly_watched); str_split(&rest, '\0', &path);) {
        pump->spool_has_more |= str_is(path, pump->spool_directory);
        scan_newly_watched(&work->scan, path.ptr);
    }
}

static void take_hook(const struct envelope *hook, void *arg)
{
    struct work *work = arg;
    if (str_is(hook->source, OWN_ROW_SOURCE)) {
        work->unreadable_rows += !merger_add_own_row(&work->pump->merger, hook);
        return;
    }
    if (str_is(hook->source, MEMO_SOURCE)) {
        merger_add_memo(&work->pump->merger, hook);
        return;
    }
    intake_note_hook(work->pump->ledger, hook);
    struct records records = {0};
    agents_read_hook(hook, &records);
    merger_add(&work->pump->merger, &records, false);
    const struct agent *agent = agent_named(hook->source);
    struct str path = records.last ? records.last->event.transcript_path : STR_EMPTY;
    if (agent && agent->roots && path.len > 0 && !str_equal(path, buf_str(&work->named_path))) {
        buf_clear(&work->named_path);
        buf_add_str(&work->named_path, path);
        scan_named(&work->scan, agent, work->named_path.data);
    }
    records_release(&records);
}

static void take_spooled(const struct envelope *hook, void *arg)
{
    struct work *work = arg;
    if (str_is(hook->source, OWN_ROW_SOURCE))
        envelope_add(&work->output->spooled_rows, hook);
    take_hook(hook, work);
}

static void read_hooks(struct work *work)
{
    struct pump *pump = work->pump;
    if (pump_is_full(pump))
        return;
    struct error err;
    if (journal_read(&work->journal, work->input->journal_end, &err) < 0) {
        buf_printf(&work->output->warnings, "%s\n", err.message);
        work->output->failed = true;
    }
    if (pump->spool_has_more)
        spool_read(&work->spool);
}

static void stream_records(const struct file *file, const struct records *records, void *arg)
{
    struct work *work = arg;
    live_add_events(&work->output->events, records,
                    file->was_caught_up ? 0 : work->pump->started_ms);
}

/* The pass that has files waiting and is wanted, or PASS_COUNT. */
static enum pass next_pass(const struct work *work)
{
    for (int pass = 0; pass <= work->input->last_pass; pass++) {
        if (work->pump->files.queues[pass].count > 0)
            return (enum pass)pass;
    }
    return PASS_COUNT;
}

static int64_t slice_of(const struct work *work, enum pass pass)
{
    return work->input->is_greeted ? slice_bytes[pass] : GREETING_SLICE_BYTES;
}

/* Returns whether totals may have changed. */
static bool read_ahead(struct work *work)
{
    struct pump *pump = work->pump;
    if (work->input->last_pass < 0 || !may_read_ahead(pump))
        return false;
    if (pump->upkeep.is_sweeping) {
        upkeep_step(&pump->upkeep);
        return true;
    }
    bool read_numbers = next_pass(work) == PASS_NUMBERS;
    if (read_numbers)
        files_read(&pump->files, PASS_NUMBERS, slice_of(work, PASS_NUMBERS), NULL, NULL);
    if (next_pass(work) == PASS_TEXT)
        files_read(&pump->files, PASS_TEXT, slice_of(work, PASS_TEXT),
                   work->input->is_streaming ? stream_records : NULL, work);
    return read_numbers;
}

/* Returns how many this turn adds. */
static int64_t count_dropped(struct work *work)
{
    struct ledger *ledger = work->pump->ledger;
    int64_t dropped =
        work->input->dropped + work->journal.damaged + work->spool.dropped + work->unreadable_rows;
    if (dropped == 0)
        return 0;
    spool_save_drops(ledger, work->spool.drops);
    intake_note_drops(ledger, dropped, str_of(buf_cstr(&work->input->refused)));
    return dropped;
}

/* When the ledger cannot take the loop's count, the spool keeps it, or else the loop does. */
static void set_drops_aside(struct work *work)
{
    int64_t count = work->input->dropped;
    if (count == 0 || spool_count_dropped(work->pump->config->data_dir, count))
        return;
    work->output->unsaved_drops = count;
    work->output->dropped -= count;
}

static void replace_damaged_ledger(struct work *work)
{
    struct error err;
    if (!pump_must_replace_ledger(work->pump))
        return;
    work->output->has_new_ledger = true;
    if (pump_replace_ledger(work->pump, &err) < 0) {
        buf_printf(&work->output->warnings, "%s\n", err.message);
        work->output->failed = true;
    }
}

/* Lets go of the hooks, now that their rows are safe. */
static void finish_hooks(struct work *work, bool did_read)
{
    struct pump *pump = work->pump;
    work->output->journal_bytes_freed =
        journal_delete(pump->journal_directory, pump->journal_at.segment, work->journal.at.segment);
    work->output->journal_hooks = work->journal.taken;
    pump->journal_at = work->journal.at;
    spool_finish(&work->spool, true);
    if (did_read && pump->spool_has_more) {
        pump->spool_has_more = work->spool.has_more;
        pump->spool_left = work->spool.left;
    }
    if (!pump->spool_has_more && !journal_mark_before(pump->journal_at, pump->sync_journal_end))
        pump->hooks_generation = pump->files.generation;
}

static void report(struct work *work)
{
    struct pump *pump = work->pump;
    struct turn_output *output = work->output;
    const struct files *files = &pump->files;
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        uint64_t done = pump->upkeep.is_sweeping ? 0 : files_done_generation(files, pass);
        output->done_generation[pass] =
            done < pump->hooks_generation ? done : pump->hooks_generation;
    }
    output->journal_read = pump->journal_at;
    output->last_outbox_id = pump->outbox.last_id;
    output->last_numbers_id = pump->last_numbers_id;
    output->files_total = (int64_t)(files->by_path.count + files->shelf.count);
    output->files_pending = (int64_t)files_pending(files);
    output->numbers_pending = (int64_t)files->queues[PASS_NUMBERS].count;
    output->bytes_read = files->bytes_read;
    output->last_team_id = pump->team_outbox.last_id;
    output->team_queued_rows = pump->team_outbox.rows;
    output->queued_rows = pump->outbox.rows;
    output->skipped_lines = files->skipped_lines;
    output->prices = pump_prices(pump);
    output->dropped += pump->dropped;
    output->found_damage = pump_must_replace_ledger(pump) && !output->has_new_ledger;

    bool has_hooks =
        pump->spool_has_more || journal_mark_before(pump->journal_at, work->input->journal_end);
    bool has_files =
        work->input->last_pass >= 0 && (pump->upkeep.is_sweeping || next_pass(work) != PASS_COUNT);
    output->has_more = (has_hooks && !pump_is_full(pump)) || (has_files && may_read_ahead(pump)) ||
                       pump->is_expiring;

    buf_add_str(&output->warnings, buf_str(&pump->upkeep.pricing.warning));
    buf_add_str(&output->warnings, buf_str(&pump->scan_warning));
    files_add_warning(files, &output->warnings);
    salvage_add_warning(pump->ledger, &output->warnings);
    if (pump->spool_left > 0)
        buf_printf(&output->warnings, "%lld spooled hooks in '%s' are unreadable or too new\n",
                   (long long)pump->spool_left, pump->spool_directory);
}

void pump_turn(struct pump *pump, const struct turn_input *input, struct turn_output *output)
{
    struct work work = {
        .pump = pump,
        .input = input,
        .output = output,
        .scan = {pump->roots, &pump->files, &output->wishes, &pump->scan_warning},
        .journal = {pump->journal_directory, pump->journal_at, take_hook, &work},
        .spool = {pump->spool_directory, take_spooled, &work},
    };
    if (input->generation != pump->files.generation)
        pump->sync_journal_end = input->journal_end;
    pump->files.generation = input->generation;
    pump->upkeep.ttl_ms = input->ttl_ms;
    pump_follow_privacy(pump, &input->privacy);
    pump->is_expiring |= input->tidy && input->ttl_ms != 0;

    replace_damaged_ledger(&work);
    work.spool.drops = pump->counted_drops;
    if (output->failed) {
        output->dropped = input->dropped;
        set_drops_aside(&work);
        report(&work);
        return;
    }

    pump_begin(pump);
    if (pump->needs_reload)
        pump_recount(pump);
    look_around(&work);
    settle_outbox(&work);
    bool reads_hooks = !pump_is_full(pump);
    read_hooks(&work);
    int64_t bytes_read_before = pump->files.bytes_read;
    bool was_sweeping = pump->upkeep.is_sweeping;
    bool changed_totals = read_ahead(&work);
    scan_locked_later(&work.scan);
    if (pump->is_expiring)
        pump->is_expiring = merger_expire(&pump->merger);
    int64_t dropped = count_dropped(&work);

    struct error err;
    pump->needs_reload = false;
    if (pump_commit(pump, &err) == 0) {
        if (pump->files.bytes_read - bytes_read_before > slice_bytes[PASS_TEXT] / 2)
            db_start_syncing_log(pump->ledger->db.handle);
        if (changed_totals)
            pump->last_numbers_id = pump->outbox.last_id;
        finish_hooks(&work, reads_hooks);
        pump->dropped += dropped;
        pump->counted_drops = work.spool.drops;
    } else {
        output->dropped = dropped;
        set_drops_aside(&work);
        if (was_sweeping)
            upkeep_restart(&pump->upkeep);
        spool_finish(&work.spool, false);
        pump_recount(pump);
        buf_clear(&output->events);
        buf_printf(&output->warnings, "%s\n", err.message);
        output->failed = true;
    }
    output->entries = outbox_take(&pump->outbox, input->wanted_bytes);
    output->team_entries = outbox_take(&pump->team_outbox, input->team_wanted_bytes);
    output->news = pump->merger.news;
    pump->merger.news = (struct news){0};
    if (input->tidy)
        salvage_expire(pump->ledger, input->ttl_ms);
    report(&work);
    if (input->tidy && !output->has_more) {
        if (!pump->needs_reload)
            files_shelve(&pump->files);
        sieve_release(&pump->merger.calls);
        ledger_shrink(pump->ledger);
        alloc_trim();
        heap_shorten_own();
    }
    buf_release(&work.named_path);
}
