/* Checks that keep failing. Most repeated failures are ordinary fixing, in which the error changes.
 * So three only make a finding that waits for the end of the turn, and the agent is interrupted
 * only when one error outlasts its attempts. */
#include "rules.h"

#include "tma1/perception/quote.h"

#define WINDOW MINUTES(30)
#define REPEATED_FAILURES 3
#define STUCK_FAILURES 5
/* An error that is back for the third time after this long, and after edits each time, is stuck
 * too. */
#define LONG_STRUGGLE MINUTES(10)
#define COMMANDS_MAX 5

/* The failures that still stand and have something in common. */
struct streak {
    int64_t count;    /* within the window */
    moment first_at;  /* within the window */
    moment since;     /* ever */
    int64_t attempts; /* of those counted, the first and each that followed an edit */
};

static bool shows(const struct run *run, const struct symptom *symptom)
{
    for (size_t i = 0; i < run->symptom_count; i++) {
        if (run->symptoms[i].hash == symptom->hash)
            return true;
    }
    return false;
}

/* The failures up to `last` that show the symptom, or without one, that ran the same command. */
static struct streak streak_of(const struct scene *scene, size_t last,
                               const struct symptom *symptom)
{
    const struct runs *runs = &scene->set->runs;
    struct streak streak = {0};
    int64_t edits = -1;
    for (size_t i = 0; i <= last; i++) {
        const struct run *run = runs->items[i];
        bool belongs =
            symptom ? shows(run, symptom) : run->check.key == runs->items[last]->check.key;
        if (!run_still_fails(run) || !belongs)
            continue;
        if (streak.since == 0)
            streak.since = run->at;
        if (run->at < scene->now - WINDOW)
            continue;
        if (streak.count++ == 0)
            streak.first_at = run->at;
        streak.attempts += run->edits_before != edits;
        edits = run->edits_before;
    }
    return streak;
}

/* The symptom of that run which has outlasted the agent's attempts, or NULL. */
static const struct symptom *lasting_symptom(const struct scene *scene, size_t index,
                                             struct streak *streak)
{
    const struct run *run = scene->set->runs.items[index];
    for (size_t i = 0; i < run->symptom_count; i++) {
        *streak = streak_of(scene, index, &run->symptoms[i]);
        bool is_long =
            streak->attempts >= REPEATED_FAILURES && run->at - streak->first_at >= LONG_STRUGGLE;
        if (streak->count >= STUCK_FAILURES || is_long)
            return &run->symptoms[i];
    }
    return NULL;
}

static void add_repeated(const struct scene *scene, struct findings *findings,
                         struct finding finding, const struct run *run, struct streak streak)
{
    if (!findings_admit(findings, scene, &finding))
        return;
    struct arena *arena = &findings->arena;
    const char *command = quote_text(arena, run->check.text);
    const char *error =
        run->error_line.len > 0
            ? arena_printf(arena, " Latest error: %s.", quote_text(arena, run->error_line)).ptr
            : "";
    long long count = streak.count;
    finding.evidence = arena_printf(arena, "%s failed %lld times since %s, in %s.%s", command,
                                    count, phrase_time(arena, MS_OF(streak.first_at)),
                                    quote_path(arena, run->check.directory), error);
    finding.suggestion =
        arena_printf(arena,
                     "%s failed %lld times and has not passed since.%s Fix the cause "
                     "before you run it again, or tell the user that it still fails.",
                     command, count, error);
    findings_add(findings, scene, &finding);
}

static void add_stuck(const struct scene *scene, struct findings *findings, struct finding finding,
                      const struct run *run, const struct symptom *symptom, struct streak streak)
{
    finding.is_urgent = true;
    finding.is_ordinary = false;
    if (run->check.kind == CHECK_TEST) {
        finding.rule = RULE_TEST_STUCK;
        finding.severity = SEVERITY_MEDIUM;
        finding.channel = CHANNEL_AFTER_TOOL;
        finding.subject = symptom->hash;
        finding.since = streak.since;
    }
    if (!findings_admit(findings, scene, &finding))
        return;
    struct arena *arena = &findings->arena;
    const char *what = arena_printf(arena, "%s %s", symptom->is_test ? "test" : "error",
                                    quote_text(arena, symptom->text))
                           .ptr;
    const char *detail =
        symptom->is_test && run->error_line.len > 0 &&
                !str_contains(run->error_line, symptom->text.ptr)
            ? arena_printf(arena, " Latest error: %s.", quote_text(arena, run->error_line)).ptr
            : "";
    finding.evidence = arena_printf(
        arena, "The %s has %s %lld times since %s, last in %s.%s", what,
        symptom->is_test ? "failed" : "come back", (long long)streak.count,
        phrase_time(arena, MS_OF(streak.first_at)), quote_text(arena, run->check.text), detail);
    const char *advice = run->check.kind == CHECK_TEST
                             ? "Question your diagnosis: examine the fixture, the mock and what "
                               "the test really receives."
                             : "Question your diagnosis, and find the cause before the next edit.";
    finding.suggestion = arena_printf(arena, "%s %s", finding.evidence.ptr, advice);
    findings_add(findings, scene, &finding);
}

static bool shows_any(const struct run *run, const struct symptom *const reported[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (reported[i] && shows(run, reported[i]))
            return true;
    }
    return false;
}

void find_repeated_failures(const struct scene *scene, struct findings *findings)
{
    const struct runs *runs = &scene->set->runs;
    const enum rule_mode *modes = scene->config->rule_modes;
    const struct symptom *reported[COMMANDS_MAX];
    size_t count = 0, examined = 0;
    for (size_t i = runs->count; i-- > 0 && count < COMMANDS_MAX;) {
        const struct run *run = runs->items[i];
        if (!run_still_fails(run) || run->at < scene->now - WINDOW || !runs_is_latest(runs, i) ||
            shows_any(run, reported, count))
            continue;
        struct streak streak = streak_of(scene, i, NULL), lasting = {0};
        const struct symptom *symptom =
            examined++ < COMMANDS_MAX ? lasting_symptom(scene, i, &lasting) : NULL;
        if (!symptom && streak.count < REPEATED_FAILURES)
            continue;
        reported[count++] = symptom;
        const struct finding finding = {
            .rule = RULE_REPEATED_FAILURE,
            .severity = SEVERITY_HIGH,
            .channel = CHANNEL_STOP,
            .subject = run->check.key,
            .since = streak.since,
            .news_at = run->at,
            .agent_id = run->agent_id,
            .is_ordinary = true,
        };
        /* The stuck test replaces the waiting finding only where it may say as much. */
        bool keeps_waiting = run->check.kind == CHECK_TEST && streak.count >= REPEATED_FAILURES &&
                             modes[RULE_TEST_STUCK] > modes[RULE_REPEATED_FAILURE];
        if (!symptom || keeps_waiting)
            add_repeated(scene, findings, finding, run, streak);
        if (symptom)
            add_stuck(scene, findings, finding, run, symptom, lasting);
    }
}
