#include "tma1/sensors/project_json.h"

#include "tma1/base/clock.h"

#define FILE_CHANGES_LISTED 20
#define GIT_CHANGES_LISTED 10

static void write_known(struct writer *out, const char *name, struct maybe number)
{
    if (number.known)
        write_int(out, name, number.value);
}

static void write_build_members(struct writer *out, const struct build_status *build)
{
    write_text_if_any(out, "tag", build->tag);
    write_text_if_any(out, "command", build->command);
    write_time(out, "last_event_at", build->last_event_ms);
    write_known(out, "last_exit_code", build->exit_code);
    write_known(out, "last_duration_ms", build->duration_ms);
    write_int(out, "errors_in_last_30min", build->recent_errors);
    write_text_if_any(out, "last_error_message", build->last_error);
    if (build->last_error_ms > 0)
        write_time(out, "last_error_at", build->last_error_ms);
    else
        write_null(out, "last_error_at");
    /* Where the exit code would mislead, or there is none to go by. */
    if (!build->is_running && build->has_failed && build->exit_code.value == 0)
        write_bool(out, "failed", true);
}

void project_write_build(struct writer *out, const char *name, const struct project_view *view,
                         int64_t now_ms)
{
    write_open(out, name, '{');
    write_text(out, "project", view->name);
    if (view->build.last_event_ms > 0 && now_ms - view->build.last_event_ms <= MS_PER_DAY)
        write_build_members(out, &view->build);
    else
        write_text(out, "note", STR("no build or test was seen in the last 24 hours"));
    write_close(out, '}');
}

static bool is_of_git(const struct change_seen *change)
{
    return change->type == CHANGE_GIT_COMMIT || change->type == CHANGE_GIT_BRANCH_SWITCH;
}

static void write_change(struct writer *out, const struct change_seen *change)
{
    write_open(out, NULL, '{');
    write_time(out, "ts", change->time_ms);
    write_text(out, "change_type", str_of(change_type_names[change->type]));
    if (is_of_git(change)) {
        write_text(out, "git_sha", change->git_sha);
        write_text_if_any(out, "git_message", change->git_message);
    } else {
        write_text(out, "file_path", change->path);
        write_text(out, "attribution", STR("unknown"));
    }
    write_close(out, '}');
}

/* Lists the newest changes of files, or of git, from `first` on. Returns how many there are. */
static int64_t write_change_list(struct writer *out, const struct project_view *view, size_t first,
                                 bool of_git)
{
    int64_t count = 0;
    for (size_t i = view->change_count; i-- > first;) {
        if (is_of_git(&view->changes[i]) != of_git)
            continue;
        if (count == 0)
            write_open(out, of_git ? "git_changes" : "external_changes", '[');
        if (++count <= (of_git ? GIT_CHANGES_LISTED : FILE_CHANGES_LISTED))
            write_change(out, &view->changes[i]);
    }
    if (count > 0)
        write_close(out, ']');
    return count;
}

void project_write_changes_since(struct writer *out, const char *name,
                                 const struct project_view *view, int64_t minutes,
                                 struct str partial_error, int64_t now_ms)
{
    int64_t since_ms = now_ms - minutes * MS_PER_MINUTE;
    size_t first = view->change_count;
    while (first > 0 && view->changes[first - 1].time_ms >= since_ms)
        first--;
    write_open(out, name, '{');
    write_text(out, "project", view->name);
    if (first == view->change_count && partial_error.len == 0) {
        write_int(out, "since_min", minutes);
        write_text(out, "note",
                   view->is_project ? STR("no outside change was seen in that time")
                                    : STR("this folder is in no project, so it is not watched"));
    } else {
        write_time(out, "since", since_ms);
        int64_t of_files = write_change_list(out, view, first, false);
        int64_t of_git = write_change_list(out, view, first, true);
        write_int(out, "external_count", of_files);
        write_int(out, "git_count", of_git);
        write_text_if_any(out, "partial_error", partial_error);
    }
    write_close(out, '}');
}

void project_write_changes(struct writer *out, const char *name, const struct project_view *view,
                           int64_t now_ms)
{
    project_write_changes_since(out, name, view, CHANGES_DEFAULT_MINUTES, STR_EMPTY, now_ms);
}

static void write_list_if_any(struct writer *out, const char *name, struct str json)
{
    struct span list, element;
    if (span_parse(json, &list, NULL) < 0)
        return;
    struct span_cursor at = span_elements(list);
    if (span_next_element(&at, &element))
        write_span(out, name, list);
}

void project_write_state(struct writer *out, const char *name, const struct project_view *view,
                         int64_t now_ms)
{
    (void)now_ms;
    const struct project_index *index = &view->index;
    write_open(out, name, '{');
    write_text(out, "project", view->name);
    if (index->indexed_ms == 0) {
        write_text(out, "note",
                   view->is_project ? STR("this project has not been indexed yet")
                                    : STR("this folder is in no project, so it is not indexed"));
    } else {
        write_text(out, "root", view->tree);
        write_time(out, "indexed_at", index->indexed_ms);
        write_text_if_any(out, "language", index->language);
        write_list_if_any(out, "frameworks", index->frameworks);
        write_text_if_any(out, "build_system", index->build_system);
        write_text_if_any(out, "test_framework", index->test_framework);
        write_list_if_any(out, "key_files", index->key_files);
        write_list_if_any(out, "top_level_dirs", index->top_level_dirs);
    }
    write_close(out, '}');
}
