#include "unit.h"

#include "../../src/ingest/scan.h"

#include "tma1/base/fs.h"

#include <stdio.h>
#include <unistd.h>

static void note_session(const struct file *file, const struct records *records, void *order)
{
    (void)file;
    buf_add_str(order, records->first->origin.session_id);
}

/* Each file is one prompt of the session that it is named after. */
static void add_file(struct files *files, const char *folder, char session, int64_t modified_ns)
{
    char *path = xasprintf("%s/%c.jsonl", folder, session);
    struct str line = STR("{\"type\":\"user\",\"message\":{\"content\":\"Hello.\"}}\n");
    assert_int_equal(fs_replace_file(path, line, NULL), 0);
    files_found(files, agent_named(STR("claude_code")), str_of(path),
                (struct stamp){.size = (int64_t)line.len, .modified_ns = modified_ns});
    free(path);
}

static void remove_folder(const char *folder, const struct files *files)
{
    const struct file *file;
    for (size_t at = 0; (file = map_next(&files->by_path, &at, NULL));)
        assert_int_equal(unlink(file->path), 0);
    char *ledger = xasprintf("%s/" LEDGER_FILE, folder);
    assert_int_equal(unlink(ledger), 0);
    assert_int_equal(rmdir(folder), 0);
    free(ledger);
}

static void test_newest_first_and_each_sync_waits_for_its_own(void **state)
{
    (void)state;
    char folder[] = "/tmp/tma1-files-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *ledger_path = xasprintf("%s/" LEDGER_FILE, folder);
    struct error err;
    struct ledger *ledger = ledger_open(ledger_path, &err);
    assert_non_null(ledger);
    struct outbox outbox = {.ledger = ledger};
    struct merger merger = {.ledger = ledger, .outbox = &outbox, .news_since_ms = INT64_MAX};
    struct files files = {.merger = &merger, .generation = 1};
    struct buf order = BUF_INIT;

    db_begin(&ledger->db);
    add_file(&files, folder, 'b', 200);
    add_file(&files, folder, 'c', 300);
    files.generation = 2;
    add_file(&files, folder, 'a', 100);
    assert_int_equal(files_done_generation(&files, PASS_NUMBERS), 0);
    for (int i = 0; i < 3; i++) /* each turn finishes a file, and takes the line of the next */
        files_read(&files, PASS_NUMBERS, 1, note_session, &order);
    assert_int_equal(files_done_generation(&files, PASS_NUMBERS), 1);
    files_read(&files, PASS_NUMBERS, INT64_MAX, note_session, &order);
    assert_string_equal(buf_cstr(&order), "cba");
    assert_int_equal(files_done_generation(&files, PASS_NUMBERS), 2);
    assert_int_equal(files_done_generation(&files, PASS_TEXT), 0);
    assert_int_equal(files_pending(&files), 3);
    merger_flush(&merger);
    assert_int_equal(db_commit(&ledger->db, &err), 0);

    ledger_close(ledger);
    remove_folder(folder, &files);
    files_release(&files);
    buf_release(&order);
    free(ledger_path);
}

#define STILL_FILES 100

static void write_prompt(const char *folder, int session, const char *mode)
{
    char *path = xasprintf("%s/%d.jsonl", folder, session);
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    assert_true(fputs("{\"type\":\"user\",\"message\":{\"content\":\"Hello.\"}}\n", file) >= 0);
    assert_int_equal(fclose(file), 0);
    free(path);
}

static void remove_transcript(const char *folder, int session)
{
    char *path = xasprintf("%s/%d.jsonl", folder, session);
    assert_int_equal(unlink(path), 0);
    free(path);
}

/* Returns the sessions whose lines it read. */
static const char *scan_and_read(const struct scan *scan, struct buf *order)
{
    buf_clear(order);
    scan_all(scan);
    files_read(scan->files, PASS_NUMBERS, INT64_MAX, NULL, NULL);
    files_read(scan->files, PASS_TEXT, INT64_MAX, note_session, order);
    merger_flush(scan->files->merger);
    return buf_cstr(order);
}

static void test_a_shelved_file_is_noticed_when_it_grows_or_goes(void **state)
{
    (void)state;
    char folder[] = "/tmp/tma1-files-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *ledger_path = xasprintf("%s/" LEDGER_FILE, folder);
    struct error err;
    struct ledger *ledger = ledger_open(ledger_path, &err);
    assert_non_null(ledger);
    struct outbox outbox = {.ledger = ledger};
    struct merger merger = {.ledger = ledger, .outbox = &outbox, .news_since_ms = INT64_MAX};
    struct files files = {.merger = &merger, .generation = 1};
    struct root root = {.agent = agent_named(STR("claude_code")), .path = folder};
    const struct roots roots = {.items = &root, .count = 1};
    struct watch_wishes wishes = {0};
    struct buf order = BUF_INIT, warning = BUF_INIT;
    const struct scan scan = {&roots, &files, &wishes, &warning};
    db_begin(&ledger->db);
    for (int session = 0; session < STILL_FILES; session++)
        write_prompt(folder, session, "w");
    scan_and_read(&scan, &order);

    files_shelve(&files);
    assert_string_equal(scan_and_read(&scan, &order), "");
    assert_int_equal(files.shelf.count, STILL_FILES);
    assert_int_equal(files.by_path.count, 0);

    write_prompt(folder, 7, "a");
    remove_transcript(folder, 0);
    assert_string_equal(scan_and_read(&scan, &order), "7");
    assert_int_equal(files.shelf.count, STILL_FILES - 2);
    assert_int_equal(files.by_path.count, 1);

    for (int session = 1; session < STILL_FILES; session++)
        remove_transcript(folder, session);
    assert_string_equal(scan_and_read(&scan, &order), "");
    assert_int_equal(files.shelf.count + files.by_path.count, 0);
    files_load(&files);
    assert_int_equal(files.by_path.count, 0);

    assert_int_equal(db_commit(&ledger->db, &err), 0);
    ledger_close(ledger);
    remove_folder(folder, &files);
    files_release(&files);
    watch_wishes_release(&wishes);
    buf_release(&order);
    buf_release(&warning);
    free(ledger_path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_newest_first_and_each_sync_waits_for_its_own),
        cmocka_unit_test(test_a_shelved_file_is_noticed_when_it_grows_or_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
