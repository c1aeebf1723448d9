/* One hook, from its arrival to its answer. */
#include "exit_code.h"
#include "tma1/perception/quote.h"
#include "wait.h"

#include "tma1/base/fs.h"
#include "tma1/base/text.h"

#include <stdlib.h>

#define PROJECT_LIMIT_MS 150
#define EMIT_TEXT_MAX 1024

struct hook_wait {
    struct wait wait;
    struct job job;
    struct records records;
    const struct record *event;
    struct record *tool; /* NULL when the hook is about none */
    bool has_exit_code;
    enum occasion occasion;
    struct str project; /* for the emit log */
    hook_answered answered;
    void *arg;
};

static enum occasion occasion_of(const struct hook_wait *hook, struct span payload)
{
    struct str type = hook->event->event.type;
    if (str_is(type, "PreToolUse"))
        return hook->tool && hook->tool->tool.kind == TOOL_EDIT ? OCCASION_BEFORE_EDIT
                                                                : OCCASION_NONE;
    if (str_is(type, "PostToolUse") || str_is(type, "PostToolUseFailure"))
        return OCCASION_AFTER_TOOL;
    /* The rest is for the main thread, and a subagent must not use it up. */
    if (hook->event->origin.agent_id.len > 0)
        return OCCASION_NONE;
    if (str_is(type, "SessionStart")) {
        struct span source = span_get(payload, "source");
        return span_is(source, "startup") || span_is(source, "clear") ? OCCASION_START
                                                                      : OCCASION_RETURN;
    }
    if (str_is(type, "UserPromptSubmit"))
        return OCCASION_PROMPT;
    if (str_is(type, "Stop"))
        return span_is_true(span_get(payload, "stop_hook_active")) ? OCCASION_NONE : OCCASION_STOP;
    /* No other agent shows this answer to its summariser. */
    return str_is(type, "PreCompact") && str_is(hook->event->origin.agent_source, "claude_code")
               ? OCCASION_COMPACT
               : OCCASION_NONE;
}

static void log_emission(const struct emission *emission, void *arg)
{
    const struct hook_wait *hook = arg;
    const struct finding *finding = emission->finding;
    struct writer files = {0};
    write_texts(&files, NULL, finding->files, finding->file_count);
    const struct sql_arg columns[] = {
        SQL_ARG_TEXT("kind", str_of(rule_names[finding->rule])),
        SQL_ARG_TEXT("severity", str_of(severity_names[finding->severity])),
        SQL_ARG_TEXT("session_id", emission->set->id),
        SQL_ARG_TEXT("agent_source", emission->set->agent_source),
        SQL_ARG_TEXT("project", hook->project),
        SQL_ARG_TEXT("channel", str_of(channel_names[emission->channel])),
        SQL_ARG_TEXT("evidence", text_cut(finding->evidence, EMIT_TEXT_MAX)),
        SQL_ARG_TEXT("suggestion", text_cut(finding->suggestion, EMIT_TEXT_MAX)),
        SQL_ARG_TEXT("related_files", buf_str(&files.text)),
        SQL_ARG_INT("first_emitted_at", MS_OF(emission->first_at)),
    };
    ingest_row(hook->wait.perception->ingest, "anomaly_emits", MS_OF(emission->at), STR_EMPTY,
               columns, COUNT_OF(columns));
    buf_release(&files.text);
}

static void keep_told(struct perception *perception, const struct working_set *set)
{
    struct buf memo = BUF_INIT;
    told_encode(&set->told, &memo);
    ingest_memo(perception->ingest, set->agent_source, set->id, buf_str(&memo));
    buf_release(&memo);
}

static void add_answer(struct buf *text, struct hook_wait *hook, struct working_set *set)
{
    struct perception *perception = hook->wait.perception;
    const struct origin *origin = &hook->event->origin;
    /* A subagent may have a worktree of its own. */
    struct str cwd = str_or(origin->cwd, buf_str(&set->cwd));
    struct scene scene = perception_scene(perception, set, cwd);
    hook->project = scene.project ? scene.project->name : path_base(cwd);
    struct question question = {hook->occasion, origin->agent_id, .emit = log_emission,
                                .arg = hook};
    if (hook->tool && set->step_count > 0)
        question.step = hook->tool->tool.id.len > 0 ? working_set_step(set, hook->tool->tool.id)
                                                    : &set->steps[set->step_count - 1];
    if (hook->occasion != OCCASION_NONE && answer_add(text, scene, &question, &set->told))
        keep_told(perception, set);
    if (perception->config->writes_context_file)
        context_file_update(perception, &scene);
}

static void answer(struct wait *wait)
{
    struct hook_wait *hook = CONTAINER_OF(wait, struct hook_wait, wait);
    const struct config *config = wait->perception->config;
    const struct origin *origin = &hook->event->origin;
    struct working_set *set =
        roster_find(&wait->perception->roster, origin->agent_source, origin->session_id);
    struct buf text = BUF_INIT;
    if (set && set->is_loaded && (hook->occasion != OCCASION_NONE || config->writes_context_file))
        add_answer(&text, hook, set);
    if (config->echoes_post_tool_use && hook->occasion == OCCASION_AFTER_TOOL) {
        struct arena scraps = {0};
        buf_printf(&text, "%s[tma1] PostToolUse observed: tool=%s session=%s",
                   text.len > 0 ? "\n" : "", quote_name(&scraps, hook->event->event.tool_name),
                   quote_id(&scraps, origin->session_id));
        arena_release(&scraps);
    }
    hook->answered((struct hook_answer){buf_str(&text), hook->occasion == OCCASION_STOP},
                   hook->arg);
    buf_release(&text);
}

static void release(struct wait *wait)
{
    struct hook_wait *hook = CONTAINER_OF(wait, struct hook_wait, wait);
    records_release(&hook->records);
    free(hook);
}

static void find_exit_code(struct job *job)
{
    struct hook_wait *hook = CONTAINER_OF(job, struct hook_wait, job);
    hook->has_exit_code = exit_code_find(hook->tool, hook->event->event.transcript_path);
}

static void on_exit_code(struct job *job)
{
    struct hook_wait *hook = CONTAINER_OF(job, struct hook_wait, job);
    if (hook->has_exit_code)
        perception_see(hook->wait.perception, hook->tool, 0);
    wait_arrived(&hook->wait);
}

/* What only a hook's payload says of the context. */
static void note_context(struct hook_wait *hook, struct working_set *set, struct span payload)
{
    struct perception *perception = hook->wait.perception;
    struct span source, context;
    SPAN_PICK(payload, {"source", &source}, {"context_window", &context});
    struct str type = hook->event->event.type;
    bool is_compacted =
        str_is(type, "PostCompact") || (str_is(type, "SessionStart") && span_is(source, "compact"));
    int64_t window = span_int_or(span_get(context, "context_window_size"), 0);
    bool has_new_window = window > 0 && window != set->told.context_window;
    if (hook->event->origin.agent_id.len > 0 || (!is_compacted && !has_new_window))
        return;
    if (has_new_window)
        set->told.context_window = window;
    if (is_compacted) {
        set->told.compacted_at = perception_now(perception);
        working_set_note_context(set, (struct context_size){set->told.compacted_at, 0});
    }
    if (set->is_loaded)
        keep_told(perception, set);
}

static void take_note(struct hook_wait *hook, struct span payload)
{
    struct perception *perception = hook->wait.perception;
    const struct origin *origin = &hook->event->origin;
    /* If its millisecond is over by now, it was the last hook of that. */
    moment now = perception_now(perception);
    moment tick = MS_OF(now) > origin->time_ms ? MOMENTS_PER_MS - 1 : now % MOMENTS_PER_MS;
    sensors_see(perception->sensors, &hook->records);
    for (struct record *record = hook->records.first; record; record = record->next) {
        if (record->kind == RECORD_TOOL && record->tool.name.len > 0)
            hook->tool = record;
        /* A hook's model call may be a subagent's or a side call; the ledger sorts those out. */
        if (record->kind != RECORD_CALL)
            perception_see(perception, record, tick);
    }
    struct working_set *set =
        roster_find(&perception->roster, origin->agent_source, origin->session_id);
    hook->occasion = occasion_of(hook, payload);
    set->is_loaded |= hook->occasion == OCCASION_START && perception->has_recent_sessions;
    note_context(hook, set, payload);
    if (set->is_loaded && str_is(hook->event->event.type, "Interrupt"))
        keep_told(perception, set);
}

void perception_hook(struct perception *perception, const struct envelope *envelope,
                     int64_t patience_ms, hook_answered answered, void *arg)
{
    struct hook_wait *hook = xmalloc(sizeof(*hook));
    *hook = (struct hook_wait){{perception, answer, release},
                               {find_exit_code, on_exit_code},
                               .answered = answered,
                               .arg = arg};
    struct span payload = {envelope->body.ptr, envelope->body.len};
    agents_skim_hook(envelope, &hook->records);
    hook->event = hook->records.last;
    take_note(hook, payload);
    const struct config *config = perception->config;
    int64_t limit_ms = hook_limit_ms(patience_ms);
    if (limit_ms <= 0 || !config->injects)
        hook->occasion = OCCASION_NONE;

    const struct origin *origin = &hook->event->origin;
    bool needs_project = hook->occasion != OCCASION_NONE && hook->occasion != OCCASION_AFTER_TOOL &&
                         hook->occasion != OCCASION_STOP;
    wait_begin(&hook->wait);
    if (hook->occasion != OCCASION_NONE || config->writes_context_file)
        wait_for_session(&hook->wait, origin->agent_source, origin->session_id);
    if (needs_project || config->writes_context_file)
        wait_for_project(&hook->wait, origin->cwd, PROJECT_LIMIT_MS);
    if (hook->occasion == OCCASION_AFTER_TOOL && hook->tool &&
        exit_code_is_wanted(hook->tool, hook->event->event.transcript_path)) {
        wait_add(&hook->wait);
        worker_submit(perception->reader, &hook->job);
    }
    wait_until(&hook->wait, limit_ms > 0 ? (uint64_t)limit_ms : 0);
}
