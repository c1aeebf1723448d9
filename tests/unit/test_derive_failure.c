#include "unit.h"

#include "tma1/agents/derive.h"
#include "tma1/base/text.h"

#include <string.h>

/* NULL leaves that part unchecked. */
static void check(const char *output, const char *expected_signature, const char *expected_tests)
{
    struct buf signature = BUF_INIT, tests = BUF_INIT;
    derive_failure(str_of(output), &signature, &tests);
    if (expected_signature)
        assert_string_equal(buf_cstr(&signature), expected_signature);
    if (expected_tests)
        assert_string_equal(buf_cstr(&tests), expected_tests);
    buf_release(&signature);
    buf_release(&tests);
}

static void error_lines(void **state)
{
    (void)state;
    const char *const lines[] = {
        "a.c:3:5: error: expected ';' before '}' token",
        "a.c:(.text+0x5): undefined reference to `f'",
        "error[E0308]: mismatched types",
        "./a.go:4:2: \"os\" imported and not used",
        "src/a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.",
        "3:10 - error: Type of \"x\" is unknown",
        "panic: runtime error: index out of range [3] with length 2",
        "fatal: not a git repository",
        "ModuleNotFoundError: No module named 'x'",
        "AssertionError",
        "Exception in thread \"main\" java.lang.NullPointerException",
        "Uncaught ReferenceError: x is not defined",
        "ld.lld: undefined symbol: f",
        "cat: a.txt: No such file or directory",
        "make: *** [Makefile:2: all] Error 1",
        "BUILD FAILED",
        "Tests: 10 failed, 2 passed",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        check(lines[i], lines[i], "");
    check("  3:1  error  'x' is not defined  no-undef", "3:1 error 'x' is not defined no-undef",
          "");
}

static void success_and_source_code_say_nothing(void **state)
{
    (void)state;
    const char *const outputs[] = {
        "",
        "test result: ok. 3 passed; 0 failed; 0 ignored",
        "100% tests passed, 0 tests failed out of 4",
        "Passed!  - Failed: 0, Passed: 3",
        "test parse::error::failed ... ok",
        "--- PASS: TestFailed (0.00s)",
        "  ✓ throws TypeError: on bad input (2 ms)",
        "tests/test_exceptions.py::test_failed PASSED [100%]",
        "a.c:3:1: warning: assertion failed here",
        "warning: unused import: `std::error::Error`",
        "   Compiling thiserror v1.0.0\n   Compiling quick-error v2.0.1",
        "src/a.go:12:\t\treturn fmt.Errorf(\"failed to open: %w\", err)",
        "src/a.py:7:except ValueError:",
        "src/a.py-8-    raise TypeError",
        "41:    log.Fatal: x\n    42\terror: here\n 43 | error: there",
        "    except KeyError:\n        raise ValueError(\"bad\")",
        "+    error: Optional[str] = None\n-    error: str",
        "  error: string;\n  on_error: stop",
        "print(\"error: bad\")\n// fatal: never\nr = Result{Error: err}",
        "a1b2c3d Retry failed uploads",
        "failed_jobs.log\nexceptions.py\nwith the exception of tests",
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        check(outputs[i], "", "");
}

static void the_cause_beats_what_surrounds_it(void **state)
{
    (void)state;
    check("step failed\na.c:1:1: error: first\na.c:2:1: error: second\nmake: *** [a] Error 1",
          "a.c:1:1: error: first", "");
    check("error: could not compile `a`\nerror[E0425]: cannot find value `x`",
          "error[E0425]: cannot find value `x`", "");
    check("Traceback (most recent call last):\n  File \"a.py\", line 2, in <module>\n"
          "    raise ValueError(\"bad\")\nValueError: bad\n",
          "ValueError: bad", "");
}

static void a_repeated_failure_has_one_signature(void **state)
{
    (void)state;
    check("\033[1m\033[31merror\033[0m: \033]8;;file:///a\033\\bad\033]8;;\033\\\r\n", "error: bad",
          "");
    check("10%\r50%\rerror: bad\r\n", "error: bad", "");
    check("2026-01-02T03:04:05.678Z [03:04:05] error: gave up after 1m30.5s",
          "error: gave up after", "");
    check("FAIL\texample/a\t0.412s", "FAIL example/a", "");
    check("TypeError: <A object at 0x7f3a2c1d9e50> 0x10", "TypeError: <A object at 0x> 0x10", "");
    check("thread 'a' (4711) panicked at a.rs:3:5:", "thread 'a' panicked at a.rs:3:5:", "");
    check("package a\n\timports b from b.go: import cycle not allowed", "import cycle not allowed",
          "");
}

static void go_and_cargo(void **state)
{
    (void)state;
    check("--- FAIL: TestA (0.31s)\n    --- FAIL: TestA/empty (0.00s)\nFAIL\nFAIL\ta\t0.4s\n",
          "--- FAIL: TestA", "[\"TestA\",\"TestA/empty\"]");
    check("test a::good ... ok\ntest a::bad ... FAILED\n\nsuccesses:\n---- a::good stdout ----\n"
          "failures:\n\n---- a::bad stdout ----\n---- a::worse stdout ----\n",
          "test a::bad ... FAILED", "[\"a::bad\",\"a::worse\"]");
    check("        FAIL [   0.004s] (1/2) app a::bad", NULL, "[\"app a::bad\"]");
}

static void python(void **state)
{
    (void)state;
    check("t/a.py::test_a[x y] FAILED   [ 50%]\n>       assert 1 == 2\nE       assert 1 == 2\n"
          "FAILED t/a.py::test_a[x y] - assert 1 == 2\nERROR t/a.py::B::test_b\n",
          "E assert 1 == 2", "[\"t/a.py::test_a[x y]\",\"t/a.py::B::test_b\"]");
    check("FAIL: test_a (t.Case.test_a)\nAssertionError: 1 != 2\nERROR: test_b (t.Case)\n"
          "FAILED (failures=1, errors=1)",
          "AssertionError: 1 != 2", "[\"test_a (t.Case.test_a)\",\"test_b (t.Case)\"]");
}

static void javascript(void **state)
{
    (void)state;
    check("FAIL a.test.js\n  ✕ adds (3 ms)\n  ✕ divides\n  ● math › adds\n  ● Console\n", "✕ adds",
          "[\"adds\",\"divides\"]");
    check("FAIL a.test.js\n  ● adds\n\n    expect(received).toBe(expected)\n", "● adds",
          "[\"adds\"]");
    check("   × math > adds 4ms\n FAIL  a.test.ts > math > adds\n", NULL, "[\"adds\"]");
    check("  1) adds\n  0 passing (4ms)\n  2 failing\n\n  1) math\n       sums\n         adds:\n"
          "     Error: no\n  2) alone:\n",
          "Error: no", "[\"adds\",\"alone\"]");
    check("not ok 1 - adds\nnot ok 2 later # TODO\nok 3 - fine\nnot ok 4 divides # time=3ms", NULL,
          "[\"adds\",\"divides\"]");
    check("✖ adds (1.52ms)\n✖ failing tests:\n✖ 3 problems (3 errors, 0 warnings)", NULL,
          "[\"adds\"]");
    check("(fail) math > adds [0.20ms]", NULL, "[\"adds\"]");
}

static void c_and_ruby(void **state)
{
    (void)state;
    check(
        "1/3 Test #1: parse ......***Failed    0.01 sec\n2/3 Test #2: off ...***Skipped 0.00 sec\n"
        "The following tests FAILED:\n\t  1 - parse (Failed)\n\t  3 - load (Timeout)\n",
        NULL, "[\"parse\",\"load\"]");
    check(
        "[  FAILED  ] Math.Adds (0 ms)\n[  FAILED  ] 1 test, listed below:\n"
        "[  FAILED  ] Math.Adds\n[  FAILED  ] tests: 1 test(s), listed below:\n[  FAILED  ] parses",
        "[ FAILED ] Math.Adds", "[\"Math.Adds\",\"parses\"]");
    check("rspec ./spec/a_spec.rb:4 # Math adds \"two\"", NULL, "[\"Math adds \\\"two\\\"\"]");
}

static void results_are_bounded_and_valid(void **state)
{
    (void)state;
    struct buf output = BUF_INIT, signature = BUF_INIT, tests = BUF_INIT;
    for (int i = 0; i < 50; i++)
        buf_printf(&output, "--- FAIL: Test%02d\n", i);
    buf_add(&output, "error: \xFF\0", 9);
    for (int i = 0; i < 5000; i++)
        buf_add_cstr(&output, "é");
    buf_add_cstr(&signature, "kept");
    derive_failure(buf_str(&output), &signature, &tests);
    assert_true(str_starts(buf_str(&signature), "kepterror: "));
    assert_in_range(signature.len - 4, DERIVE_SIGNATURE_MAX - 1, DERIVE_SIGNATURE_MAX);
    assert_int_equal(text_clean_length(buf_str(&signature)), signature.len);
    assert_true(str_ends(buf_str(&tests), ",\"Test19\"]"));
    buf_release(&output);
    buf_release(&signature);
    buf_release(&tests);
}

/* With no byte to spare, so that the sanitizer sees a read past the end. */
static void output_may_be_cut_anywhere(void **state)
{
    (void)state;
    struct str output = STR("\033[31m\033]8;;a\a--- FAIL: A (1m2.5s)\n✖ a [1 ms]\n1 failing\n1) :\n"
                            "a.go:1:2: b 0x12345678 2026-01-02\nFAIL [ 1s] (1) a\nnot ok 1 -\n");
    for (size_t start = 0; start < output.len; start++) {
        for (size_t len = 1; start + len <= output.len && len < 48; len++) {
            char *piece = memcpy(xmalloc(len), output.ptr + start, len);
            struct buf signature = BUF_INIT, tests = BUF_INIT;
            derive_failure((struct str){piece, len}, &signature, &tests);
            assert_int_equal(text_clean_length(buf_str(&signature)), signature.len);
            buf_release(&signature);
            buf_release(&tests);
            free(piece);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(error_lines),
        cmocka_unit_test(success_and_source_code_say_nothing),
        cmocka_unit_test(the_cause_beats_what_surrounds_it),
        cmocka_unit_test(a_repeated_failure_has_one_signature),
        cmocka_unit_test(go_and_cargo),
        cmocka_unit_test(python),
        cmocka_unit_test(javascript),
        cmocka_unit_test(c_and_ruby),
        cmocka_unit_test(results_are_bounded_and_valid),
        cmocka_unit_test(output_may_be_cut_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
