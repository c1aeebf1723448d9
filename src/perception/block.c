#include "block.h"

#include "sections.h"
#include "tma1/perception/quote.h"

#include "tma1/base/fs.h"

#define BASELINE_LIFE MINUTES(60)

static int64_t digest_of(const struct str parts[], size_t count, int64_t number)
{
    struct hash hash = {0};
    for (size_t i = 0; i < count; i++)
        hash_add(&hash, parts[i]);
    hash_add_int(&hash, number);
    return (int64_t)hash.low;
}

/* Returns whether it moved. */
static bool move_digest(int64_t *digest, int64_t now)
{
    bool has_moved = *digest != now;
    *digest = now;
    return has_moved;
}

static void add_project(struct lines *lines, const struct project_index *index,
                        struct baseline *baseline)
{
    const struct str parts[] = {index->language, index->build_system, index->test_framework,
                                index->key_files};
    if (index->indexed_ms != 0 &&
        move_digest(&baseline->project, digest_of(parts, COUNT_OF(parts), 0)))
        section_project(lines, index);
}

static bool is_verified(const struct working_set *set, const struct known_file *file)
{
    const struct runs *runs = &set->runs;
    const struct run *last = runs->count > 0 ? runs->items[runs->count - 1] : NULL;
    return last && last->result == CHECK_PASSED && last->at > file->attempt_at;
}

/* Counters never bring it back, and neither does a new focus whose work is done. */
static void add_session(struct lines *lines, const struct block *block, struct baseline *baseline,
                        bool is_full)
{
    const struct working_set *set = block->described;
    if (!set)
        return;
    struct summary summary = summary_of(set);
    bool is_own = set == block->scene->set;
    bool has_moved = is_own && summary.focus &&
                     move_digest(&baseline->focus, digest_of(&summary.focus->path, 1, 0));
    if (is_full || (has_moved && !is_verified(set, summary.focus)))
        section_session(lines, set, &summary, is_own);
}

static void add_build(struct lines *lines, const struct scene *scene, struct baseline *baseline,
                      bool is_full)
{
    const struct build_status *build = &scene->project->build;
    bool has_passed = !build->is_running && !build->has_failed;
    const struct str parts[] = {build->tag, has_passed ? STR_EMPTY : build->last_error};
    int64_t state = 4 * build->exit_code.value + (build->is_running ? 2 : build->has_failed);
    /* An error that merely grows old is no change. */
    bool is_news = baseline->build == 0 || build->last_event_ms >= MS_OF(baseline->at);
    if (build->last_event_ms == 0 || !is_news ||
        !move_digest(&baseline->build, digest_of(parts, COUNT_OF(parts), state)))
        return;
    /* An agent has seen its own pass; that is said only to take back a failure. */
    bool knows =
        has_passed && str_equal(build->session_id, scene->set->id) && !baseline->build_had_failed;
    if (is_full || !knows)
        section_build(lines, build);
    baseline->build_had_failed = !has_passed;
}

static void add_external(struct lines *lines, const struct project_view *project,
                         struct baseline *baseline)
{
    int64_t newest_ms =
        project->change_count > 0 ? project->changes[project->change_count - 1].time_ms : 0;
    if (newest_ms <= baseline->change_ms)
        return;
    section_external(lines, project);
    baseline->change_ms = newest_ms;
}

static void add_findings(struct lines *lines, const struct block *block)
{
    if (block->finding_count > 0)
        lines_add(lines, "anomalies:");
    for (size_t i = 0; i < block->finding_count && i < BLOCK_FINDINGS_MAX; i++) {
        buf_add_cstr(&lines->text, "  - ");
        finding_add_line(&lines->text, block->findings[i]);
        buf_add_char(&lines->text, '\n');
    }
    if (block->finding_count > BLOCK_FINDINGS_MAX)
        lines_add(lines, "  ... +%zu more", block->finding_count - BLOCK_FINDINGS_MAX);
}

static const char *project_name(struct arena *arena, const struct scene *scene)
{
    return quote_name(arena,
                      scene->project ? scene->project->name : path_base(buf_str(&scene->set->cwd)));
}

void block_add(struct buf *out, const struct block *block, struct baseline *baseline)
{
    const struct scene *scene = block->scene;
    const struct project_view *project = scene->project;
    struct lines lines = {.now_ms = MS_OF(scene->now)};
    bool is_full = baseline->at < scene->now - BASELINE_LIFE;
    if (is_full)
        *baseline = (struct baseline){0};
    if (project)
        add_project(&lines, &project->index, baseline);
    add_session(&lines, block, baseline, is_full);
    if (project) {
        add_build(&lines, scene, baseline, is_full);
        add_external(&lines, project, baseline);
    }
    add_findings(&lines, block);
    baseline->at = scene->now;
    if (lines.text.len > 0)
        buf_printf(out, CONTEXT_OPEN "\nproject: %s\n%s" CONTEXT_CLOSE,
                   project_name(&lines.arena, scene), lines.text.data);
    buf_release(&lines.text);
    arena_release(&lines.arena);
}

/* Moves the lines so far under a heading. */
static void add_under(struct buf *out, const char *heading, struct lines *lines)
{
    if (lines->text.len > 0)
        buf_printf(out, "\n## %s\n\n%s", heading, lines->text.data);
    buf_clear(&lines->text);
}

void block_add_markdown(struct buf *out, const struct scene *scene, const struct findings *findings)
{
    struct lines lines = {.now_ms = MS_OF(scene->now), .is_roomy = true};
    char now[CLOCK_TEXT_SIZE];
    clock_format(lines.now_ms, now);
    buf_printf(out, "# tma1 context\n\nUpdated: %s\n\nProject: %s\n", now,
               project_name(&lines.arena, scene));
    section_external(&lines, scene->project);
    add_under(out, "External changes", &lines);
    section_build(&lines, &scene->project->build);
    add_under(out, "Build", &lines);
    section_project(&lines, &scene->project->index);
    add_under(out, "Project", &lines);
    for (const struct finding *finding = findings->items;
         finding < findings->items + findings->count; finding++) {
        if (scene->config->rule_modes[finding->rule] != RULE_INJECT)
            continue;
        buf_add_cstr(&lines.text, "- ");
        finding_add_line(&lines.text, finding);
        buf_printf(&lines.text, "\n  - evidence: %.*s\n", STR_ARG(finding->evidence));
    }
    add_under(out, "Anomalies", &lines);
    struct summary summary = summary_of(scene->set);
    section_session(&lines, scene->set, &summary, true);
    add_under(out, "Session", &lines);
    buf_release(&lines.text);
    arena_release(&lines.arena);
}
