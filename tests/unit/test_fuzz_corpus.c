/* Replays tests/fuzz/corpus: inputs that reach far into each parser, and those that once broke one.
 * A target aborts at a fault. */
#include "unit.h"

#include "../fuzz/fuzz.h"

#include "tma1/base/fs.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void replay_file(const struct fuzz_target *target, const char *path)
{
    struct buf content = BUF_INIT;
    assert_int_equal(fs_read_file(path, SIZE_MAX, &content, NULL), 0);
    /* No byte to spare, so that the sanitizer sees a read past the end. */
    char *copy = memcpy(xmalloc(content.len), buf_cstr(&content), content.len);
    print_message("%s\n", path);
    target->run((struct str){copy, content.len});
    free(copy);
    buf_release(&content);
}

static void every_target_takes_its_corpus(void **state)
{
    (void)state;
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++) {
        char *pattern = xasprintf("%s/*", target->name);
        glob_t found;
        assert_int_equal(glob(pattern, 0, NULL, &found), 0);
        for (size_t i = 0; i < found.gl_pathc; i++)
            replay_file(target, found.gl_pathv[i]);
        globfree(&found);
        free(pattern);
    }
    scratch_remove();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_target_takes_its_corpus)};
    if (chdir(FIXTURES "/../fuzz/corpus") < 0)
        return 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
