#include "capture.h"

#include "../events.h"
#include "../memory/cited.h"
#include "../projects.h"
#include "../recall/index.h"
#include "plans.h"

#include "tma1/base/fs.h"
#include "tma1/base/mask.h"
#include "tma1/base/text.h"
#include "tma1/perception/quote.h"

#include <string.h>

#define PLAN_NOTE_PREFIX "cc-plan-"
#define REPORT_NOTE_PREFIX "cc-agent-"
#define ITERATION_TAG "plan-iteration:"
#define PROMPT_HEADING "## Prompt\n\n"
#define REPORT_HEADING "## Report\n\n"

#define PLAN_MAX_BYTES ((size_t)512 * 1024)
#define TITLE_CHARS 120
#define RELATED_MAX 5
#define RELATED_LINE_BYTES 150

struct capture {
    struct corpus *corpus;
    const struct visit *visit;
    struct span payload;
    struct str tool;
    struct span input;
    struct span response;
    struct error err;
};

static struct str text_in(const struct capture *capture, struct span object, const char *name)
{
    return span_text(capture->corpus->arena, span_get(object, name));
}

/* Returns false for a hook that cannot be about a plan. */
static bool capture_init(struct capture *capture, struct corpus *corpus,
                         const struct seen_hook *hook)
{
    *capture = (struct capture){corpus, hook->visit, hook->payload};
    if (!hook->visit->is_written || !str_is(hook->visit->agent, "claude_code") ||
        !feature_is_on(&corpus->settings, FEATURE_PLAN_CAPTURE))
        return false;
    struct span tool;
    SPAN_PICK(hook->payload, {"tool_name", &tool}, {"tool_input", &capture->input},
              {"tool_response", &capture->response});
    capture->tool = span_raw(tool);
    return true;
}

static struct str slug_of_path(struct str path)
{
    struct str name = path_base(path);
    return str_ends(name, ".md") ? str_head(name, name.len - strlen(".md")) : STR_EMPTY;
}

/* The plan's file that the tool wrote, or empty. Transcripts are in <config>/projects/<folder>, and
 * plans in <config>/plans. */
static struct str written_plan(const struct capture *capture)
{
    static const char *const writers[] = {"Write", "Edit", "MultiEdit", NULL};
    struct str path = text_in(capture, capture->input, "file_path");
    struct str folder = path_parent(path);
    if (!str_is_any(capture->tool, writers) || slug_of_path(path).len == 0 ||
        !str_is(path_base(folder), "plans"))
        return STR_EMPTY;
    struct str transcript = text_in(capture, capture->payload, "transcript_path");
    struct str config = path_parent(path_parent(path_parent(transcript)));
    if (transcript.len == 0)
        config = arena_printf(capture->corpus->arena, "%s/.claude", capture->corpus->home);
    return str_equal(path_parent(folder), config) ? path : STR_EMPTY;
}

static int read_plan(struct capture *capture, struct str path, struct str *text)
{
    struct arena *arena = capture->corpus->arena;
    struct buf file = BUF_INIT, repaired = BUF_INIT;
    int rc = fs_read_file(arena_copy(arena, path).ptr, PLAN_MAX_BYTES, &file, &capture->err);
    text_add_repaired(&repaired, buf_str(&file));
    if (repaired.len > 0)
        mask_text(repaired.data, repaired.len);
    *text = arena_take(arena, &repaired);
    buf_release(&file);
    return rc;
}

static struct str first_line(struct str text)
{
    struct str line = STR_EMPTY;
    str_split(&text, '\n', &line);
    while (str_starts(line, "#"))
        line = str_skip(line, 1);
    return text_head(str_trim(line), TITLE_CHARS);
}

static int open_note(struct capture *capture, const char *prefix, struct str id, struct item *note)
{
    struct str name = arena_printf(capture->corpus->arena, "%s%.*s", prefix, STR_ARG(id));
    if (file_name_check(name, "note", &capture->err) < 0)
        return -1;
    return item_open(capture->corpus, capture->visit->project, name, STR(NOTE_KIND), note,
                     &capture->err);
}

static int save_note(struct capture *capture, struct item *note)
{
    struct corpus *corpus = capture->corpus;
    const struct visit *visit = capture->visit;
    note->updated = corpus->now;
    note->source_session = visit->session;
    note->model = str_or(visit->model, note->model);
    item_add_tag(corpus, note, STR("created-by:agent"));
    cited_stamp(corpus, visit, note, cited_in_text(corpus, visit, visit->project, note->body));
    return item_save(corpus, visit, note, "captured", &capture->err);
}

static struct str plan_of_session(const struct capture *capture)
{
    return CORPUS_TEXT(capture->corpus, "knowledge/work/plans#of_session",
                       TEXT_ARG(capture->visit->project), TEXT_ARG(capture->visit->session));
}

/* Subagents usually report before the plan is first written. */
static int adopt_reports(struct capture *capture, struct str slug)
{
    struct corpus *corpus = capture->corpus;
    const struct visit *visit = capture->visit;
    struct str ids = CORPUS_TEXT(corpus, "knowledge/work/plans#loose_reports",
                                 TEXT_ARG(visit->project), TEXT_ARG(visit->session));
    struct span_cursor at = span_elements((struct span){ids.ptr, ids.len});
    for (struct span id; span_next_element(&at, &id);) {
        struct item note;
        if (item_find(corpus, visit->project, span_raw(id), &note, &capture->err) < 0)
            return -1;
        item_set_tag(corpus, &note, PLAN_TAG, slug);
        if (item_save(corpus, visit, &note, "edited", &capture->err) < 0)
            return -1;
    }
    return 0;
}

/* An empty `text` is read from the file. A new version is a draft again. */
static int keep_plan(struct capture *capture, struct str path, struct str text)
{
    struct corpus *corpus = capture->corpus;
    struct str slug = slug_of_path(path);
    struct item note;
    if ((text.len == 0 && read_plan(capture, path, &text) < 0) ||
        open_note(capture, PLAN_NOTE_PREFIX, slug, &note) < 0)
        return -1;
    text = str_trim(text);
    if (str_equal(text, note.body))
        return 0;
    int64_t iteration = 0;
    if (!str_to_int(item_tag_value(&note, ITERATION_TAG), &iteration) || iteration == INT64_MAX)
        iteration = 0;
    note.body = text;
    note.title = note.description = str_or(first_line(text), slug);
    item_add_tag(corpus, &note, arena_printf(corpus->arena, PLAN_TAG "%.*s", STR_ARG(slug)));
    item_set_tag(corpus, &note, ITERATION_TAG,
                 arena_printf(corpus->arena, "%lld", (long long)iteration + 1));
    /* Once approved, a plan is edited to tick its steps off, unless it is being planned anew. */
    if (iteration == 0 || span_is(span_get(capture->payload, "permission_mode"), "plan"))
        item_set_tag(corpus, &note, PLAN_STATUS_TAG, STR("draft"));
    if (save_note(capture, &note) < 0)
        return -1;
    event_log(corpus, (struct logged){"plan_captured", capture->visit->session, note.project,
                                      note.id, slug});
    return adopt_reports(capture, slug);
}

/* ExitPlanMode names the file wherever it is, and has the text as the user may have changed it. */
static int see_exit(struct capture *capture, bool has_run)
{
    struct corpus *corpus = capture->corpus;
    const struct visit *visit = capture->visit;
    struct str path = str_or(text_in(capture, capture->response, "filePath"),
                             text_in(capture, capture->input, "planFilePath"));
    struct str text = str_or(text_in(capture, capture->response, "plan"),
                             text_in(capture, capture->input, "plan"));
    struct str slug = slug_of_path(path), task;
    if (slug.len > 0 && text.len > 0 && keep_plan(capture, path, text) < 0)
        return -1;
    slug = str_or(slug, plan_of_session(capture));
    if (slug.len == 0)
        return 0;
    /* A teammate's call ends once it has asked its leader. */
    if (has_run && !span_is_true(span_get(capture->response, "awaitingLeaderApproval")))
        return plan_approve(corpus, visit, visit->project, slug, &task, &capture->err);
    return plan_set_status(corpus, visit, visit->project, slug, STR("presented"), &capture->err);
}

/* The prompt and the report come in different hooks, in either order. Each may be empty. */
static int keep_report(struct capture *capture, struct str agent_id, struct str prompt,
                       struct str report)
{
    struct corpus *corpus = capture->corpus;
    struct item note;
    if (agent_id.len == 0 || prompt.len + report.len == 0)
        return 0;
    if (open_note(capture, REPORT_NOTE_PREFIX, agent_id, &note) < 0)
        return -1;
    struct str head = note.body, known_report = STR_EMPTY;
    if (str_after(note.body, REPORT_HEADING, &known_report))
        head = str_head(head, head.len - known_report.len - strlen(REPORT_HEADING));
    if (prompt.len > 0)
        head = arena_printf(corpus->arena, PROMPT_HEADING "%.*s", STR_ARG(prompt));
    report = str_or(report, known_report);
    note.body = str_trim(arena_printf(corpus->arena, "%.*s\n\n%s%.*s", STR_ARG(str_trim(head)),
                                      report.len > 0 ? REPORT_HEADING : "", STR_ARG(report)));
    note.title = str_or(first_line(text_in(capture, capture->input, "description")),
                        str_or(note.title, STR("A planning subagent's report")));
    note.description = note.title;
    if (item_tag_value(&note, PLAN_TAG).len == 0)
        item_set_tag(corpus, &note, PLAN_TAG, plan_of_session(capture));
    return save_note(capture, &note);
}

static bool is_planning(const struct capture *capture, struct span agent_type)
{
    return span_is(agent_type, "Plan") ||
           (span_raw(agent_type).len > 0 &&
            span_is(span_get(capture->payload, "permission_mode"), "plan"));
}

static int see_agent_call(struct capture *capture)
{
    struct span type = span_get(capture->response, "agentType"), block = {0};
    if (!is_planning(capture, span_given(type) ? type : span_get(capture->input, "subagent_type")))
        return 0;
    struct span_cursor blocks = span_elements(span_get(capture->response, "content"));
    span_next_element(&blocks, &block);
    return keep_report(capture, text_in(capture, capture->response, "agentId"),
                       text_in(capture, capture->input, "prompt"), text_in(capture, block, "text"));
}

static int see(struct capture *capture, const struct seen_hook *hook)
{
    bool has_run = str_is(hook->type, "PostToolUse");
    if (str_is(hook->type, "SubagentStop") &&
        is_planning(capture, span_get(hook->payload, "agent_type")))
        return keep_report(capture, hook->agent_id, STR_EMPTY,
                           text_in(capture, hook->payload, "last_assistant_message"));
    if (str_is(capture->tool, "ExitPlanMode") &&
        (has_run || str_is(hook->type, "PermissionRequest")))
        return see_exit(capture, has_run);
    if (!has_run)
        return 0;
    if (str_is(capture->tool, "Agent") || str_is(capture->tool, "Task"))
        return see_agent_call(capture);
    struct str path = written_plan(capture);
    return path.len > 0 ? keep_plan(capture, path, text_in(capture, capture->input, "content")) : 0;
}

void capture_see_hook(struct corpus *corpus, const struct seen_hook *hook)
{
    struct capture capture;
    if (capture_init(&capture, corpus, hook) && see(&capture, hook) < 0)
        event_log(corpus, (struct logged){"hook_error", hook->visit->session, hook->visit->project,
                                          .detail = str_of(capture.err.message)});
}

static void add_related(struct corpus *corpus, const struct item *note, struct buf *lines)
{
    const struct search_scope scope = {note->project, SEARCHED_ALL};
    struct search_hits hits = search_keywords(corpus, &scope, note->body, (size_t)RELATED_MAX * 3);
    size_t shown = 0;
    for (size_t i = 0; i < hits.count && shown < RELATED_MAX; i++) {
        const struct searched *hit = &hits.items[i];
        if (str_equal(hit->id, note->id) || str_starts(hit->name, REPORT_NOTE_PREFIX))
            continue;
        if (shown++ == 0)
            buf_add_cstr(lines, "Already known, and perhaps related to this plan (`read` them):\n");
        bool is_item = hit->type == SEARCHED_MEMORY || hit->type == SEARCHED_NOTE;
        struct str about = is_item ? str_or(hit->description, hit->title) : hit->title;
        buf_printf(lines, "- %s %s: %s\n", searched_type_names[hit->type],
                   quote_name(corpus->arena, is_item ? hit->name : hit->id),
                   quote_line(corpus->arena, about, RELATED_LINE_BYTES));
    }
}

void capture_say(struct corpus *corpus, const struct seen_hook *hook, struct buf *lines)
{
    struct capture capture;
    struct item note;
    if (!str_is(hook->type, "PostToolUse") ||
        !feature_is_on(&corpus->settings, FEATURE_PLAN_RELATED) ||
        !capture_init(&capture, corpus, hook))
        return;
    struct str slug = slug_of_path(written_plan(&capture));
    if (slug.len == 0 || open_note(&capture, PLAN_NOTE_PREFIX, slug, &note) < 0 ||
        !str_is(item_tag_value(&note, ITERATION_TAG), "1") || !str_equal(note.updated, corpus->now))
        return;
    add_related(corpus, &note, lines);
}
