/* The worker's side of ingest: it owns the ledger and everything that writes to it.
 *
 * The loop and the worker share no state. They pass a turn back and forth: the loop says what has
 * happened, the worker does a bounded slice of work in one transaction, and says what came
 * of it. A turn that fails changes nothing, and its work is found again. */
#ifndef TMA1_INGEST_PUMP_H
#define TMA1_INGEST_PUMP_H

#include "journal.h"
#include "scan.h"
#include "upkeep.h"

#include "tma1/config/config.h"

/* What the loop gathers for the next turn. Lists are texts that each end with a NUL. */
struct turn_input {
    struct buf changed_paths;
    struct buf newly_watched;
    struct buf refused; /* a reason, then what the store refused */
    int64_t dropped;
    bool rescan;
    bool tidy;      /* expire text and give space back */
    int64_t ttl_ms; /* the loop may change the config's, so the worker never reads that */
    struct privacy_config privacy; /* likewise */

    uint64_t generation; /* of the latest sync; from 1 */
    struct journal_mark journal_end;
    int64_t stored_id;   /* the store has taken the outbox up to here */
    size_t wanted_bytes; /* of outbox entries */
    int last_pass;       /* the last one to read files for; -1 for none */
    bool is_greeted;     /* the store has been, so it takes rows */
    bool is_streaming;
    int64_t team_stored_id;
    size_t team_wanted_bytes;
};

struct turn_output {
    bool failed;
    bool found_damage;   /* the next turn replaces the ledger, so the failure is a passing one */
    bool has_new_ledger; /* the stores must be greeted again */
    bool has_more;       /* another turn would do something even if nothing happened */
    struct outbox_entry *entries;
    struct outbox_entry *team_entries;
    struct watch_wishes wishes;
    struct buf events; /* as live_add_events gives them */
    struct news news;
    struct buf spooled_rows; /* the envelopes of own_row.h that came through the spool */
    struct buf warnings;
    struct prices *prices; /* held */
    int64_t journal_bytes_freed;
    int64_t journal_hooks; /* read in this turn */
    struct journal_mark journal_read;

    /* Everything up to these generations is in the outbox, by last_outbox_id at the latest. */
    uint64_t done_generation[PASS_COUNT];
    int64_t last_outbox_id;
    int64_t last_team_id;
    int64_t last_numbers_id; /* the last entry that reading for numbers added */

    int64_t files_total;
    int64_t files_pending;
    int64_t numbers_pending;
    int64_t bytes_read;
    int64_t queued_rows;
    int64_t team_queued_rows;
    int64_t skipped_lines;
    int64_t dropped;
    int64_t unsaved_drops; /* of the input's, which are not in `dropped` and must come again */
};

void turn_input_release(struct turn_input *input);
void turn_output_release(struct turn_output *output);

struct pump;

/* Borrows `config` and `roots`. Blocks briefly; call it before the worker starts. */
struct pump *pump_open(const struct config *config, const struct roots *roots,
                       const char *journal_directory, struct journal_mark journal_start,
                       struct error *err);
void pump_close(struct pump *pump);
/* Any thread. */
void pump_owner(const struct pump *pump, struct str *host, struct str *user);
/* Not while a turn runs on another thread. The caller frees them. */
struct prices *pump_prices(const struct pump *pump);

void pump_turn(struct pump *pump, const struct turn_input *input, struct turn_output *output);

void pump_recall(struct pump *pump, struct str agent_source, struct str session_id,
                 struct news *news);
void pump_greet(struct pump *pump, struct greeting_step *step);
/* `journal_end` is where the journal ended when the request came. Fails with the code of
 * otlp_request_decode, or with EAGAIN. */
int pump_otlp(struct pump *pump, const struct otlp_body *body, struct journal_mark journal_end,
              struct error *err);
/* For work that comes before the next turn. */
void pump_follow_privacy(struct pump *pump, const struct privacy_config *privacy);

#endif
