/* The span scanner against jansson, and the masker against both: on the recordings, on the
 * fuzzer's corpus, and on seeded mutations of them. */
#include "unit.h"

#include "../fuzz/json_checks.h"
#include "tma1/base/fs.h"

#include <ftw.h>

#define MUTATED_BYTES_MAX 2048

static uint32_t seed = 1;
static int mutations_each;
static size_t documents;

static size_t random_below(size_t limit)
{
    seed = seed * 1664525 + 1013904223;
    return (seed >> 8) % limit;
}

static void check(struct str text)
{
    const char *fault = check_json(text);
    if (fault)
        fail_msg("%s: %.*s", fault, STR_ARG(str_head(text, MUTATED_BYTES_MAX)));
}

/* Replaces a few bytes, or the whole end, with something that matters to JSON or to masking. */
static void check_mutation(struct str text)
{
    static const char *const pieces[] = {
        "",  "\"",   "\\", "\\\"", "\\u",       "\\ud800",     "{",     "}", "[",
        "]", ",",    ":",  "-",    "0",         ".",           "e",     " ", "\n",
        "'", "\xFF", "é",  "null", "PASSWORD=", "secret\":\"", "://a:", "@",
    };
    size_t at = random_below(text.len);
    struct buf mutated = BUF_INIT;
    buf_add(&mutated, text.ptr, at);
    buf_add_cstr(&mutated, pieces[random_below(COUNT_OF(pieces))]);
    if (random_below(8) > 0)
        buf_add_str(&mutated, str_skip(text, at + random_below(3)));
    check(buf_str(&mutated));
    buf_release(&mutated);
}

static void check_document(struct str text)
{
    documents++;
    check(text);
    for (int i = 0; i < mutations_each && text.len > 0 && text.len < MUTATED_BYTES_MAX; i++)
        check_mutation(text);
}

static int check_file(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info;
    (void)place;
    bool has_lines = str_ends(str_of(path), ".jsonl");
    bool is_whole = str_ends(str_of(path), ".json") || str_contains(str_of(path), "/corpus/json/");
    if (type != FTW_F || (!has_lines && !is_whole))
        return 0;
    struct buf content = BUF_INIT;
    assert_int_equal(fs_read_file(path, SIZE_MAX, &content, NULL), 0);
    seed = (uint32_t)content.len; /* the same whatever the order of the files */
    struct str rest = buf_str(&content), line;
    if (!has_lines)
        check_document(rest);
    while (has_lines && str_split(&rest, '\n', &line))
        check_document(line);
    buf_release(&content);
    return 0;
}

static size_t check_tree(const char *path, int mutations)
{
    mutations_each = mutations;
    documents = 0;
    assert_int_equal(nftw(path, check_file, 16, 0), 0);
    return documents;
}

static void recordings(void **state)
{
    (void)state;
    assert_true(check_tree(FIXTURES, 4) > 500);
}

static void fuzz_corpus(void **state)
{
    (void)state;
    assert_true(check_tree(FIXTURES "/../fuzz/corpus/json", 1000) >= 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recordings),
        cmocka_unit_test(fuzz_corpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
