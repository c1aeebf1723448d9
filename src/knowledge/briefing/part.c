/* Which hook gets which briefing or reminder. */
#include "../errand.h"
#include "../joining.h"
#include "../memory/reconcile.h"
#include "../projects.h"
#include "briefing.h"
#include "matching.h"
#include "reminders.h"

#include "tma1/base/text.h"

#include <stdlib.h>

#define SPAWN_WAITS_MS (10 * MS_PER_MINUTE)
#define SPAWN_PROMPT_MAX 16384

static void open_tables(struct corpus *corpus)
{
    db_script(&corpus->db, "knowledge/matching#open");
}

/* SubagentStart has no prompt, but the tool call that led to it had. */
static void see_hook(struct corpus *corpus, const struct seen_hook *hook)
{
    if (!hook->tool || hook->tool->kind != TOOL_AGENT || !str_is(hook->type, "PreToolUse"))
        return;
    struct span prompt, message, claude_type, codex_type;
    SPAN_PICK(span_get(hook->payload, "tool_input"), {"prompt", &prompt}, {"message", &message},
              {"subagent_type", &claude_type}, {"agent_type", &codex_type});
    struct arena *arena = corpus->arena;
    struct str text = str_or(span_text(arena, prompt), span_text(arena, message));
    CORPUS_RUN(corpus, "knowledge/matching#expire_spawns",
               TEXT_ARG(corpus_time(corpus, -SPAWN_WAITS_MS)));
    if (text.len > 0)
        CORPUS_RUN(corpus, "knowledge/matching#add_spawn", TEXT_ARG(hook->visit->session),
                   TEXT_ARG(str_or(span_raw(claude_type), span_raw(codex_type))),
                   TEXT_ARG(text_cut(text, SPAWN_PROMPT_MAX)), TEXT_ARG(corpus->now));
}

static struct room room_for(const struct corpus *corpus, struct str agent, int64_t tokens_spent)
{
    int64_t budget = corpus->settings.briefing_tokens - tokens_spent - JOINING_TOKENS;
    int64_t cap = answer_cap_tokens(corpus, agent) - tokens_spent - JOINING_TOKENS;
    return (struct room){budget > 0 ? (size_t)budget * BYTES_PER_TOKEN : 0,
                         cap > 0 ? (size_t)cap * BYTES_PER_TOKEN : 0};
}

static void brief(struct corpus *corpus, const struct seen_hook *hook, struct buf *lines)
{
    const struct visit *visit = hook->visit;
    const struct briefing briefing = {
        .visit = visit,
        .project = visit->is_written ? visit->project : STR_EMPTY,
        .room = room_for(corpus, visit->agent, hook->tokens_spent + tokens_of(lines->len)),
        .is_logged = true,
    };
    if (str_is(hook->type, "SessionStart")) {
        briefing_add(lines, corpus, &briefing);
        return;
    }
    struct str prompt =
        CORPUS_TEXT(corpus, "knowledge/matching#take_spawn", TEXT_ARG(visit->session),
                    TEXT_ARG(span_raw(span_get(hook->payload, "agent_type"))));
    briefing_add_for_subagent(lines, corpus, &briefing, prompt);
}

static void say(struct corpus *corpus, const struct seen_hook *hook, struct buf *lines)
{
    if (str_is(hook->type, "SessionStart") || str_is(hook->type, "SubagentStart")) {
        if (feature_is_on(&corpus->settings, FEATURE_BRIEFING))
            brief(corpus, hook, lines);
        return;
    }
    if (!feature_is_on(&corpus->settings, FEATURE_PROMPT_RECALL))
        return;
    reminders_add_for_errors(lines, corpus, hook);
    if (str_is(hook->type, "UserPromptSubmit"))
        reminders_add_for_prompt(lines, corpus, hook);
    else if (hook->tool)
        reminders_add_for_files(lines, corpus, hook);
}

static void end_session(struct corpus *corpus, const struct visit *visit)
{
    CORPUS_RUN(corpus, "knowledge/matching#forget_subagents", TEXT_ARG(visit->session));
}

static int read_briefing(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    struct briefing briefing = {&errand->visit, .room = room_for(corpus, errand->visit.agent, 0)};
    if (errand_scope_to_read(errand, &briefing.project) < 0)
        return -1;
    /* As at a session's start: a project that is retired is silent. */
    if (!project_is_written(corpus, briefing.project))
        briefing.project = STR_EMPTY;
    struct buf text = BUF_INIT;
    briefing_add(&text, corpus, &briefing);
    write_text(&errand->out, "project", project_name(briefing.project));
    write_text(&errand->out, "briefing", buf_str(&text));
    write_int(&errand->out, "tokens", tokens_of(text.len));
    write_int(&errand->out, "budget", corpus->settings.briefing_tokens);
    write_bool(&errand->out, "by_utility", picks_follow_utility(corpus, briefing.project));
    buf_release(&text);
    return 0;
}

struct warming {
    struct chore chore;
    bool has_more;
};

static int warm_some(struct chore *chore, struct corpus *corpus)
{
    CONTAINER_OF(chore, struct warming, chore)->has_more = matching_refresh(corpus, SLICE_MS);
    return 0;
}

static void on_warmed(struct chore *chore)
{
    struct knowledge *knowledge = chore->knowledge;
    struct warming *warming = CONTAINER_OF(chore, struct warming, chore);
    if (warming->has_more && !chore->has_failed && !knowledge->is_closing) {
        chore_submit(knowledge, chore);
        return;
    }
    knowledge->is_warming = false;
    knowledge_report(chore);
    arena_release(&chore->arena);
    free(warming);
}

/* Keeps the prompt index up to date, so that a hook need not. */
static void warm(struct knowledge *knowledge)
{
    const struct config *config = knowledge->config;
    if (knowledge->is_warming || config->temporary ||
        !feature_is_on(&config->knowledge, FEATURE_KNOWLEDGE))
        return;
    struct warming *warming = xmalloc(sizeof(*warming));
    *warming = (struct warming){{warm_some, on_warmed}};
    knowledge->is_warming = true;
    chore_submit(knowledge, &warming->chore);
}

static const struct operation operations[] = {
    {"briefing", read_briefing},
    {NULL},
};

const struct part briefing_part = {
    .operations = operations,
    .open = open_tables,
    .see_hook = see_hook,
    .say = say,
    .see_step = reminders_note_step,
    .end_session = end_session,
    .release = matching_release,
    .start = warm,
    .changed = warm,
};
