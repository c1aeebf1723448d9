#include "sections.h"

#include "tma1/perception/quote.h"

#define EXTERNAL_MS (30 * MS_PER_MINUTE)
#define RECOVERY_MS (10 * MS_PER_SECOND)
#define EXTERNAL_FILES_MAX 8

void lines_add(struct lines *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buf_add_cstr(&lines->text, lines->is_roomy ? "- " : "");
    buf_vprintf(&lines->text, format, arguments);
    buf_add_char(&lines->text, '\n');
    va_end(arguments);
}

static void add_list(struct lines *lines, const char *label, struct str array)
{
    struct buf list = BUF_INIT;
    struct span names, name;
    (void)span_parse(array, &names, NULL);
    for (struct span_cursor at = span_elements(names); span_next_element(&at, &name);)
        buf_printf(&list, "%s%s", list.len > 0 ? ", " : "",
                   quote_name(&lines->arena, span_text(&lines->arena, name)));
    if (list.len > 0)
        lines_add(lines, "%s: %s", label, list.data);
    buf_release(&list);
}

void section_project(struct lines *lines, const struct project_index *index)
{
    const struct {
        const char *label;
        struct str value;
    } parts[] = {
        {"", index->language}, {"build=", index->build_system}, {"test=", index->test_framework}};
    struct buf stack = BUF_INIT;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].value.len > 0)
            buf_printf(&stack, "%s%s%.*s", stack.len > 0 ? " · " : "", parts[i].label,
                       STR_ARG(parts[i].value));
    }
    if (stack.len > 0)
        lines_add(lines, "stack: %s", stack.data);
    buf_release(&stack);
    if (!lines->is_roomy)
        return;
    add_list(lines, "frameworks", index->frameworks);
    add_list(lines, "key_files", index->key_files);
    add_list(lines, "top_level_dirs", index->top_level_dirs);
}

static void add_tools(struct lines *lines, const struct summary *summary)
{
    struct buf tools = BUF_INIT;
    for (size_t i = 0; i < summary->tool_count && i < (lines->is_roomy ? 10 : 6); i++)
        buf_printf(&tools, "%s%s×%lld", i > 0 ? ", " : "",
                   quote_name(&lines->arena, summary->tools[i]->name),
                   (long long)summary->tools[i]->calls);
    if (tools.len > 0)
        lines_add(lines, "tools: %s", tools.data);
    buf_release(&tools);
}

void section_session(struct lines *lines, const struct working_set *set,
                     const struct summary *summary, bool is_own)
{
    struct arena *arena = &lines->arena;
    if (set->tool_calls == 0)
        return;
    const char *id = quote_id(arena, set->id);
    if (is_own)
        lines_add(lines, "session: %s", id);
    else
        lines_add(lines, "session: %s (a previous session, not yours: %s, last active %s)", id,
                  quote_name(arena, set->agent_source),
                  phrase_age(arena, lines->now_ms - MS_OF(set->last_at)));
    if (summary->minutes > 0)
        lines_add(lines, "duration: %lld min", (long long)summary->minutes);
    lines_add(lines, "tool_calls: %lld", (long long)set->tool_calls);
    if (set->tokens.input > 0 || set->tokens.output > 0)
        lines_add(lines, "tokens: in=%lld out=%lld", (long long)set->tokens.input,
                  (long long)set->tokens.output);
    if (summary->focus)
        lines_add(lines, "current_focus: %s", quote_path(arena, summary->focus->path));
    add_tools(lines, summary);
    size_t shown = lines->is_roomy ? SUMMARY_FILES_MAX : 5;
    shown = shown < summary->file_count ? shown : summary->file_count;
    if (shown > 0)
        lines_add(lines, "recent_files: %s", quote_paths(arena, summary->files, shown, shown));
}

void section_build(struct lines *lines, const struct build_status *build)
{
    struct arena *arena = &lines->arena;
    if (build->last_event_ms == 0)
        return;
    const char *tag = quote_name(arena, build->tag);
    int64_t age_ms = lines->now_ms - build->last_event_ms;
    const char *age =
        age_ms < MS_PER_MINUTE ? "" : arena_printf(arena, " (%s)", phrase_age(arena, age_ms)).ptr;
    const char *code =
        build->exit_code.known
            ? arena_printf(arena, " exit=%lld", (long long)build->exit_code.value).ptr
            : "";
    if (build->is_running)
        lines_add(lines, "build: %s (running)", tag);
    else if (build->has_failed)
        lines_add(lines, "build: ❌ %s%s%s", tag,
                  build->exit_code.value != 0 ? code : " failed, by its output", age);
    else
        lines_add(lines, "build: ✅ %s%s%s", tag, code, age);
    /* The errors before a pass are nothing to act on. */
    if (!build->is_running && !build->has_failed && !lines->is_roomy)
        return;
    if (build->recent_errors > 0)
        lines_add(lines, "build_errors_30m: %lld", (long long)build->recent_errors);
    bool has_gone_on =
        !build->has_failed && build->last_event_ms > build->last_error_ms + RECOVERY_MS;
    if (build->last_error.len > 0)
        lines_add(lines, "build_last_error (%s%s): %s",
                  phrase_age(arena, lines->now_ms - build->last_error_ms),
                  has_gone_on ? ", may have recovered" : "", quote_text(arena, build->last_error));
}

void section_external(struct lines *lines, const struct project_view *project)
{
    struct map met = {0};
    struct str files[EXTERNAL_FILES_MAX];
    const struct change_seen *git[5];
    size_t file_count = 0, git_count = 0;
    for (size_t i = project->change_count;
         i-- > 0 && project->changes[i].time_ms >= lines->now_ms - EXTERNAL_MS;) {
        const struct change_seen *change = &project->changes[i];
        if (change->type >= CHANGE_GIT_COMMIT) {
            if (git_count < (lines->is_roomy ? COUNT_OF(git) : 1))
                git[git_count++] = change;
        } else if (!map_put(&met, change->path, lines) &&
                   file_count < (lines->is_roomy ? COUNT_OF(files) : 3)) {
            files[file_count++] = change->path;
        }
    }
    if (file_count > 0) {
        lines_add(lines, "external_changes: %zu", met.count);
        lines_add(lines, "external_files: %s",
                  quote_paths(&lines->arena, files, file_count, file_count));
    }
    for (size_t i = 0; i < git_count; i++)
        lines_add(lines, "external_git: %s — %s", change_type_names[git[i]->type],
                  quote_text(&lines->arena, git[i]->git_message));
    map_release(&met, NULL);
}
