#include "unit.h"

#include "../../src/agents/decode.h"
#include "tma1/perception/check.h"

#include "tma1/agents/derive.h"

#include <stdlib.h>

static struct arena arena;

static int release(void **state)
{
    (void)state;
    arena_release(&arena);
    return 0;
}

static struct check parsed(const char *command)
{
    struct check check;
    check_parse(&arena, str_of(command), STR("/shop"), &check);
    return check;
}

static void expect_kind(enum check_kind kind, const char *const commands[])
{
    for (size_t i = 0; commands[i]; i++) {
        if (parsed(commands[i]).kind != kind)
            fail_msg("'%s' is of kind %d", commands[i], parsed(commands[i]).kind);
    }
}

static void kinds(void **state)
{
    (void)state;
    const char *const tests[] = {"go test ./...",
                                 "cargo test",
                                 "cargo +nightly nextest run",
                                 "pytest",
                                 "py.test -x",
                                 "python -m pytest",
                                 "python3 -m unittest",
                                 "npm test",
                                 "npm run test",
                                 "yarn test",
                                 "pnpm run test:unit",
                                 "pnpm --filter web test",
                                 "npx jest",
                                 "npx vitest run",
                                 "mocha",
                                 "vendor/bin/phpunit",
                                 "bundle exec rspec",
                                 "mix test",
                                 "uv run pytest -q",
                                 "uv run --extra dev --with httpx pytest",
                                 "coverage run -m pytest",
                                 "python -W error -m pytest",
                                 "/usr/bin/env -u CI npm test",
                                 "timeout -s KILL 60 go test",
                                 "tma1 build --tag unit -- go test",
                                 "make -C src -j 4 check",
                                 "mise run test:ci",
                                 "./gradlew clean test",
                                 "node --test",
                                 "node test.js",
                                 "sh ./run_tests.sh",
                                 "tests/run unit",
                                 "timeout 60 ctest",
                                 "bash -lc 'cd a && go test'",
                                 "if ! bun test; then echo no; fi",
                                 "python manage.py test",
                                 NULL};
    const char *const builds[] = {"make",
                                  "make -j8 tma1",
                                  "go build ./cmd/test",
                                  "cargo build --release",
                                  "npm run build",
                                  "npx tsc --noEmit",
                                  "gcc -o a a.c",
                                  "cmake --build out",
                                  "ninja -C out",
                                  "mvn package",
                                  NULL};
    const char *const lints[] = {"go vet ./...",
                                 "golangci-lint run",
                                 "uv run pyright",
                                 "ruff check .",
                                 "mise run fmt && mise run lint",
                                 "cargo clippy",
                                 NULL};
    const char *const others[] = {"",
                                  "grep -r 'go test' .",
                                  "echo \"a; make\"",
                                  "cat test.sh",
                                  "uv run --with pytest python demo.py",
                                  "env -u",
                                  "tma1 build --watch -- npm run dev",
                                  "test -f x",
                                  "go run ./cmd/test",
                                  "npm install jest",
                                  "npm ci",
                                  "make clean",
                                  "git commit -m \"$(cat <<'EOF'\nmake test\nEOF\n)\"",
                                  "python3 - <<EOF\nmake\nEOF",
                                  "pytest --help",
                                  "bash -n test.sh",
                                  "ruff format",
                                  "cmake -S . -B build",
                                  "ls # make",
                                  "python -c 'import test'",
                                  "'unclosed",
                                  "a \\",
                                  "2>",
                                  "<<",
                                  "cd",
                                  NULL};
    expect_kind(CHECK_TEST, tests);
    expect_kind(CHECK_BUILD, builds);
    expect_kind(CHECK_LINT, lints);
    expect_kind(CHECK_NONE, others);
}

static void keys_leave_out_what_surrounds_the_check(void **state)
{
    (void)state;
    const char *const same[] = {
        "cd /shop/api && go test ./x",
        "cd api; A=1 B='x y' go  test ./x 2>&1 | tail -20",
        "(cd web && npm install) && cd api && go test ./x",
        "(cd web; (cd a); ls\n); cd -P api; go test ./x",
        "cd ~/api && go test ./x",
        "cd \"$HOME/api\" && go test ./x",
        "cd \"$(git rev-parse --show-toplevel)\" && cd api && go test ./x",
        "))(((((((ls)))))))); cd api; go test ./x",
        "(cd web/../api && env -i A=1 time go test ./x > log)",
        "cd api\npython3 - <<'EOF'\nmake\nEOF\ngofmt -w . && go test \\\n ./x || true",
    };
    assert_int_equal(setenv("HOME", "/shop", 1), 0);
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        struct check check = parsed(same[i]);
        assert_str(check.text, "go test ./x");
        assert_str(check.directory, "/shop/api");
    }
    assert_int_not_equal(parsed("go test ./x").key, parsed(same[0]).key);
}

static void coverage(void **state)
{
    (void)state;
    const struct {
        const char *pass, *failure;
        bool covers;
    } cases[] = {
        {"go test ./...", "go test ./cart -run TestTotal -v", true},
        {"go test ./...", "cd cart && go build", true},
        {"go test ./cart ./tax", "go test ./cart", true},
        {"go test -run TestTot ./cart", "go test -run 'TestTotal' ./cart -timeout 60s", true},
        {"pytest tests", "pytest tests/a.py::test_b", true},
        {"cd tests && pytest /shop/tests/a.py", "pytest tests/a.py", true},
        {"pytest /shop/tests/a.py", "cd tests && pytest tests/a.py", true},
        {"pytest -n auto --tb short -p no:cacheprovider", "pytest tests/a.py", true},
        {"npx vitest run --reporter dot", "npx vitest run cart", true},
        {"cargo test -p tax", "cargo test -p cart", false},
        {"cargo build", "cargo check", true},
        {"cargo check", "cargo build", false},
        {"make test", "make -j4", true},
        {"make test", "make docs", false},
        {"mvn test", "mvn compile", true},
        {"make test", "cd cart && go test", true},
        {"npm run build", "npx tsc --noEmit src/a.ts", true},
        {"go test ./cart", "go test ./...", false},
        {"go test ./cart -run TestTax", "go test ./cart", false},
        {"go build ./...", "go test ./...", false},
        {"go build ./...", "go build ./... && go test ./...", false},
        {"pytest tests/b.py", "pytest tests/a.py", false},
        {"npm test", "pytest", false},
        {"npm test", "npm run test:e2e", false},
        {"npm test", "cd web && npm test", false},
        {"npm test", "npm run build", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct check pass = parsed(cases[i].pass), failure = parsed(cases[i].failure);
        if (check_covers(&pass, &failure) != cases[i].covers)
            fail_msg("'%s' and '%s'", cases[i].pass, cases[i].failure);
    }
}

static enum check_result judged(const char *command, int64_t exit_code, const char *output)
{
    struct check check = parsed(command);
    struct records records = {0};
    struct tool tool = {
        .outcome = exit_code == 0 ? OUTCOME_OK : OUTCOME_FAILED,
        .exit_code = KNOWN(exit_code),
    };
    tool_set_output(&tool, str_of(output), true, &records);
    records_release(&records);
    return check_judge(&check, &tool);
}

static void a_piped_run_is_judged_by_its_output(void **state)
{
    (void)state;
    const char *const failures[] = {
        "FAIL\tshop/cart [build failed]",
        "=== 2 failed, 40 passed in 1.2s ===",
        "Tests:       1 failed, 3 passed, 4 total",
        "  3 failing",
        "# fail 1",
        "test result: FAILED. 0 passed; 1 failed",
        "make[1]: *** [a.o] Error 1",
        "Found 2 errors in 1 file.",
        "2 errors, 0 warnings, 0 informations",
        "\033[31merror[E0308]\033[0m: mismatched types",
        "ok  \tshop\t0.1s\ncart.go:3:1: undefined: x",
        "50% tests passed, 1 tests failed out of 2",
        " 4 pass\n 1 fail\nRan 5 tests across 1 file. [9.00ms]",
        "3 examples, 1 failure",
        "=== 40 passed, 1 error in 1.2s ===",
        "--- FAIL: TestA (0.00s)\nok  \tshop/tax\t0.1s",
        "gmake[1]: *** [CMakeFiles/Makefile2:83: all] Error 2",
        "Failed!  - Failed:     1, Passed:     3, Skipped:     0, Total:     4",
        "[ERROR] Failed to execute goal on project shop",
        "ERRORS!\nTests: 3, Assertions: 2, Errors: 1.",
        "error Command failed with exit code 1.",
        "00:02 +3 -1: Some tests failed.",
        "bash: line 1: pytest: command not found",
        "/usr/bin/python3: No module named pytest",
    };
    const char *const passes[] = {
        "",
        "ok  \tshop/cart\t0.1s",
        "test result: ok. 4 passed; 0 failed",
        "# pass 3\n# fail 0",
        "0 errors, 2 warnings",
        "Error: connection refused, retrying\n=== 40 passed in 1.2s ===",
        "    a_test.go:9: error: expected\nPASS",
        "a.c:3:1: warning: unused",
        "✓ retries after 3 failed attempts",
        "Found 3 errors (3 fixed, 0 remaining).",
        "Passed!  - Failed:     0, Passed:     4, Skipped:     0, Total:     4",
        "100% tests passed, 0 tests failed out of 2",
    };
    for (size_t i = 0; i < COUNT_OF(failures); i++) {
        if (judged("make test | tail", 0, failures[i]) != CHECK_FAILED)
            fail_msg("missed: %s", failures[i]);
    }
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        if (judged("make test | tail", 0, passes[i]) != CHECK_PASSED)
            fail_msg("not a pass: %s", passes[i]);
    }
}

static void an_exit_code_counts_where_it_is_the_checks_own(void **state)
{
    (void)state;
    assert_int_equal(judged("make", 2, ""), CHECK_FAILED);
    assert_int_equal(judged("make", 0, "Error: only logged"), CHECK_PASSED);
    assert_int_equal(judged("pytest -s", 0, "mail: 2 failed, 3 sent\n9 passed in 1s"),
                     CHECK_PASSED);
    assert_int_equal(judged("sh test.sh", 0, "9 passed\n1 failed"), CHECK_FAILED);
    assert_int_equal(judged("make && ./app", 1, "usage: app"), CHECK_UNKNOWN);
    assert_int_equal(judged("make | grep error", 1, ""), CHECK_UNKNOWN);
    assert_int_equal(judged("make &", 0, ""), CHECK_UNKNOWN);
    assert_int_equal(judged("make", 1, "<tool_use_error>Cancelled</tool_use_error>"),
                     CHECK_UNKNOWN);
}

static enum check_result judged_in_long_output(const char *line, size_t position)
{
    struct buf output = BUF_INIT;
    for (size_t i = 0; i <= 20000; i++)
        buf_printf(&output, "%s\n", i == position ? line : "compiling one more file");
    enum check_result result = judged("make | cat", 0, buf_cstr(&output));
    buf_release(&output);
    return result;
}

static void a_long_output_is_judged_by_its_ends(void **state)
{
    (void)state;
    assert_int_equal(judged_in_long_output("a.c:1:1: error: no", 1), CHECK_FAILED);
    assert_int_equal(judged_in_long_output("a.c:1:1: error: no", 10000), CHECK_PASSED);
    assert_int_equal(judged_in_long_output("3 failing", 20000), CHECK_FAILED);
}

static void places_named_by_errors(void **state)
{
    (void)state;
    struct buf places = BUF_INIT;
    derive_verdict(STR("Compiling ok.c\n"
                       "b.c:1:1: warning: unused\n"
                       "src/a.ts(4,7): error TS2322: no\n"
                       "  File \"/shop/cart.py\", line 12, in total\n"
                       "  File \"/lib/site-packages/x.py\", line 3, in f\n"
                       " --> src/lib.rs:9:5\n"
                       "src/lib.rs:20:1: again\n"
                       "FAILED tests/test_a.py::test_b - boom\n"),
                   &places);
    assert_string_equal(
        buf_cstr(&places),
        "[\"src/a.ts:4\",\"/shop/cart.py:12\",\"src/lib.rs:9\",\"tests/test_a.py\"]");
    buf_release(&places);
}

static void list_read(struct str path, void *list)
{
    buf_printf(list, "%.*s;", STR_ARG(path));
}

static void files_that_a_command_prints(void **state)
{
    (void)state;
    struct buf list = BUF_INIT;
    shell_find_reads(&arena,
                     STR("cat a.c 'b c.c' > out; cd src && sed -n '1,9p' ../d.c; nl -ba e.c | sed "
                         "-n 1p x | tail -n 5; sed -i s/a/b/ f.c; cat > g.c <<EOF\nx\nEOF"),
                     STR("/shop"), list_read, &list);
    assert_string_equal(buf_cstr(&list), "/shop/a.c;/shop/b c.c;/shop/d.c;/shop/src/e.c;");
    buf_release(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kinds),
        cmocka_unit_test(keys_leave_out_what_surrounds_the_check),
        cmocka_unit_test(coverage),
        cmocka_unit_test(a_piped_run_is_judged_by_its_output),
        cmocka_unit_test(an_exit_code_counts_where_it_is_the_checks_own),
        cmocka_unit_test(a_long_output_is_judged_by_its_ends),
        cmocka_unit_test(places_named_by_errors),
        cmocka_unit_test(files_that_a_command_prints),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
