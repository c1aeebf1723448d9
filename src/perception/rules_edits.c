/* What the checks say of the session's own edits. */
#include "rules.h"

#include "tma1/perception/quote.h"

#include "tma1/base/fs.h"

#define EDIT_WINDOW MINUTES(30)
#define NEAR_EDIT MINUTES(10)
#define BLOCKING_FAILURES 3
#define FAILURES_COUNTED 5
#define BROKEN_FILES_MAX 5
#define UNVERIFIED_WINDOW MINUTES(6 * 60)
#define FILES_NAMED 3

/* False for documents, data and settings. */
static bool is_source_file(struct str path)
{
    static const char *const endings[] = {".md",    ".mdx", ".rst",     ".adoc", ".txt", ".json",
                                          ".jsonl", ".yml", ".yaml",    ".toml", ".csv", ".svg",
                                          ".lock",  ".log", ".example", NULL};
    static const char *const openings[] = {".", "LICENSE", "README", "NOTICE", "CODEOWNERS", NULL};
    return !str_ends_any(path, endings) && !str_starts_any(path_base(path), openings);
}

static bool is_tail_of(struct str named, struct str path)
{
    if (named.len >= path.len)
        return str_equal(named, path);
    size_t start = path.len - named.len;
    return path.ptr[start - 1] == '/' && str_equal(str_skip(path, start), named);
}

/* Where the run's errors name the file, or NULL. */
static const struct error_place *place_of(const struct run *run, const struct known_file *file)
{
    for (size_t i = 0; i < run->place_count; i++) {
        if (run->places[i].base_hash == file->base_hash &&
            is_tail_of(run->places[i].path, file->path))
            return &run->places[i];
    }
    return NULL;
}

static bool find_broken_file(const struct scene *scene, struct findings *findings,
                             const struct known_file *file)
{
    const struct runs *runs = &scene->set->runs;
    moment since = 0;
    int64_t failures = 0;
    size_t latest = 0;
    struct str line = STR_EMPTY;
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];
        const struct error_place *place = run_still_fails(run) ? place_of(run, file) : NULL;
        if (!place || run->at <= file->first_edit_at)
            continue;
        if (since == 0)
            since = run->at;
        if (run->at < file->edit_at - NEAR_EDIT || run->at > file->edit_at + NEAR_EDIT)
            continue;
        failures += failures < FAILURES_COUNTED;
        latest = i;
        line = place->line;
    }
    /* A later run that does not name the file shows that it was mended. */
    if (failures == 0 || !runs_is_latest(runs, latest) || !is_source_file(file->path))
        return false;

    struct arena *arena = &findings->arena;
    const struct run *run = runs->items[latest];
    struct finding finding = {
        .rule = RULE_BUILD_BROKEN,
        .severity = failures >= BLOCKING_FAILURES ? SEVERITY_HIGH : SEVERITY_MEDIUM,
        .channel = failures >= BLOCKING_FAILURES ? CHANNEL_STOP : CHANNEL_PROMPT,
        .files = {file->path},
        .file_count = 1,
        .subject = hash_bytes(file->path),
        .since = since,
        .news_at = run->at,
        .is_ordinary = true,
    };
    if (!findings_admit(findings, scene, &finding))
        return true;
    const char *path = quote_path(arena, file->path);
    finding.evidence =
        arena_printf(arena, "After %s of %s, %s of %s named it, and none has passed since.",
                     phrase_count(arena, file->edits, "edit"), path,
                     phrase_count(arena, failures, "failure"), quote_text(arena, run->check.text));
    finding.suggestion =
        arena_printf(arena, "%s Read it again%s%.*s, then run the command again.",
                     finding.evidence.ptr, line.len > 0 ? " around line " : "", STR_ARG(line));
    findings_add(findings, scene, &finding);
    return true;
}

static bool has_placed_failure(const struct runs *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        if (run_still_fails(runs->items[i]) && runs->items[i]->place_count > 0)
            return true;
    }
    return false;
}

void find_broken_builds(const struct scene *scene, struct findings *findings)
{
    if (!has_placed_failure(&scene->set->runs))
        return;
    const struct known_file *file = scene->set->newest_file;
    for (size_t seen = 0, found = 0; file && seen < RECENT_FILES_MAX && found < BROKEN_FILES_MAX;
         file = file->older, seen++) {
        if (file->edit_at >= scene->now - EDIT_WINDOW)
            found += find_broken_file(scene, findings, file);
    }
}

/* When a check of the session, or `tma1 build` in its project, last passed; or 0. */
static moment last_pass_at(const struct scene *scene)
{
    const struct runs *runs = &scene->set->runs;
    moment at = 0;
    for (size_t i = 0; i < runs->count; i++) {
        if (runs->items[i]->result == CHECK_PASSED)
            at = runs->items[i]->at;
    }
    const struct build_status *build = scene->project ? &scene->project->build : NULL;
    if (build && !build->is_running && !build->has_failed)
        at = later_of(at, MOMENT_OF(build->last_event_ms));
    return at;
}

void find_unverified_edits(const struct scene *scene, struct findings *findings)
{
    const struct working_set *set = scene->set;
    struct str tree = scene->project ? scene->project->tree : buf_str(&set->cwd);
    struct finding finding = {
        .rule = RULE_UNVERIFIED_EDITS, .since = last_pass_at(scene), .is_ordinary = true};
    moment after = later_of(finding.since, scene->now - UNVERIFIED_WINDOW);
    size_t count = 0;
    moment last_edit_at = 0;
    const struct known_file *file = finding.since ? set->newest_file : NULL;
    for (size_t seen = 0; file && seen < RECENT_FILES_MAX; file = file->older, seen++) {
        if (file->edit_at <= after || !path_within(file->path, tree) || !is_source_file(file->path))
            continue;
        last_edit_at = later_of(last_edit_at, file->edit_at);
        if (count++ < FINDING_FILES_MAX)
            finding.files[finding.file_count++] = file->path;
    }
    /* An agent that the user cut short has not called anything done. */
    if (count == 0 || set->told.interrupted_at >= last_edit_at ||
        !findings_admit(findings, scene, &finding))
        return;
    struct arena *arena = &findings->arena;
    finding.evidence =
        arena_printf(arena, "%s changed after the last passing build or test, at %s: %s.",
                     phrase_count(arena, (int64_t)count, "source file"),
                     phrase_time(arena, MS_OF(finding.since)),
                     quote_paths(arena, finding.files, count, FILES_NAMED));
    finding.suggestion =
        arena_printf(arena, "%s Build or test before you call it done.", finding.evidence.ptr);
    findings_add(findings, scene, &finding);
}
