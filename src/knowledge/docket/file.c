#include "file.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/shell.h"
#include "tma1/base/text.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

#define OPEN_TRIES 12
#define RETRY_STEP_MS 25
#define GUARDS 2
#define QUOTED_MAX 64
#define UNAVAILABLE "the docket is unavailable"
#define DAMAGE_ADVICE "move it aside, and put a snapshot in its place if there is one"

static const char *const suffixes[] = {"", "-wal", "-shm", "-journal"};

static bool is_absent(const struct docket_config *docket)
{
    return access(docket->path, F_OK) < 0 && errno == ENOENT;
}

/* SQLite keeps its other files beside the one that a link leads to. */
static const char *file_of(struct arena *arena, const struct docket_config *docket, size_t index)
{
    char real[PATH_MAX];
    const char *path = realpath(docket->path, real) ? real : docket->path;
    return arena_printf(arena, "%s%s", path, suffixes[index]).ptr;
}

static int check_modes(const struct docket_config *docket, struct error *err)
{
    struct arena arena = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < COUNT_OF(suffixes); i++) {
        const char *path = file_of(&arena, docket, i);
        struct stat info;
        if (lstat(path, &info) < 0)
            continue;
        if (S_ISLNK(info.st_mode))
            rc =
                error_set_code(err, EPERM, "'%s' is a symbolic link; the user can remove it", path);
        else if (!S_ISREG(info.st_mode))
            rc = error_set_code(err, EPERM, "'%s' is not a file; the user can move it", path);
        else if ((info.st_mode & (S_IRWXG | S_IRWXO)) && !docket->is_exempt)
            rc = error_set_code(err, EPERM,
                                "'%s' is open to other users (mode %03o); the user can run "
                                "`chmod 600 %s`, or name the docket in docket_exempt_path",
                                path, (unsigned)(info.st_mode & 0777), shell_quote(&arena, path));
    }
    arena_release(&arena);
    return rc;
}

static int64_t version_of(struct db *db)
{
    return db_number(db, db_bind(db, "db#version", NULL, 0));
}

static void connect_once(struct db *db, const char *path, bool creates)
{
    db_init(db, path, DAMAGE_ADVICE);
    if (creates)
        db_create(db);
    int64_t version = db_connect(db, DOCKET_VERSION);
    db_script(db, "docket/schema#open");
    if (db->failed || version == DOCKET_VERSION)
        return;
    db_begin(db);
    /* Another process may have come first. */
    if (version_of(db) == 0) {
        db_script(db, "docket/schema#tables");
        db_script(db, "docket/schema#guard");
    }
    db_script(db, "db#commit");
}

/* Switching a new file to WAL fails at once when it is busy, without the busy handler's wait. */
static void connect_patiently(struct db *db, const char *path, bool creates)
{
    int64_t deadline_ms = clock_steady_ms() + DB_BUSY_TIMEOUT_MS;
    connect_once(db, path, creates);
    for (unsigned tries = 1; tries < OPEN_TRIES && clock_steady_ms() < deadline_ms; tries++) {
        if (!db->failed || !db->handle || sqlite3_errcode(db->handle) != SQLITE_BUSY)
            return;
        db_release(db);
        uv_sleep(tries * RETRY_STEP_MS);
        connect_once(db, path, creates);
    }
}

int docket_open(struct db *db, const struct docket_config *docket, bool creates, struct error *err)
{
    *db = (struct db){0};
    int rc = creates ? fs_make_parent(docket->path, err) : 0;
    if (rc == 0)
        rc = check_modes(docket, err);
    if (rc == 0) {
        connect_patiently(db, creates || !is_absent(docket) ? docket->path : DB_IN_MEMORY, creates);
        rc = db_check(db, err);
    }
    return rc < 0 ? error_wrap(err, UNAVAILABLE) : 0;
}

int docket_commit(struct db *db, struct error *err)
{
    return db_commit(db, err) < 0 ? error_wrap(err, UNAVAILABLE) : 0;
}

static int refuse_unknown(struct str id, struct error *err)
{
    return error_set_code(err, ENOENT, "no observation has the id '%.*s'",
                          STR_ARG(text_cut(id, QUOTED_MAX)));
}

int docket_text_of(const struct docket_config *docket, struct str id, struct buf *text,
                   struct error *err)
{
    struct db db;
    struct arena arena = {0};
    struct str found = STR_EMPTY;
    int rc = docket_open(&db, docket, false, err);
    if (rc == 0 &&
        !db_load_bytes(&db, DB_BIND(&db, "docket/rows#text_of", TEXT_ARG(id)), &arena, &found))
        rc = db.failed ? db_check(&db, err) : refuse_unknown(id, err);
    buf_add_str(text, found);
    arena_release(&arena);
    db_release(&db);
    return rc;
}

static int erase(struct db *db, struct str id, struct error *err)
{
    char now[CLOCK_TEXT_SIZE];
    clock_format(clock_now_ms(), now);
    db_begin(db);
    db_script(db, "docket/schema#unguard");
    if (!DB_RUN(db, "docket/rows#erase", TEXT_ARG(id)) && !db->failed) {
        db_rollback(db);
        return refuse_unknown(id, err);
    }
    DB_RUN(db, "docket/rows#note_redaction", TEXT_ARG(id), TEXT_ARG(str_of(now)));
    db_script(db, "docket/schema#guard");
    if (docket_commit(db, err) < 0)
        return -1;
    if (db_number(db, db_bind(db, "docket/schema#empty_log", NULL, 0)) != 0 || db->failed)
        return error_set_code(err, EBUSY,
                              "it is deleted, but its text stays in '%s-wal' until every program "
                              "that has the docket open has closed it",
                              db->path);
    return 0;
}

int docket_redact(const struct docket_config *docket, struct str id, struct error *err)
{
    struct db db;
    int rc = docket_open(&db, docket, false, err) == 0 ? erase(&db, id, err) : -1;
    db_release(&db);
    return rc;
}

static bool is_own_file(const struct docket_config *docket, const char *target)
{
    struct arena arena = {0};
    char folder[PATH_MAX];
    struct str path = str_of(target);
    const char *parent = str_contains(path, "/") ? arena_copy(&arena, path_parent(path)).ptr : ".";
    if (realpath(parent, folder))
        path = arena_printf(&arena, "%s/%.*s", folder, STR_ARG(path_base(path)));
    bool is_own = str_is(path, docket->path);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        is_own |= str_is(path, file_of(&arena, docket, i));
    arena_release(&arena);
    return is_own;
}

int docket_snapshot(const struct docket_config *docket, const char *target, struct error *err)
{
    if (is_absent(docket))
        return error_set_code(err, ENOENT, "there is no docket yet at '%s'", docket->path);
    if (is_own_file(docket, target))
        return error_set(err, "'%s' is one of the docket's own files", target);
    return db_snapshot(docket->path, target, err);
}

struct docket_health docket_check(const struct docket_config *docket)
{
    struct docket_health health = {DOCKET_EXPOSED};
    if (check_modes(docket, &health.problem) < 0)
        return health;
    if (is_absent(docket))
        return (struct docket_health){DOCKET_ABSENT};
    struct db db;
    db_init(&db, docket->path, DAMAGE_ADVICE);
    health.version = db_connect(&db, DOCKET_VERSION);
    health.state = health.version > 0 ? DOCKET_SOUND : DOCKET_ABSENT;
    if (health.version > 0) {
        health.observations = db_number(&db, db_bind(&db, "docket/rows#count", NULL, 0));
        if (db_number(&db, db_bind(&db, "docket/schema#count_guards", NULL, 0)) != GUARDS) {
            health.state = DOCKET_UNGUARDED;
            error_set(&health.problem,
                      "'%s' has lost a trigger that keeps it append-only; rows may have been "
                      "changed, so compare it with a snapshot",
                      docket->path);
        }
    }
    if (db_check(&db, &health.problem) < 0)
        health.state = DOCKET_UNUSABLE;
    db_release(&db);
    return health;
}
