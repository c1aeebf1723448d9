/* One walk over a story, written through the few shapes that text and Markdown differ in. */
#include "session_export.h"

#include "markdown.h"

#include "tma1/base/number.h"
#include "tma1/base/terminal_text.h"
#include "tma1/base/text.h"
#include "tma1/reports/agent_names.h"
#include "tma1/reports/session_print.h"

struct page {
    struct buf *out;
    const struct story *story;
    struct export_options options;
    struct buf line; /* being put together; each add_ function below empties it */
    struct buf safe;
    bool is_in_list;
};

/* Valid until the next call. */
static struct str safe_lines(struct page *page, struct str text)
{
    buf_clear(&page->safe);
    while (text.len > 0) {
        uint32_t code_point = text_next(&text);
        bool is_kept = code_point == '\n' || code_point == '\t' || !terminal_is_control(code_point);
        if (code_point != '\r')
            text_add_char(&page->safe, is_kept ? code_point : TEXT_REPLACEMENT);
    }
    return buf_str(&page->safe);
}

static void add_words(struct page *page, struct str text, bool is_code)
{
    buf_clear(&page->safe);
    terminal_add_text(&page->safe, text);
    if (!page->options.is_markdown)
        buf_add_str(page->out, buf_str(&page->safe));
    else if (is_code)
        markdown_add_code(page->out, buf_str(&page->safe));
    else
        markdown_add_plain(page->out, buf_str(&page->safe));
}

static void add_line(struct page *page, const char *before, const char *after)
{
    buf_add_cstr(page->out, before);
    add_words(page, buf_str(&page->line), false);
    buf_add_cstr(page->out, after);
    buf_clear(&page->line);
}

static void add_gap(struct page *page)
{
    if (!str_ends(buf_str(page->out), "\n\n"))
        buf_add_char(page->out, '\n');
    page->is_in_list = false;
}

static void add_indented(struct page *page, const char *indent, struct str lines)
{
    struct str line;
    while (str_split(&lines, '\n', &line))
        buf_printf(page->out, "%s%.*s\n", indent, STR_ARG(line));
}

static void add_heading(struct page *page)
{
    add_gap(page);
    if (page->options.is_markdown)
        add_line(page, "## ", "\n\n");
    else
        add_line(page, "── ", " ──\n\n");
}

static void open_item(struct page *page)
{
    if (!page->is_in_list)
        add_gap(page);
    page->is_in_list = true;
    buf_add_cstr(page->out, page->options.is_markdown ? "- " : "  ");
}

static void add_fact(struct page *page, const char *name, bool is_code)
{
    if (page->line.len == 0)
        return;
    open_item(page);
    buf_printf(page->out, page->options.is_markdown ? "**%s** " : "%-9s", name);
    add_words(page, buf_str(&page->line), is_code);
    buf_add_char(page->out, '\n');
    buf_clear(&page->line);
}

static void add_block(struct page *page, const char *language, struct str text)
{
    if (str_trim(text).len == 0)
        return;
    if (page->options.is_markdown) {
        add_gap(page);
        markdown_add_block(page->out, language, safe_lines(page, text));
    } else {
        add_indented(page, "    │ ", safe_lines(page, text));
    }
}

static void add_speech(struct page *page, const char *speaker, struct str text)
{
    add_gap(page);
    buf_add_cstr(&page->line, speaker);
    if (page->options.is_markdown) {
        struct buf prose = BUF_INIT;
        add_line(page, "**", "**\n\n");
        markdown_add_prose(&prose, safe_lines(page, str_trim(text)));
        add_indented(page, "> ", buf_str(&prose));
        buf_release(&prose);
    } else {
        add_line(page, "", "\n");
        add_indented(page, "  ", safe_lines(page, str_trim(text)));
    }
}

static void describe_tokens(struct buf *line, const struct spending *spent)
{
    if (spending_knows_prompts(spent)) {
        const int64_t counts[] = {spent->input, spent->cache_read, spent->cache_write};
        const char *const names[] = {" input, ", " cache read, ", " cache write, "};
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            number_add_grouped(line, counts[i]);
            buf_add_cstr(line, names[i]);
        }
    } else {
        buf_add_cstr(line, spending_knows_output(spent) ? "input unknown, " : "unknown");
    }
    if (spending_knows_output(spent)) {
        number_add_grouped(line, spent->output);
        buf_add_cstr(line, " output");
    }
}

static void describe_cost(struct buf *line, const struct story *story)
{
    static const char *const kinds[COST_KIND_COUNT] = {"input", "cache reads", "cache writes",
                                                       "output", "other"};
    const char *separator = ": ";
    session_print_cost(line, &story->session.spent);
    for (size_t i = 0; i < COST_KIND_COUNT; i++) {
        if (story->costs[i] > 0 && story->costs[COST_OTHER] < story->session.spent.cost) {
            buf_printf(line, "%s%s ", separator, kinds[i]);
            number_add_dollars(line, story->costs[i]);
            separator = ", ";
        }
    }
}

static void describe_count(struct buf *line, int64_t count, int64_t failed)
{
    number_add_grouped(line, count);
    if (failed > 0)
        buf_printf(line, " (%lld failed)", (long long)failed);
}

static void add_facts(struct page *page)
{
    const struct story *story = page->story;
    const struct session_row *session = &story->session;
    struct buf *line = &page->line;
    buf_add_str(line, str_or(session->title, STR("Untitled session")));
    add_line(page, page->options.is_markdown ? "# " : "", "\n");
    buf_printf(line, "%s %s", agent_title(session->agent.ptr), session->id.ptr);
    add_fact(page, "Session", false);
    buf_add_str(line, session->parent_id);
    add_fact(page, "Fork of", false);
    buf_add_str(line, session->cwd);
    if (session->branch.len > 0)
        buf_printf(line, " (%s)", session->branch.ptr);
    add_fact(page, "Folder", false);
    session_print_time(line, page->options.zone, session->start_ms);
    buf_add_cstr(line, ", for ");
    session_print_duration(line, session->last_ms - session->start_ms);
    add_fact(page, "Started", false);
    for (size_t i = 0; i < story->models.count; i++)
        buf_printf(line, "%s%.*s", i > 0 ? ", " : "",
                   STR_ARG(str_or(story->models.items[i].id, STR("unknown"))));
    add_fact(page, "Models", false);
    describe_count(line, session->spent.calls, session->spent.failed_calls);
    add_fact(page, "Calls", false);
    describe_count(line, session->tool_calls, session->failed_tool_calls);
    add_fact(page, "Tools", false);
    describe_tokens(line, &session->spent);
    add_fact(page, "Tokens", false);
    describe_cost(line, story);
    add_fact(page, "Cost", false);
    session_row_add_resume(line, session);
    add_fact(page, "Resume", true);
}

static void describe_outcome(struct buf *line, const struct step_tool *tool)
{
    if (tool->lines_added > 0 || tool->lines_removed > 0)
        buf_printf(line, " · +%lld -%lld",
                   (long long)(tool->lines_added > 0 ? tool->lines_added : 0),
                   (long long)(tool->lines_removed > 0 ? tool->lines_removed : 0));
    if (tool->exit_code != STORY_UNKNOWN && tool->exit_code != 0)
        buf_printf(line, " · exit %lld", (long long)tool->exit_code);
    else if (tool->outcome.len > 0 && !str_is(tool->outcome, "ok"))
        buf_printf(line, " · %s", str_is(tool->outcome, "running") ? "no end" : tool->outcome.ptr);
    if (tool->duration_ms >= 0) {
        buf_add_cstr(line, " · ");
        session_print_duration(line, tool->duration_ms);
    }
    if (tool->error.len > 0)
        buf_printf(line, " · %s", tool->error.ptr);
}

/* A step that takes one line. */
static void add_action(struct page *page, const struct story_step *step, const char *label)
{
    const struct step_tool *tool = step->tool;
    open_item(page);
    buf_printf(&page->line, "%s%.*s", label, STR_ARG(step->name));
    add_line(page, "", "");
    if (step->text.len > 0 && step->type != STEP_INJECTED) {
        buf_add_char(page->out, ' ');
        add_words(page, step->text, true);
    }
    if (tool)
        describe_outcome(&page->line, tool);
    add_line(page, "", "\n");
    if (step->type == STEP_INJECTED)
        add_block(page, "", step->text);
    if (!tool || !page->options.is_full)
        return;
    struct str request = str_or(tool->command, tool->input);
    if (tool->patch.len > 0)
        add_block(page, "diff", tool->patch);
    else if (!str_equal(request, step->text) && !str_is(tool->kind, "read"))
        add_block(page, "", request);
    add_block(page, "", tool->result);
}

static void add_step(struct page *page, const struct story_step *step)
{
    static const char *const speakers[STEP_ERROR + 1] = {
        [STEP_CONTEXT] = "Added by the agent",
        [STEP_PROMPT] = "User",
        [STEP_THINKING] = "Thinking",
        [STEP_REPLY] = "Assistant",
    };
    bool is_extra = step->is_quiet || step->type == STEP_CONTEXT || step->type == STEP_THINKING;
    if (is_extra && !page->options.is_full)
        return;
    if (step->thread > 0)
        buf_printf(&page->line, "[subagent %zu] ", step->thread);
    if (speakers[step->type])
        add_speech(page, speakers[step->type], step->text);
    else if (step->type == STEP_INJECTED)
        add_action(page, step, "tma1 injected at ");
    else
        add_action(page, step, step->type == STEP_ERROR ? "API error from " : "");
}

static void add_turn_heading(struct page *page, size_t number)
{
    const struct story_part *turn = &page->story->turns.items[number];
    buf_printf(&page->line, "Turn %zu · ", number);
    session_print_time(&page->line, page->options.zone, turn->start_ms);
    if (spending_knows_cost(&turn->spent)) {
        buf_add_cstr(&page->line, " · ");
        session_print_cost(&page->line, &turn->spent);
    }
    add_heading(page);
}

void session_export(struct buf *out, const struct story *story, struct export_options options)
{
    struct page page = {.out = out, .story = story, .options = options};
    add_facts(&page);
    add_gap(&page);
    size_t turn = 0;
    for (size_t i = 0; i < story->step_count; i++) {
        if (story->steps[i]->turn != turn)
            add_turn_heading(&page, turn = story->steps[i]->turn);
        add_step(&page, story->steps[i]);
    }
    if (story->step_count == 0)
        buf_add_cstr(
            out, "No text is stored for this session. TMA1_DATA_TTL sets how long it is kept.\n");
    buf_release(&page.line);
    buf_release(&page.safe);
}
