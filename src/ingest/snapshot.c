#include "snapshot.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

/* A commit, or the rewriting of a document, is over well within these waits. */
#define ATTEMPTS_MAX 5
#define PAUSE_MS 20
#define FRESH_MS MS_PER_SECOND
#define FINE_TICK_MS 20
#define COARSE_TICK_MS (2 * MS_PER_SECOND)

struct mark {
    int64_t subject;
    int64_t version;
};

static struct db_arg scope_of(const char *path, enum pass pass)
{
    struct hash scope = {0};
    hash_add(&scope, str_of(path));
    hash_add_int(&scope, pass);
    return INT_ARG(scope.low);
}

bool snapshot_has_mark(struct snapshot *snapshot, struct hash subject, struct str version)
{
    return LEDGER_RUN(snapshot->merger->ledger, "ledger/positions#has_mark",
                      scope_of(snapshot->path, snapshot->pass), INT_ARG(subject.low),
                      INT_ARG(hash_bytes(version)));
}

void snapshot_add_mark(struct snapshot *snapshot, struct hash subject, struct str version)
{
    const struct mark mark = {(int64_t)subject.low, (int64_t)hash_bytes(version)};
    buf_add(&snapshot->marks, &mark, sizeof(mark));
}

void snapshot_forget(struct ledger *ledger, const char *path)
{
    for (enum pass pass = 0; pass < PASS_COUNT; pass++)
        LEDGER_RUN(ledger, "ledger/positions#delete_marks", scope_of(path, pass));
}

struct stamp snapshot_stamp(const struct agent *agent, const char *path, const struct stat *info)
{
    struct stamp stamp = stamp_of(info);
    char *real =
        agent_file_form(agent, str_of(path)) == FILE_DATABASE ? realpath(path, NULL) : NULL;
    char *log_path = real ? xasprintf("%s-wal", real) : NULL;
    struct stat log;
    if (log_path && stat(log_path, &log) == 0 && log.st_size > 0) {
        stamp.size += log.st_size;
        if (stamp_of(&log).modified_ns > stamp.modified_ns)
            stamp.modified_ns = stamp_of(&log).modified_ns;
    }
    free(log_path);
    free(real);
    return stamp;
}

/* Calls, tool calls and sessions are merged, so only these two would be sent again. */
static bool is_repeat(struct snapshot *snapshot, const struct record *record)
{
    bool is_message = record->kind == RECORD_MESSAGE;
    if (!is_message && record->kind != RECORD_EVENT)
        return false;
    struct hash subject = {0};
    hash_add_int(&subject, record->kind);
    hash_add(&subject, is_message ? record->message.id : record->event.id);
    struct str version = is_message ? record->message.content : record->event.type;
    if (snapshot->pass == PASS_NUMBERS || snapshot_has_mark(snapshot, subject, version))
        return true;
    snapshot_add_mark(snapshot, subject, version);
    return false;
}

static void drop_repeats(struct snapshot *snapshot)
{
    struct records *records = &snapshot->records;
    records->last = NULL;
    for (struct record **link = &records->first; *link;) {
        if (is_repeat(snapshot, *link)) {
            *link = (*link)->next;
        } else {
            records->last = *link;
            link = &(*link)->next;
        }
    }
}

static void keep(struct snapshot *snapshot)
{
    struct ledger *ledger = snapshot->merger->ledger;
    drop_repeats(snapshot);
    merger_add(snapshot->merger, &snapshot->records, snapshot->file.numbers_only);
    if (snapshot->seen)
        snapshot->seen(&snapshot->records, snapshot->seen_arg);
    for (size_t at = 0; at < snapshot->marks.len; at += sizeof(struct mark)) {
        struct mark mark;
        memcpy(&mark, snapshot->marks.data + at, sizeof(mark));
        LEDGER_RUN(ledger, "ledger/positions#put_mark", scope_of(snapshot->path, snapshot->pass),
                   INT_ARG(mark.subject), INT_ARG(mark.version));
    }
    snapshot->position.skipped_lines += snapshot->file.skipped;
    position_save(ledger, snapshot->agent, snapshot->path, snapshot->pass, &snapshot->position);
}

static int read_document(struct snapshot *snapshot, struct error *err)
{
    struct buf content = BUF_INIT;
    int rc = fs_read_file(snapshot->path, DOCUMENT_MAX, &content, err);
    snapshot->budget -= (int64_t)content.len;
    snapshot->position.skipped_lines = 0;
    if (rc == 0 && str_trim(buf_str(&content)).len > 0 &&
        snapshot->agent->read_document(&snapshot->file, buf_str(&content), &snapshot->records,
                                       err) < 0) {
        records_clear(&snapshot->records);
        rc = error_wrap(err, "cannot read '%s'", snapshot->path);
    }
    snapshot->position.is_at_end = rc == 0;
    buf_release(&content);
    return rc;
}

/* Returns whether another attempt might end otherwise. */
static bool attempt(struct snapshot *snapshot, int *rc, struct error *err)
{
    struct position *position = &snapshot->position;
    records_clear(&snapshot->records);
    buf_clear(&snapshot->marks);
    snapshot->file.skipped = 0;
    memset(snapshot->file.state, 0, snapshot->agent->state_size);
    struct stat info;
    if (stat(snapshot->path, &info) < 0) {
        *rc = error_errno(err, "cannot read '%s'", snapshot->path);
        return false;
    }
    position->mark.stamp = snapshot_stamp(snapshot->agent, snapshot->path, &info);
    int64_t modified_ms = position->mark.stamp.modified_ns / NS_PER_MS;
    /* A write in the same tick of the file's clock would leave the stamp as it is, so one that
     * young must not look unchanged next time. */
    int64_t tick_ms = position->mark.stamp.modified_ns % NS_PER_MS ? FINE_TICK_MS : COARSE_TICK_MS;
    if (llabs(clock_now_ms() - modified_ms) < tick_ms)
        position->mark.stamp.modified_ns--;
    if (position->created_ms == 0)
        position->created_ms = modified_ms;
    snapshot->file.created_ms = position->created_ms;
    if (agent_file_form(snapshot->agent, snapshot->file.path) == FILE_DATABASE) {
        *rc = snapshot_read_rows(snapshot, err);
        return *rc < 0 && err->code == EBUSY;
    }
    *rc = read_document(snapshot, err);
    return *rc < 0 && err->code == 0 && llabs(clock_now_ms() - modified_ms) < FRESH_MS;
}

int snapshot_take(struct snapshot *snapshot, struct error *err)
{
    const struct agent *agent = snapshot->agent;
    struct position *position = &snapshot->position;
    position_load(snapshot->merger, snapshot->path, snapshot->pass, position);
    if (position->reader_version != agent->reader_version) {
        *position = (struct position){.reader_version = agent->reader_version};
        LEDGER_RUN(snapshot->merger->ledger, "ledger/positions#delete_marks",
                   scope_of(snapshot->path, snapshot->pass));
    }
    position->is_at_end = false;
    snapshot->file = (struct transcript){
        .path = str_of(snapshot->path),
        .numbers_only = snapshot->pass == PASS_NUMBERS,
        .state = xcalloc(1, agent->state_size),
    };
    int64_t budget = snapshot->budget;
    int rc;
    for (int left = snapshot->is_patient ? ATTEMPTS_MAX : 1;
         attempt(snapshot, &rc, err) && --left;) {
        snapshot->budget = budget;
        uv_sleep(PAUSE_MS);
    }
    if (rc == 0 || snapshot->marks.len > 0)
        keep(snapshot);
    records_release(&snapshot->records);
    buf_release(&snapshot->marks);
    free(snapshot->file.state);
    return rc;
}
