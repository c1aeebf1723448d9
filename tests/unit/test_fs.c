#include "unit.h"

#include "tma1/base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static char directory[] = "/tmp/tma1-test-fs-XXXXXX";

static int enter_directory(void **unused)
{
    (void)unused;
    umask(0);
    return mkdtemp(directory) ? chdir(directory) : -1;
}

static int leave_directory(void **unused)
{
    (void)unused;
    return chdir("/") == 0 ? rmdir(directory) : -1;
}

static unsigned mode_of(const char *path)
{
    struct stat info;
    assert_int_equal(stat(path, &info), 0);
    return info.st_mode & 0777;
}

static void directories_are_private(void **state)
{
    (void)state;
    struct error err;
    assert_int_equal(fs_make_dirs("a/b//c/", &err), 0);
    assert_int_equal(fs_make_dirs("a/b", &err), 0);
    assert_int_equal(mode_of("a"), 0700);
    assert_int_equal(mode_of("a/b/c"), 0700);
    assert_int_equal(rmdir("a/b/c") || rmdir("a/b") || rmdir("a"), 0);
}

static void what_stands_in_the_way_is_an_error(void **state)
{
    (void)state;
    struct error err;
    assert_int_equal(fs_replace_file("file", STR_EMPTY, &err), 0);
    assert_int_equal(fs_make_dirs("file/below", &err), -1);
    assert_int_equal(err.code, ENOTDIR);
    assert_int_equal(symlink("nowhere", "link"), 0);
    assert_int_equal(fs_make_dirs("link", &err), -1);
    assert_int_equal(unlink("file") || unlink("link"), 0);
}

static void replacing_and_reading(void **state)
{
    (void)state;
    struct error err;
    struct buf text = BUF_INIT;
    assert_int_equal(fs_replace_file("file", STR("the longer one"), &err), 0);
    assert_int_equal(fs_replace_file("file", STR("short"), &err), 0);
    assert_int_equal(mode_of("file"), 0600);
    assert_int_equal(fs_read_file("file", 4, &text, &err), -1);
    assert_int_equal(err.code, EFBIG);
    assert_int_equal(fs_read_file("file", 5, &text, &err), 0);
    int fd = open("file", O_RDONLY);
    assert_int_equal(fs_read_at(fd, 3, 100, &text), 0);
    assert_string_equal(text.data, "shortrt");
    assert_int_equal(fs_write_all(fd, STR("x")), -1);
    assert_int_equal(close(fd) || unlink("file"), 0);
    buf_release(&text);
}

static void a_failed_replacement_leaves_nothing(void **state)
{
    (void)state;
    struct error err;
    assert_int_equal(fs_make_dirs("a/b", &err), 0);
    assert_int_equal(fs_replace_file("a/b", STR("x"), &err), -1);
    assert_int_equal(rmdir("a/b") || rmdir("a"), 0);
}

static void only_regular_files_are_read(void **state)
{
    (void)state;
    struct error err;
    struct buf text = BUF_INIT;
    assert_int_equal(fs_read_file("missing", 9, &text, &err), -1);
    assert_int_equal(err.code, ENOENT);
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_int_equal(fs_read_file("pipe", 9, &text, &err), -1);
    assert_string_equal(err.message, "cannot read 'pipe': not a regular file");
    assert_int_equal(unlink("pipe"), 0);
}

static void paths(void **state)
{
    (void)state;
    assert_str(path_base(STR("/a/b.c")), "b.c");
    assert_str(path_base(STR("b")), "b");
    assert_str(path_parent(STR("/a/b")), "/a");
    assert_str(path_parent(STR("/a")), "/");
    assert_str(path_parent(STR("a")), "");
    assert_true(path_within(STR("/a"), STR("/a")));
    assert_true(path_within(STR("/a/b"), STR("/a")));
    assert_true(path_within(STR("/a"), STR("/")));
    assert_false(path_within(STR("/ab"), STR("/a")));
    assert_false(path_within(STR("/a"), STR_EMPTY));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directories_are_private),
        cmocka_unit_test(what_stands_in_the_way_is_an_error),
        cmocka_unit_test(replacing_and_reading),
        cmocka_unit_test(a_failed_replacement_leaves_nothing),
        cmocka_unit_test(only_regular_files_are_read),
        cmocka_unit_test(paths),
    };
    return cmocka_run_group_tests(tests, enter_directory, leave_directory);
}
