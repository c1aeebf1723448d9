/* What a writer can do while its database is being read without locks. */
#include "unit.h"

#include "tma1/agents/database.h"
#include "tma1/base/fs.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME "theirs.db"
#define CHANGE "UPDATE message SET data = '2';"

static char directory[] = "/tmp/tma1-test-database-XXXXXX";
static const char *const tables[] = {"message", NULL};
static sqlite3 *writer;

static int enter_directory(void **unused)
{
    (void)unused;
    return mkdtemp(directory) ? chdir(directory) : -1;
}

static int leave_directory(void **unused)
{
    (void)unused;
    return chdir("/") == 0 ? rmdir(directory) : -1;
}

static void run(const char *sql)
{
    assert_int_equal(sqlite3_exec(writer, sql, NULL, NULL, NULL), SQLITE_OK);
}

/* The file has all of its pages, and the log has the one row. */
static int open_both(void **state)
{
    assert_int_equal(sqlite3_open(NAME, &writer), SQLITE_OK);
    run("PRAGMA synchronous = OFF; CREATE TABLE message (id, data); PRAGMA journal_mode = WAL;"
        "INSERT INTO message VALUES ('m', '1')");
    struct error err;
    *state = database_open_foreign(NAME, tables, &err);
    return *state ? 0 : -1;
}

static int close_both(void **state)
{
    database_close(*state);
    sqlite3_close(writer);
    return unlink(NAME);
}

/* As on a file system whose clock ticks every second or two. */
static void run_within_one_tick(const char *sql)
{
    struct stat info;
    assert_int_equal(stat(NAME, &info), 0);
    int64_t ns = stamp_of(&info).modified_ns;
    const struct timespec then = {ns / 1000000000, ns % 1000000000};
    run(sql);
    assert_int_equal(utimensat(AT_FDCWD, NAME, (struct timespec[]){then, then}, 0), 0);
}

static void a_later_commit_is_not_seen_and_disturbs_nothing(void **state)
{
    run(CHANGE);
    struct row_cursor *row = DATABASE_QUERY(*state, "sources/opencode#message", STR("m"));
    assert_true(row_next(row));
    assert_str(row_bytes(row, "data"), "1");
    assert_true(database_is_intact(*state));
}

static void a_checkpoint_is_noticed(void **state)
{
    run_within_one_tick(CHANGE "PRAGMA wal_checkpoint(PASSIVE)");
    assert_false(database_is_intact(*state));
}

static void a_restart_of_the_log_is_noticed(void **state)
{
    run_within_one_tick("PRAGMA wal_checkpoint(RESTART);" CHANGE);
    assert_false(database_is_intact(*state));
}

static void a_log_that_is_cut_off_gives_no_row_of_the_future(void **state)
{
    run_within_one_tick(CHANGE "PRAGMA wal_checkpoint(TRUNCATE)");
    assert_false(row_next(DATABASE_QUERY(*state, "sources/opencode#message", STR("m"))));
    assert_false(database_is_intact(*state));
}

#define WITH_BOTH(test) cmocka_unit_test_setup_teardown(test, open_both, close_both)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BOTH(a_later_commit_is_not_seen_and_disturbs_nothing),
        WITH_BOTH(a_checkpoint_is_noticed),
        WITH_BOTH(a_restart_of_the_log_is_noticed),
        WITH_BOTH(a_log_that_is_cut_off_gives_no_row_of_the_future),
    };
    return cmocka_run_group_tests(tests, enter_directory, leave_directory);
}
