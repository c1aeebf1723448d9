/* The new ledger is finished as `state.db.new` before the damaged one is moved, so a kill at any
 * step leaves either the work to be done again or only the last rename. */
#include "salvage.h"

#include "intake_notes.h"

#include "tma1/base/clock.h"
#include "tma1/base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEW ".new"
#define DAMAGED ".damaged"
#define KEPT_MS (7 * MS_PER_DAY)
/* Ids further apart than this are themselves damaged. */
#define ENTRIES_MAX 50000000

/* The path of the ledger with a suffix. */
struct sibling {
    char path[PATH_MAX];
};

static struct sibling sibling(const char *path, const char *suffix)
{
    struct sibling file;
    (void)snprintf(file.path, sizeof(file.path), "%s%s", path, suffix);
    return file;
}

static int remove_sibling(const char *path, const char *suffix, struct error *err)
{
    struct sibling file = sibling(path, suffix);
    if (unlink(file.path) < 0 && errno != ENOENT)
        return error_errno(err, "cannot delete '%s'", file.path);
    return 0;
}

static int move_sibling(const char *path, const char *from, const char *to, struct error *err)
{
    struct sibling source = sibling(path, from), target = sibling(path, to);
    if (rename(source.path, target.path) < 0 && errno != ENOENT)
        return error_errno(err, "cannot move '%s'", source.path);
    return 0;
}

/* Does the last step of a replacement, if it is due. */
static int move_in(const char *path, struct error *err)
{
    if (access(path, F_OK) == 0 || access(sibling(path, NEW).path, F_OK) < 0)
        return 0;
    if (move_sibling(path, "-wal", DAMAGED "-wal", err) < 0 ||
        remove_sibling(path, "-shm", err) < 0 || remove_sibling(path, NEW "-wal", err) < 0 ||
        remove_sibling(path, NEW "-shm", err) < 0)
        return -1;
    return move_sibling(path, NEW, "", err);
}

/* Copies rows until they end or cannot be read. Returns false in the second case. */
static bool copy_rows(struct db *old, sqlite3_stmt *rows, struct db *fresh, const char *put)
{
    while (db_next(old, rows)) {
        sqlite3_stmt *insert = db_bind(fresh, put, NULL, 0);
        bool is_whole = insert != NULL;
        for (int i = 0; is_whole && i < sqlite3_column_count(rows); i++) {
            is_whole =
                sqlite3_column_type(rows, i) != SQLITE_NULL &&
                sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows, i)) == SQLITE_OK;
        }
        if (is_whole)
            db_run(fresh, insert);
    }
    bool was_read = !old->failed;
    old->failed = false;
    return was_read;
}

static void copy_table(struct db *old, const char *get, struct db *fresh, const char *put)
{
    (void)copy_rows(old, db_bind(old, get, NULL, 0), fresh, put);
}

struct id_range {
    int64_t first;
    int64_t last;
};

static bool read_ids(struct db *old, const char *name, struct id_range *ids)
{
    sqlite3_stmt *query = db_bind(old, name, NULL, 0);
    struct id_range found = {-1, -1};
    if (db_next(old, query)) {
        found = (struct id_range){sqlite3_column_int64(query, 0), sqlite3_column_int64(query, 1)};
        db_finish(query);
    }
    old->failed = false;
    if (found.first < 0 || found.last < found.first || found.last - found.first > ENTRIES_MAX ||
        found.last > INT64_MAX / 2)
        return false;
    *ids = found;
    return true;
}

/* One at a time, so that a bad page costs only its own entries. Each of those counts as one
 * dropped row, since nobody can tell how many it held. */
static void copy_outbox(struct db *old, struct ledger *fresh, int64_t last_id)
{
    struct id_range ids = {0};
    if (!read_ids(old, "ledger/salvage#ids_by_index", &ids))
        (void)read_ids(old, "ledger/salvage#ids_by_table", &ids);
    LEDGER_RUN(fresh, "ledger/salvage#skip_ids", INT_ARG(last_id > ids.last ? last_id : ids.last));
    int64_t lost = 0;
    for (int64_t id = ids.first; id > 0 && id <= ids.last; id++) {
        sqlite3_stmt *entry = DB_BIND(old, "ledger/salvage#entry", INT_ARG(id));
        lost += !copy_rows(old, entry, &fresh->db, "ledger/salvage#put_entry");
    }
    ledger_set(fresh, SALVAGED_ID, INT_ARG(ids.last));
    if (lost > 0)
        intake_note_drops(fresh, lost, STR("they waited in a damaged part of the ledger"));
}

static int build_new(const char *path, int64_t last_id, struct error *err)
{
    if (remove_sibling(path, NEW "-wal", err) < 0 || remove_sibling(path, NEW, err) < 0)
        return -1;
    struct ledger *fresh = ledger_open(sibling(path, NEW).path, err);
    if (!fresh)
        return -1;
    struct db old;
    db_init(&old, path, "");
    (void)db_connect(&old, INT_MAX);
    bool is_reachable = !old.failed || old.is_damaged;
    int rc = is_reachable ? 0 : db_check(&old, err);
    if (is_reachable) {
        old.failed = false;
        db_script(&old, "ledger/salvage#open");
        old.failed = false;
        db_begin(&fresh->db);
        copy_table(&old, "ledger/salvage#values", &fresh->db, "ledger/schema#set");
        copy_table(&old, "ledger/salvage#folders", &fresh->db, "ledger/salvage#put_folder");
        copy_table(&old, "ledger/salvage#memos", &fresh->db, "ledger/salvage#put_memo");
        copy_outbox(&old, fresh, last_id);
        rc = db_commit(&fresh->db, err);
    }
    db_release(&old);
    /* Only the one file is moved, so nothing may be left in its log. */
    db_script(&fresh->db, "ledger/schema#shrink");
    if (rc == 0)
        rc = db_check(&fresh->db, err);
    ledger_close(fresh);
    return rc;
}

static int replace_file(const char *path, int64_t last_id, struct error *err)
{
    if (move_in(path, err) < 0 || build_new(path, last_id, err) < 0 ||
        remove_sibling(path, DAMAGED "-wal", err) < 0 || move_sibling(path, "", DAMAGED, err) < 0)
        return error_wrap(err, "cannot replace the damaged '%s'", path);
    struct sibling kept = sibling(path, DAMAGED);
    (void)utimensat(AT_FDCWD, kept.path, NULL, 0);
    log_warn("the ledger was damaged, and is rebuilt", LOG_TEXT("set_aside", kept.path));
    return 0;
}

struct ledger *salvage_open(const char *path, struct error *err)
{
    if (move_in(path, err) < 0)
        return NULL;
    struct ledger *ledger = ledger_open(path, err);
    if (ledger || err->code != EBADMSG)
        return ledger;
    if (replace_file(path, 0, err) < 0 || move_in(path, err) < 0)
        return NULL;
    return ledger_open(path, err);
}

int salvage_replace(struct ledger *ledger, int64_t last_id, struct error *err)
{
    char *path = xstrdup(ledger->db.path);
    db_release(&ledger->db);
    int rc = replace_file(path, last_id, err);
    struct ledger *opened = move_in(path, err) == 0 ? ledger_open(path, rc < 0 ? NULL : err) : NULL;
    if (opened) {
        ledger->db = opened->db;
        free(opened);
    } else {
        db_init(&ledger->db, path, "");
        rc = -1;
    }
    ledger->db.is_damaged = rc < 0;
    free(path);
    return rc;
}

void salvage_add_warning(const struct ledger *ledger, struct buf *warnings)
{
    struct sibling kept = sibling(ledger->db.path, DAMAGED);
    if (access(kept.path, F_OK) == 0)
        buf_printf(warnings,
                   "the ledger was damaged and has been rebuilt; hooks and OTLP that waited in it "
                   "may be lost. Delete '%s' to end this warning\n",
                   kept.path);
}

void salvage_expire(const struct ledger *ledger, int64_t ttl_ms)
{
    int64_t kept_ms = ttl_ms > 0 && ttl_ms < KEPT_MS ? ttl_ms : KEPT_MS;
    struct stat info;
    if (stat(sibling(ledger->db.path, DAMAGED).path, &info) == 0 &&
        llabs(clock_now_ms() - info.st_mtime * MS_PER_SECOND) < kept_ms)
        return;
    (void)remove_sibling(ledger->db.path, DAMAGED, NULL);
    (void)remove_sibling(ledger->db.path, DAMAGED "-wal", NULL);
}
