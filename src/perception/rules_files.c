/* Files that someone else changed after the session last saw them. One that the session then edits
 * is a finding of its own; the others are listed together. Reading a file again ends either. */
#include "rules.h"

#include "tma1/perception/quote.h"

#define VIEW_WINDOW MINUTES(60)
#define OUTSIDE_WINDOW MINUTES(30)
#define LIVE_PEER MINUTES(30)
#define EDITED_FILES_MAX 5
#define FILES_NAMED 3

/* The files of one rule that have been dealt with. */
struct survey {
    const struct scene *scene;
    struct findings *findings;
    struct map met;
    size_t edited;
    struct finding list; /* of those that were not edited since */
    size_t listed;
};

static bool is_first_meeting(struct survey *survey, struct known_file *file)
{
    return !map_put(&survey->met, file->path, file);
}

/* Completes the finding but for its words. Returns whether it is to be added. */
static bool admit_edited(struct survey *survey, const struct known_file *file,
                         struct finding *finding)
{
    if (survey->edited++ >= EDITED_FILES_MAX)
        return false;
    finding->severity = SEVERITY_HIGH;
    finding->files[finding->file_count++] = file->path;
    finding->subject = hash_bytes(file->path);
    finding->since = file_seen_at(file) + 1;
    finding->precedes_edit = true;
    return findings_admit(survey->findings, survey->scene, finding);
}

static void add_to_list(struct survey *survey, const struct known_file *file, moment changed_at)
{
    const struct scene *scene = survey->scene;
    struct finding *list = &survey->list;
    if (scene->omits_told_files && changed_at <= scene->set->told.rule_at[list->rule])
        return;
    if (survey->listed++ < FINDING_FILES_MAX)
        list->files[list->file_count++] = file->path;
    list->subject ^= hash_bytes(file->path);
    list->since = later_of(list->since, changed_at);
}

static void finish(struct survey *survey, const char *by_whom)
{
    struct arena *arena = &survey->findings->arena;
    struct finding *list = &survey->list;
    map_release(&survey->met, NULL);
    list->severity = SEVERITY_MEDIUM;
    list->lists_untold = true;
    if (survey->listed == 0 || !findings_admit(survey->findings, survey->scene, list))
        return;
    const char *count = phrase_count(arena, (int64_t)survey->listed, "file");
    const char *names = quote_paths(arena, list->files, survey->listed, FILES_NAMED);
    list->evidence =
        arena_printf(arena, "%s that this session had seen changed %s: %s.", count, by_whom, names);
    list->suggestion = arena_printf(
        arena, "%s that you had seen changed %s: %s. Read %s again before you rely on %s.", count,
        by_whom, names, survey->listed == 1 ? "it" : "them", survey->listed == 1 ? "it" : "them");
    findings_add(survey->findings, survey->scene, list);
}

static void note_outside_change(struct survey *survey, const struct change_seen *change)
{
    const struct scene *scene = survey->scene;
    struct known_file *file = map_get(&scene->set->files, change->path);
    moment changed_at = MOMENT_OF(change->time_ms);
    moment seen_at = file ? file_seen_at(file) : 0;
    /* A write and a whole read after it do not fit into one millisecond; the reverse does. */
    if (seen_at == 0 || change->time_ms < MS_OF(seen_at))
        return;
    bool is_edited = file->attempt_at >= changed_at && seen_at >= scene->now - VIEW_WINDOW;
    if ((!is_edited && changed_at < scene->now - OUTSIDE_WINDOW) || !is_first_meeting(survey, file))
        return;
    if (!is_edited) {
        add_to_list(survey, file, changed_at);
        return;
    }
    struct finding finding = {.rule = RULE_STALE_FILE, .news_at = file->attempt_at};
    if (!admit_edited(survey, file, &finding))
        return;
    struct arena *arena = &survey->findings->arena;
    const char *path = quote_path(arena, file->path);
    const char *time = phrase_time(arena, change->time_ms);
    finding.evidence = arena_printf(arena,
                                    "%s changed outside the session at %s, after it was read at "
                                    "%s and before it was edited.",
                                    path, time, phrase_time(arena, MS_OF(seen_at)));
    finding.suggestion = arena_printf(arena,
                                      "%s changed on disk at %s, after you last read it. Read it "
                                      "again before editing it, and keep that change.",
                                      path, time);
    findings_add(survey->findings, scene, &finding);
}

void find_stale_files(const struct scene *scene, struct findings *findings)
{
    struct survey survey = {scene, findings, .list.rule = RULE_OUTSIDE_CHANGE};
    for (size_t i = 0; scene->project && i < scene->project->change_count; i++) {
        const struct change_seen *change = &scene->project->changes[i];
        if (change->type == CHANGE_FILE_ADDED || change->type == CHANGE_FILE_MODIFIED)
            note_outside_change(&survey, change);
    }
    finish(&survey, "outside the session");
}

static void note_peer_file(struct survey *survey, const struct working_set *peer,
                           const struct known_file *theirs)
{
    const struct scene *scene = survey->scene;
    struct known_file *file = map_get(&scene->set->files, theirs->path);
    if (!file || file_seen_at(file) < scene->now - VIEW_WINDOW)
        return;
    moment seen_at = file_seen_at(file);
    bool is_shared = file->attempt_at >= scene->now - VIEW_WINDOW;
    if (!is_shared && scene->is_mid_turn)
        return;
    /* Where both write the file, an edit that has only begun is a conflict already. */
    moment changed_at = is_shared && file->edit_at ? later_of(theirs->attempt_at, theirs->edit_at)
                                                   : theirs->edit_at;
    if (changed_at <= seen_at || !is_first_meeting(survey, file))
        return;
    if (!is_shared) {
        add_to_list(survey, file,
                    theirs->first_edit_at > seen_at ? theirs->first_edit_at : changed_at);
        return;
    }
    struct finding finding = {.rule = RULE_PEER_CONFLICT,
                              .news_at = later_of(changed_at, file->attempt_at),
                              .is_urgent = true};
    if (!admit_edited(survey, file, &finding))
        return;
    struct arena *arena = &survey->findings->arena;
    struct str what =
        arena_printf(arena, "Another live session (%s %s) edited %s at %s",
                     quote_name(arena, peer->agent_source), quote_id(arena, peer->id),
                     quote_path(arena, file->path), phrase_time(arena, MS_OF(changed_at)));
    finding.evidence =
        arena_printf(arena, "%s, after this one last read it. Both are editing it.", what.ptr);
    finding.suggestion = arena_printf(arena,
                                      "%s, after you last read it. Read it again before editing "
                                      "it, and keep both sets of changes.",
                                      what.ptr);
    findings_add(survey->findings, scene, &finding);
}

/* In mid-turn no list is said, so only the files that both have edited count. */
static bool is_complete(const struct survey *survey)
{
    return survey->scene->is_mid_turn && survey->edited >= EDITED_FILES_MAX;
}

static void survey_peer(struct survey *survey, const struct working_set *peer)
{
    const struct scene *scene = survey->scene;
    moment since = scene->now - VIEW_WINDOW;
    for (size_t i = 0; scene->edit && i < scene->edit->file_count; i++) {
        const struct known_file *file = map_get(&peer->files, scene->edit->files[i]->path);
        if (file && file->attempt_at >= since)
            note_peer_file(survey, peer, file);
    }
    const struct known_file *file = scene->edit ? NULL : peer->newest_file;
    for (size_t seen = 0; file && seen < RECENT_FILES_MAX && !is_complete(survey);
         file = file->older, seen++) {
        if (file->attempt_at >= since)
            note_peer_file(survey, peer, file);
    }
}

/* False for sessions in different trees, which spares a look at each of their files. */
static bool may_share_files(const struct working_set *one, const struct working_set *other)
{
    struct str a = one->path_prefix, b = other->path_prefix;
    return str_equal(str_head(a, b.len), str_head(b, a.len));
}

void find_peer_edits(const struct scene *scene, struct findings *findings)
{
    struct survey survey = {scene, findings, .list.rule = RULE_PEER_CONFLICT};
    for (size_t i = 0; i < scene->roster->count; i++) {
        const struct working_set *peer = scene->roster->sets[i];
        if (peer != scene->set && peer->state != SESSION_ENDED &&
            peer->last_at >= scene->now - LIVE_PEER && may_share_files(peer, scene->set))
            survey_peer(&survey, peer);
    }
    finish(&survey, "in another live session");
}
