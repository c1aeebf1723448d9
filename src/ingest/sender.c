#include "sender.h"

#include "tma1/base/log.h"

#include <string.h>

/* About what a turn queues at most, so that the store has work until the next one ends. */
#define HELD_BYTES_MAX ((size_t)12 * 1024 * 1024)
/* From this many entries on, rows of one table are sent together, ahead of their turn. */
#define BACKLOG_ENTRIES 32
/* Protobuf requests that are joined end to end make one request. */
#define JOINED_OTLP_BYTES ((size_t)512 * 1024)
#define RETRY_FIRST_MS 50
#define RETRY_LONGEST_MS 5000

static void send_next(struct sender *sender);

void sender_init(struct sender *sender, uv_loop_t *loop, struct store *store,
                 struct sender_events events)
{
    *sender = (struct sender){.store = store, .events = events};
    uv_timer_init(loop, &sender->retry_timer);
    sender->retry_timer.data = sender;
}

void sender_close(struct sender *sender)
{
    outbox_entries_free(sender->first);
    sender->first = NULL;
    buf_release(&sender->statement);
    uv_close((uv_handle_t *)&sender->retry_timer, NULL);
}

size_t sender_wanted_bytes(const struct sender *sender)
{
    return sender->held_bytes < HELD_BYTES_MAX ? HELD_BYTES_MAX - sender->held_bytes : 0;
}

void sender_add(struct sender *sender, struct outbox_entry *entries)
{
    if (!sender->first)
        sender->first = entries;
    else
        sender->last->next = entries;
    for (; entries; entries = entries->next) {
        sender->held_bytes += entries->body.len;
        sender->held_entries++;
        sender->last = entries;
    }
    send_next(sender);
}

static void on_retry_due(uv_timer_t *timer)
{
    struct sender *sender = timer->data;
    sender->is_busy = false;
    send_next(sender);
}

void sender_enable(struct sender *sender, bool is_enabled)
{
    sender->is_enabled = is_enabled;
    sender->allowed_id = 0;
    sender->retry_delay_ms = 0;
    if (uv_is_active((uv_handle_t *)&sender->retry_timer)) {
        uv_timer_stop(&sender->retry_timer);
        sender->is_busy = false;
    }
    send_next(sender);
}

void sender_allow_through(struct sender *sender, int64_t id)
{
    sender->allowed_id = id;
    send_next(sender);
}

static bool may_send(const struct sender *sender, const struct outbox_entry *entry)
{
    return entry && (sender->is_enabled || entry->id <= sender->allowed_id);
}

static void retry_later(struct sender *sender, const struct store_reply *reply)
{
    if (!may_send(sender, sender->first)) {
        sender->is_busy = false;
        return;
    }
    uint64_t delay = sender->retry_delay_ms ? 2 * sender->retry_delay_ms : RETRY_FIRST_MS;
    if (delay >= RETRY_LONGEST_MS) {
        if (sender->problem.message[0] == '\0')
            log_warn("the store is not taking rows", LOG_TEXT("error", reply->error));
        error_set(&sender->problem, "the store is not taking rows: %s", reply->error);
        delay = RETRY_LONGEST_MS;
    }
    sender->retry_delay_ms = delay;
    uv_timer_start(&sender->retry_timer, on_retry_due, delay, 0);
}

static void carry_on(struct sender *sender)
{
    sender->is_busy = false;
    sender->retry_delay_ms = 0;
    sender->problem.message[0] = '\0';
    send_next(sender);
}

/* Also lets go of the entries after it whose rows have gone ahead. */
static void finish_first(struct sender *sender)
{
    do {
        struct outbox_entry *entry = sender->first;
        sender->first = entry->next;
        sender->held_bytes -= entry->body.len;
        sender->held_entries--;
        sender->stored_id = entry->id;
        entry->next = NULL;
        outbox_entries_free(entry);
    } while (sender->first && sender->first->has_gone_ahead);
    sender->done_bytes = 0;
    sender->max_rows = 0;
}

static void report_refusal(struct sender *sender, const struct store_reply *reply)
{
    const struct outbox_entry *entry = sender->first;
    struct buf content = BUF_INIT;
    int64_t rows = reply->verdict == STORE_DONE ? reply->rejected : entry->row_count;
    if (entry->kind == OUTBOX_SQL) {
        rows = 1;
        buf_printf(&content, "%s%s", entry->head, entry->body.data + sender->done_bytes);
    } else {
        buf_printf(&content, "OTLP %s", otlp_signal_name((enum otlp_signal)entry->kind));
    }
    sender->events.refused(reply->error, buf_str(&content), rows, sender->events.arg);
    buf_release(&content);
}

/* Whether it could remove rows that OTLP made. */
static bool holds_back_otlp(const struct outbox_entry *entry)
{
    struct str sql = buf_str(&entry->body);
    return entry->kind == OUTBOX_SQL && entry->head[0] == '\0' &&
           !str_starts(sql, "DELETE FROM tma1_");
}

/* The next request after `entry` that may be joined to it, or NULL. */
static struct outbox_entry *next_to_join(const struct sender *sender, struct outbox_entry *entry)
{
    struct outbox_entry *later = entry->next;
    for (; may_send(sender, later) && !holds_back_otlp(later); later = later->next) {
        if (later->kind == entry->kind && !later->has_gone_ahead)
            return later;
    }
    return NULL;
}

static void mark_joined(struct sender *sender)
{
    int kind = sender->first->kind;
    struct outbox_entry *later = sender->first->next;
    for (size_t left = sender->flight_rows - 1; left > 0; later = later->next) {
        bool was_joined = later->kind == kind && !later->has_gone_ahead;
        later->has_gone_ahead |= was_joined;
        left -= was_joined;
    }
}

static void on_sent(const struct store_reply *reply, void *arg)
{
    struct sender *sender = arg;
    if (reply->verdict == STORE_RETRY) {
        retry_later(sender, reply);
        return;
    }
    if (reply->verdict == STORE_REJECT && sender->flight_rows > 1) {
        sender->max_rows = sender->flight_rows / 2;
        carry_on(sender);
        return;
    }
    if (reply->verdict == STORE_REJECT || reply->rejected > 0)
        report_refusal(sender, reply);
    if (reply->verdict == STORE_DONE)
        sender->max_rows *= 2;
    if (sender->first->kind != OUTBOX_SQL)
        mark_joined(sender);
    sender->done_bytes += sender->flight_bytes;
    bool is_finished = sender->done_bytes >= sender->first->body.len;
    if (is_finished)
        finish_first(sender);
    carry_on(sender);
    if (is_finished)
        sender->events.advanced(sender->events.arg);
}

/* The table of a statement that starts with `verb`, or else "". */
static struct str table_after(struct str statement, const char *verb)
{
    if (!str_starts(statement, verb))
        return STR_EMPTY;
    struct str rest = str_skip(statement, strlen(verb));
    return str_head(rest, strcspn(rest.ptr, " \n("));
}

/* Whether rows for `table` must stay behind this entry. */
static bool holds_back(const struct outbox_entry *entry, struct str table)
{
    if (entry->kind != OUTBOX_SQL || entry->has_gone_ahead)
        return false;
    struct str changed = entry->head[0] != '\0'
                             ? table_after(str_of(entry->head), "INSERT INTO ")
                             : table_after(buf_str(&entry->body), "DELETE FROM ");
    return changed.len == 0 || str_equal(changed, table);
}

/* Moves later rows for the same statement into the first entry. Each table's changes keep their
 * order, and the ledger keeps every entry until all before it are stored. */
static void gather_rows(struct sender *sender)
{
    struct outbox_entry *first = sender->first;
    struct str table = table_after(str_of(first->head), "INSERT INTO ");
    for (struct outbox_entry *later = first->next; table.len > 0 && may_send(sender, later);
         later = later->next) {
        if (!holds_back(later, table))
            continue;
        if (strcmp(later->head, first->head) != 0 ||
            first->body.len + later->body.len > OUTBOX_BATCH_BYTES)
            return;
        buf_add_str(&first->body, buf_str(&later->body));
        buf_release(&later->body);
        later->has_gone_ahead = true;
    }
}

static void send_rows(struct sender *sender, const struct outbox_entry *entry)
{
    struct str rows = str_skip(buf_str(&entry->body), sender->done_bytes);
    struct str rest = rows;
    struct str row;
    struct buf *sql = &sender->statement;
    buf_clear(sql);
    buf_reserve(sql, strlen(entry->head) + rows.len);
    buf_add_cstr(sql, entry->head);
    sender->flight_rows = 0;
    while ((sender->max_rows == 0 || sender->flight_rows < sender->max_rows) &&
           str_split(&rest, '\0', &row)) {
        if (sender->flight_rows++ > 0)
            buf_add_char(sql, ',');
        buf_add_str(sql, row);
    }
    sender->flight_bytes = rows.len - rest.len;
    store_write(sender->store, buf_str(sql), on_sent, sender);
}

/* Each request counts as one row, so that a refusal is narrowed down in the same way. Metrics go
 * alone, since they make tables. */
static void send_otlp(struct sender *sender)
{
    struct outbox_entry *entry = sender->first;
    enum otlp_signal signal = (enum otlp_signal)entry->kind;
    size_t most = signal == OTLP_METRICS ? 1 : sender->max_rows;
    struct buf joined = BUF_INIT;
    sender->flight_rows = 0;
    sender->flight_bytes = entry->body.len;
    do {
        buf_add_str(&joined, buf_str(&entry->body));
        entry = ++sender->flight_rows == most ? NULL : next_to_join(sender, entry);
    } while (entry && joined.len + entry->body.len <= JOINED_OTLP_BYTES);
    store_send_otlp(sender->store, signal, buf_str(&joined), on_sent, sender);
    buf_release(&joined);
}

static void send_next(struct sender *sender)
{
    const struct outbox_entry *entry = sender->first;
    if (!entry)
        buf_release(&sender->statement);
    if (sender->is_busy || !may_send(sender, entry))
        return;
    sender->is_busy = true;
    if (entry->kind == OUTBOX_SQL) {
        if (sender->held_entries >= BACKLOG_ENTRIES && sender->max_rows == 0)
            gather_rows(sender);
        send_rows(sender, entry);
        return;
    }
    send_otlp(sender);
}
