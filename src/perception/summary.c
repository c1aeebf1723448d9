#include "summary.h"

#include "tma1/base/money.h"

#include <math.h>

#define FILE_STEPS_MAX 60
#define FOCUS_WINDOW MINUTES(10)

static bool is_called_more(const struct tool_count *a, const struct tool_count *b)
{
    return a->calls != b->calls ? a->calls > b->calls : str_compare(a->name, b->name) < 0;
}

static void rank_tools(struct summary *summary, const struct working_set *set)
{
    const struct tool_count *tool;
    for (size_t cursor = 0; (tool = map_next(&set->tools, &cursor, NULL));) {
        size_t place = summary->tool_count;
        if (tool->calls == 0 ||
            (place == SUMMARY_TOOLS_MAX && !is_called_more(tool, summary->tools[--place])))
            continue;
        summary->tool_count += summary->tool_count < SUMMARY_TOOLS_MAX;
        for (; place > 0 && is_called_more(tool, summary->tools[place - 1]); place--)
            summary->tools[place] = summary->tools[place - 1];
        summary->tools[place] = tool;
    }
}

/* The distinct files of the latest steps, newest first, and how often each was edited lately. */
struct recent {
    const struct known_file *files[SUMMARY_FILES_MAX];
    int edits[SUMMARY_FILES_MAX];
    size_t count;
};

static void note_file(struct recent *recent, const struct known_file *file, bool is_late_edit)
{
    size_t index = 0;
    while (index < recent->count && recent->files[index] != file)
        index++;
    if (index == SUMMARY_FILES_MAX)
        return;
    recent->count += index == recent->count;
    recent->files[index] = file;
    recent->edits[index] += is_late_edit;
}

static void rank_files(struct summary *summary, const struct working_set *set)
{
    struct recent recent = {0};
    for (size_t i = set->step_count, seen = 0; i-- > 0 && seen < FILE_STEPS_MAX;) {
        const struct step *step = &set->steps[i];
        bool is_late_edit =
            step->kind == TOOL_EDIT && step->start_at >= summary->last_at - FOCUS_WINDOW;
        seen += step->file_count > 0;
        for (size_t k = 0; k < step->file_count; k++)
            note_file(&recent, step->files[k], is_late_edit);
    }
    int most_edits = 0;
    for (size_t i = 0; i < recent.count; i++) {
        summary->files[summary->file_count++] = recent.files[i]->path;
        if (recent.edits[i] > most_edits) {
            most_edits = recent.edits[i];
            summary->focus = recent.files[i];
        }
    }
}

struct summary summary_of(const struct working_set *set)
{
    struct summary summary = {0};
    for (size_t i = 0; i < set->step_count; i++) {
        const struct step *step = &set->steps[i];
        if (summary.started_at == 0 || step->start_at < summary.started_at)
            summary.started_at = step->start_at;
        summary.last_at = later_of(summary.last_at, later_of(step->start_at, step->end_at));
    }
    summary.minutes = (summary.last_at - summary.started_at) / MINUTES(1);
    rank_tools(&summary, set);
    rank_files(&summary, set);
    return summary;
}

struct failure {
    moment at; /* 0 when there is none */
    struct str command;
    struct str directory;
    struct str error_line;
    bool has_passed;
};

static struct failure last_failed_check(const struct runs *runs)
{
    for (size_t i = runs->count; i-- > 0;) {
        const struct run *run = runs->items[i];
        if (run->result == CHECK_FAILED)
            return (struct failure){run->at, run->check.text, run->check.directory, run->error_line,
                                    run->is_cleared};
    }
    return (struct failure){0};
}

static struct failure last_other_failure(const struct working_set *set)
{
    struct failure failure = {0};
    for (size_t i = 0; i < set->step_count; i++) {
        const struct step *step = &set->steps[i];
        if (step->kind != TOOL_SHELL || step->is_check)
            continue;
        if (step->outcome == OUTCOME_FAILED)
            failure = (struct failure){step->end_at, step->command, step->cwd, step->error_line};
        else if (step->outcome == OUTCOME_OK && str_equal(step->command, failure.command))
            failure.has_passed = true;
    }
    return failure;
}

static void write_last_failure(struct writer *out, const char *name, const struct working_set *set)
{
    struct failure check = last_failed_check(&set->runs), other = last_other_failure(set);
    const struct failure *last = other.at > check.at ? &other : &check;
    if (last->at == 0) {
        write_null(out, name);
        return;
    }
    write_open(out, name, '{');
    write_text(out, "Command", last->command);
    write_text(out, "Directory", last->directory);
    write_time(out, "At", MS_OF(last->at));
    write_text(out, "Error", last->error_line);
    write_bool(out, "PassedSince", last->has_passed);
    write_close(out, '}');
}

void summary_write(struct writer *out, const char *name, const struct working_set *set)
{
    if (set->step_count == 0) {
        write_null(out, name);
        return;
    }
    struct summary summary = summary_of(set);
    write_open(out, name, '{');
    write_text(out, "SessionID", set->id);
    write_text(out, "AgentSource", set->agent_source);
    write_time(out, "StartedAt", MS_OF(summary.started_at));
    write_time(out, "LastActivityAt", MS_OF(summary.last_at));
    write_int(out, "DurationMinutes", summary.minutes);
    write_int(out, "ToolCallCount", set->tool_calls);
    write_int(out, "TokensInput", set->tokens.input);
    write_int(out, "TokensOutput", set->tokens.output);
    write_int(out, "TokensCacheRead", set->tokens.cache_read);
    write_int(out, "TokensCacheWrite", set->tokens.cache_write);
    write_real(out, "CostUSD", set->cost.known ? (double)set->cost.value / NANOS_PER_DOLLAR : NAN);
    write_int(out, "ContextTokens", set->context.tokens);
    if (set->told.context_window > 0)
        write_int(out, "ContextWindow", set->told.context_window);
    write_open(out, "RecentTools", '[');
    for (size_t i = 0; i < summary.tool_count; i++) {
        write_open(out, NULL, '{');
        write_text(out, "Name", summary.tools[i]->name);
        write_int(out, "Count", summary.tools[i]->calls);
        write_close(out, '}');
    }
    write_close(out, ']');
    write_texts(out, "RecentFiles", summary.files, summary.file_count);
    write_text(out, "CurrentFocus", summary.focus ? summary.focus->path : STR_EMPTY);
    write_last_failure(out, "LastFailingCommand", set);
    write_close(out, '}');
}

static void write_action(struct writer *out, const struct step *step, bool is_end)
{
    const char *end_type = step->outcome == OUTCOME_OK ? "PostToolUse" : "PostToolUseFailure";
    write_open(out, NULL, '{');
    write_time(out, "ts", MS_OF(is_end ? step->end_at : step->start_at));
    write_text(out, "event_type", str_of(is_end ? end_type : "PreToolUse"));
    write_text(out, "tool_name", step->tool->name);
    if (step->file_count > 0 && step->kind != TOOL_SHELL)
        write_text(out, "file_path", step->files[0]->path);
    write_text_if_any(out, "command_prefix", step->command);
    if (is_end)
        write_bool(out, "success", step->outcome == OUTCOME_OK);
    write_close(out, '}');
}

void summary_write_actions(struct writer *out, const struct working_set *set, int64_t limit)
{
    int64_t count = 0;
    write_open(out, "actions", '[');
    for (size_t i = set->step_count; i-- > 0;) {
        const struct step *step = &set->steps[i];
        for (int is_end = step->end_at != 0; is_end >= 0 && count < limit; is_end--, count++)
            write_action(out, step, is_end);
    }
    write_close(out, ']');
    write_int(out, "action_count", count);
}
