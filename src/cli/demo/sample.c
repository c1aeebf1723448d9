#include "sample.h"

const struct sample_project sample_projects[SAMPLE_PROJECTS] = {
    {
        .name = "storefront",
        .subjects = {"checkout", "cart", "coupon", "search", "wishlist", "shipping"},
        .files = {"src/{}/total.ts", "src/{}/total.test.ts", "src/lib/money.ts", "src/lib/api.ts"},
        .code_hunk = " export function {#}(lines: Line[]): Cents {\n"
                     "-  return lines.reduce((sum, line) => sum + line.price, 0);\n"
                     "+  const {#}s = lines.map((line) => line.price * line.quantity);\n"
                     "+  return roundHalfEven(sum({#}s));\n"
                     " }\n",
        .test_hunk = "+it(\"counts each line's quantity in {#}\", () => {\n"
                     "+  expect({#}([{ price: 250, quantity: 3 }])).toBe(750);\n"
                     "+});\n",
        .test = "npm test -- {}",
        .test_passes = "PASS src/{}/total.test.ts\nTests: 14 passed, 14 total",
        .test_fails = "FAIL src/{}/total.test.ts\nAssertionError: expected 250 to be 750\n"
                      "    at src/{}/total.ts:18:10\nTests: 1 failed, 13 passed, 14 total",
        .lint = "npm run lint",
        .deploy = "npm run db:migrate -- --env staging",
    },
    {
        .name = "billing-api",
        .subjects = {"invoice", "refund", "tax", "webhook", "payout", "subscription"},
        .files = {"billing/{}.py", "tests/test_{}.py", "billing/models.py", "billing/settings.py"},
        .code_hunk = " def settle_{_}(session, key):\n"
                     "-    return session.get({^}, key).settle()\n"
                     "+    {_} = session.get({^}, key, with_for_update=True)\n"
                     "+    if {_}.settled_at is None:\n"
                     "+        {_}.settle()\n"
                     "+    return {_}\n",
        .test_hunk = "+def test_{_}_settles_once(session):\n"
                     "+    first = settle_{_}(session, KEY)\n"
                     "+    assert settle_{_}(session, KEY).settled_at == first.settled_at\n",
        .test = "pytest tests/test_{}.py -q",
        .test_passes = "22 passed in 3.41s",
        .test_fails = "E   TimeoutError: the {} row is still locked\n"
                      "FAILED tests/test_{}.py::test_{}_settles_once\n1 failed, 21 passed in 8.02s",
        .lint = "ruff check billing",
        .deploy = "alembic upgrade head",
    },
    {
        .name = "edge-proxy",
        .subjects = {"router", "cache", "limiter", "upstream", "session", "tracing"},
        .files = {"internal/{}/{}.go", "internal/{}/{}_test.go", "cmd/proxy/main.go",
                  "internal/config/config.go"},
        .code_hunk = " func (s *{#}) Close() error {\n"
                     "-\tclose(s.done)\n"
                     "+\ts.once.Do(func() { close(s.{#}Done) })\n"
                     "+\ts.{#}Workers.Wait()\n"
                     " \treturn nil\n"
                     " }\n",
        .test_hunk = "+func TestCloseTwice_{#}(t *testing.T) {\n"
                     "+\t{#} := New{^}()\n"
                     "+\t{#}.Close()\n"
                     "+\t{#}.Close()\n"
                     "+}\n",
        .test = "go test ./internal/{}/...",
        .test_passes = "ok  \tedge-proxy/internal/{}\t0.412s",
        .test_fails = "--- FAIL: TestCloseTwice (0.00s)\npanic: close of closed channel\n"
                      "\tinternal/{}/{}.go:41\nFAIL\tedge-proxy/internal/{}\t0.018s",
        .lint = "go vet ./...",
        .deploy = "kubectl rollout restart deploy/edge-proxy",
    },
    {
        .name = "sync-engine",
        .subjects = {"journal", "merge", "snapshot", "index", "upload", "retry"},
        .files = {"src/{}.rs", "tests/{}.rs", "src/lib.rs", "src/error.rs"},
        .code_hunk = " pub fn open_{_}(path: &Path) -> Result<{^}> {\n"
                     "-    {^}::parse(&fs::read(path).unwrap())\n"
                     "+    let {_} = fs::read(path).map_err(Error::Io)?;\n"
                     "+    {^}::parse(&{_})\n"
                     " }\n",
        .test_hunk = "+#[test]\n"
                     "+fn missing_{_}_is_an_error() {\n"
                     "+    assert!({}::open_{_}(Path::new(\"absent\")).is_err());\n"
                     "+}\n",
        .test = "cargo test {}",
        .test_passes = "test result: ok. 31 passed; 0 failed",
        .test_fails = "error[E0308]: mismatched types\n  --> src/{}.rs:27:5\n"
                      "error: could not compile `sync-engine`",
        .lint = "cargo clippy",
        .deploy = "cargo publish --dry-run",
    },
};

const struct sample_task sample_tasks[SAMPLE_TASKS] = {
    {"Fix the failing {} test",
     "fix/{}-test",
     {{"The {} test has been red since this morning. Find the cause and fix it; it should pass "
       "without changing what it asserts.",
       "fsrrefep", "The test passes again. The fault was in the code, and the test is unchanged."},
      {"Add a case for it, so that it cannot come back.", "rtplg",
       "Added one case. It fails on the old code and passes on the new."}}},
    {"Add validation to the {} flow",
     "feature/{}-validation",
     {{"Add input validation to the {} flow. Bad input should give a clear error instead of a "
       "crash. Keep the public functions as they are.",
       "dsrrretfeplg",
       "## What changed\n\n- Input is checked **before** anything is written\n"
       "- Each error names the field at fault\n- One new test covers it"},
      {"Looks good. Check the edge cases too.", "rrtfep", "Empty and repeated input both pass."}}},
    {"Refactor the {} module",
     "refactor/{}",
     {{"Refactor `{f}`: split {#}() at line 120, and remove its duplicated branches. It should "
       "return the same results, and must not hide this error:\n\n```\nError: {} not found\n```",
       "srrrpeeeplg", "The module is now three short functions, and the same tests pass."}}},
    {"Why is {} slow in production?",
     "main",
     {{"Explain why {} got slow after the last release. The log is in `logs/production.log`.",
       "bsrbrdr",
       "Each request repeats one lookup.\n\n| Step | Before | Now |\n|---|---|---|\n"
       "| Lookup | 4 ms | 310 ms |\n| Write | 9 ms | 9 ms |"},
      {"Fix it, then.", "retfeppg", "The lookup now runs once for each batch."}}},
    {"Review the {} changes",
     "feature/{}",
     {{"Review the {} changes on this branch for races and missing error handling.", "grrsrp",
       "Two findings:\n\n1. A second call repeats the work.\n2. One error is dropped."}}},
    {"Write tests for {}",
     "test/{}",
     {{"Write tests for `{f}` that cover the error paths. {#}() should give an "
       "error for empty input instead of a crash. Follow the style of the existing ones.",
       "srrtptfetpl", "Three new tests. One found a real fault, which is fixed."}}},
    {"Clean up {} errors",
     "main",
     {{"{} is broken, fix it", "ssrrsrfefefep", "It works now."},
      {"still wrong", "rrfep", "I had missed a second caller."}}},
    {"Document how {} works",
     "docs/{}",
     {{"Update the comments in the {} code to say what it does today.", "srreg",
       "The comments now match the code."}}},
};

const struct sample_task sample_waiting = {
    "Move {} totals to whole cents",
    "feature/{}-cents",
    {{"Store {} totals in whole cents, and migrate the staging database.", "dsrrretfeplw|g",
      "Totals are whole cents, and staging is migrated."}},
};

const struct sample_task sample_stuck = {
    "Make {} settlement idempotent",
    "fix/{}-twice",
    {{"A {} can be settled twice when a request is retried. Make it idempotent.", "bsrbretfefeff",
      "The test still times out."},
     {"Keep going until it passes.", "rf|rrefsrfrrefrrfsrrfrrefrrfsrrfrep", "It passes now."}},
};

const struct sample_task sample_refused = {
    "Upgrade the {} dependencies",
    "chore/{}-upgrade",
    {{"Upgrade what the {} code depends on, and fix what breaks.", "srrepx|ep", "All upgraded."}},
};

const struct sample_task sample_busy = {
    "Shut the {} down cleanly",
    "fix/{}-shutdown",
    {{"The {} panics on shutdown. Make it stop cleanly, and add a test.",
      "srrtfsrr|eprrsrelprrtpsrreplrrg", "It now waits for its workers, and can be closed twice."}},
};
