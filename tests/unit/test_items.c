#include "unit.h"

#include "../../src/knowledge/memory/reconcile.h"
#include "../../src/knowledge/memory/sources.h"
#include "../../src/knowledge/recall/vectors.h"

#include "tma1/base/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define PROJECT STR("shop")

static char directory[] = "/tmp/tma1-test-items-XXXXXX";
static struct corpus corpus;
static struct arena arena;
static int calls_until_fault;

static bool is_faulty(void)
{
    if (calls_until_fault == 0 || --calls_until_fault > 0)
        return false;
    errno = EIO;
    return true;
}

/* These two take the place of the C library's in this program. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
int fsync(int fd)
{
    (void)fd;
    return is_faulty() ? -1 : 0;
}

int rename(const char *from, const char *to)
{
    return is_faulty() ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static int open_corpus(void **unused)
{
    (void)unused;
    (void)signal(SIGXFSZ, SIG_IGN);
    corpus_init(&corpus, mkdtemp(directory), directory);
    return corpus_begin(&corpus, true, clock_now_ms(), &arena, NULL);
}

static int remove_corpus(void **unused)
{
    (void)unused;
    corpus_rollback(&corpus);
    corpus_release(&corpus);
    arena_release(&arena);
    return fs_remove_tree(directory);
}

static struct item saved(struct str project, const char *name, const char *body)
{
    struct item item;
    struct error err;
    assert_int_equal(item_open(&corpus, project, str_of(name), STR("gotcha"), &item, &err), 0);
    item.body = str_of(body);
    assert_int_equal(item_save(&corpus, NULL, &item, "written", &err), 0);
    return item;
}

static size_t files_beside(const struct item *item)
{
    size_t count = 0;
    DIR *dir = opendir(source_absolute(&corpus, path_parent(source_of(&corpus, item))));
    for (const struct dirent *entry; dir && (entry = readdir(dir));)
        count += entry->d_name[0] != '.';
    if (dir)
        closedir(dir);
    return count - 1;
}

/* Returns whether the write went through. */
static bool rewrite_under_faults(rlim_t size_limit, int failing_call)
{
    struct item old = saved(STR("faults"), "one", "old"), item = old, found;
    struct error err;
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    item.body = STR("new, and longer");
    calls_until_fault = failing_call;
    setrlimit(RLIMIT_FSIZE,
              &(struct rlimit){size_limit ? size_limit : usual.rlim_cur, usual.rlim_max});
    int rc = item_save(&corpus, NULL, &item, "edited", &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    calls_until_fault = 0;

    if (rc < 0)
        assert_true(str_contains(str_of(err.message), "cannot write"));
    assert_int_equal(item_find(&corpus, STR_EMPTY, old.id, &found, &err), 0);
    assert_string_equal(found.body.ptr, rc == 0 ? "new, and longer" : "old");
    assert_true(rc == 0 || str_equal(found.content_hash, old.content_hash));
    assert_int_equal(files_beside(&found), 0);
    return rc == 0;
}

static void a_file_is_always_its_old_or_its_new_text(void **state)
{
    (void)state;
    rlim_t size = 1;
    while (!rewrite_under_faults(size, 0))
        size++;
    assert_true(size > 100);
    int call = 1;
    while (!rewrite_under_faults(0, call))
        call++;
    assert_int_equal(call, 3);
}

static void a_move_that_fails_leaves_the_item_in_one_place(void **state)
{
    (void)state;
    for (int call = 1;; call++) {
        struct item item = saved(STR("from"), arena_printf(&arena, "m%d", call).ptr, "text"), found;
        struct error err;
        calls_until_fault = call;
        int rc = item_move(&corpus, NULL, &item, STR("to"), &err);
        calls_until_fault = 0;
        reconcile_start(&corpus, false);
        while (reconcile_some(&corpus))
            continue;
        assert_int_equal(item_find(&corpus, STR_EMPTY, item.id, &found, &err), 0);
        assert_string_equal(found.body.ptr, "text");
        struct str other = str_is(found.project, "to") ? STR("from") : STR("to");
        assert_int_equal(item_find(&corpus, other, item.name, &found, &err), -1);
        if (rc == 0)
            break;
    }
}

static void an_edit_by_hand_in_between_is_not_overwritten(void **state)
{
    (void)state;
    struct item item = saved(PROJECT, "raced", "ours"), found;
    struct error err;
    const char *path = source_absolute(&corpus, source_of(&corpus, &item));
    assert_int_equal(fs_replace_file(path, STR("theirs"), &err), 0);
    assert_int_equal(item_save(&corpus, NULL, &item, "edited", &err), -1);
    assert_int_equal(err.code, EBUSY);
    assert_int_equal(item_find(&corpus, PROJECT, item.name, &found, &err), 0);
    assert_string_equal(found.body.ptr, "theirs");
}

static struct item pointing(struct str project, const char *name, float x, float y)
{
    struct item item = saved(project, name, "text");
    struct embeddable text;
    float values[11] = {[0] = x, [10] = y};
    const struct vector vector = {values, COUNT_OF(values)};
    assert_true(vector_normalise(vector) && vectors_text_of(&corpus, item.id, &text));
    vectors_put(&corpus, &text, STR("model"), vector);
    return item;
}

static void twins_are_active_memories_of_one_project(void **state)
{
    (void)state;
    struct item first = pointing(PROJECT, "first", 3, 4),
                second = pointing(PROJECT, "second", 4, 3);
    pointing(PROJECT, "unlike", 1, -1);
    pointing(STR("other"), "first", 3, 4);
    pointing(STR_EMPTY, "first", 3, 4);
    while (twins_compare_some(&corpus))
        continue;
    struct twins twins = twins_above(&corpus, 0.88, 10);
    assert_int_equal(twins.count, 1);
    assert_string_equal(twins.items[0].older.ptr, first.id.ptr);
    assert_true(fabs(twins.items[0].cosine - 24.0 / 25) < 1e-6);
    assert_int_equal(twins_above(&corpus, 0.97, 10).count, 0);
    assert_int_equal(item_archive(&corpus, NULL, &second, NULL), 0);
    assert_int_equal(twins_above(&corpus, 0.88, 10).count, 0);
}

static void a_large_index_still_finds_by_rare_and_by_common_words(void **state)
{
    (void)state;
    for (int i = 0; i < 3100; i++) {
        const struct searched task = {arena_printf(&arena, "T%d", i), SEARCHED_TASK,
                                      i == 0 ? STR("small") : STR("large"),
                                      .title = i == 1 ? STR("usual zebra") : STR("usual")};
        search_index_put(&corpus, &task);
    }
    struct search_scope scope = {STR("large"), SEARCHED_ALL};
    struct search_hits hits = search_keywords(&corpus, &scope, STR("usual zebra"), 5);
    assert_int_equal(hits.count, 5);
    assert_string_equal(hits.items[0].id.ptr, "T1");
    scope.project = STR("small");
    hits = search_keywords(&corpus, &scope, STR("usual zebra"), 5);
    assert_int_equal(hits.count, 1);
    assert_string_equal(hits.items[0].id.ptr, "T0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_always_its_old_or_its_new_text),
        cmocka_unit_test(a_move_that_fails_leaves_the_item_in_one_place),
        cmocka_unit_test(an_edit_by_hand_in_between_is_not_overwritten),
        cmocka_unit_test(twins_are_active_memories_of_one_project),
        cmocka_unit_test(a_large_index_still_finds_by_rare_and_by_common_words),
    };
    return cmocka_run_group_tests(tests, open_corpus, remove_corpus);
}
