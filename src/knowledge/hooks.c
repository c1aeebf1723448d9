/* What hooks and transcripts tell the layer, and what it answers. */
#include "events.h"
#include "joining.h"
#include "parts.h"
#include "privacy.h"
#include "projects.h"
#include "service.h"
#include "steps.h"

#include "tma1/agents/agent.h"

#include <stdlib.h>

/* What is said this close to the limit might not be sent. */
#define MARGIN_MS 3

#define CHORES_MAX 1024
#define DORMANT_MAX 1024

struct hook_chore {
    struct chore chore;
    struct envelope hook;
    struct str said;
    struct str session;
    bool is_dormant;

    uv_timer_t timer;
    int64_t deadline_ms; /* on the steady clock; 0 when nobody waits */
    struct buf text;
    void (*answered)(struct str text, void *arg); /* NULL once it has been called */
    void *arg;
};

static bool reaches_model(struct span event)
{
    static const char *const events[] = {"SessionStart", "SubagentStart",      "UserPromptSubmit",
                                         "PostToolUse",  "PostToolUseFailure", NULL};
    return str_is_any(span_raw(event), events);
}

static void log_hook_error(struct corpus *corpus, const struct visit *visit, struct str cause)
{
    event_log(corpus,
              (struct logged){"hook_error", visit->session, visit->project, .detail = cause});
}

static void say(struct hook_chore *chore, struct corpus *corpus, const struct seen_hook *hook)
{
    struct buf lines = BUF_INIT;
    db_script(&corpus->db, "knowledge/corpus#before_saying");
    for (const struct part *const *part = parts; *part; part++) {
        if ((*part)->say)
            (*part)->say(corpus, hook, &lines);
    }
    if (lines.len > 0) {
        join_answer(&chore->text, corpus, hook, chore->said, buf_str(&lines));
        event_log(corpus, (struct logged){"injected", hook->visit->session, hook->visit->project,
                                          .detail = buf_str(&lines)});
        corpus->has_changed = true;
    }
    if (clock_steady_ms() + MARGIN_MS >= chore->deadline_ms) {
        db_script(&corpus->db, "knowledge/corpus#unsay");
        buf_clear(&chore->text);
        log_hook_error(corpus, hook->visit, STR("its answer was not ready in time"));
    }
    buf_release(&lines);
}

static void follow_session(struct corpus *corpus, struct visit *visit, const struct seen_hook *hook)
{
    bool starts = str_is(hook->type, "SessionStart");
    if (starts || str_is(hook->type, "UserPromptSubmit"))
        CORPUS_RUN(corpus, "knowledge/sessions#go_on", TEXT_ARG(visit->session));
    bool keeps_context = span_is(span_get(hook->payload, "source"), "resume");
    if (hook->agent_id.len == 0 &&
        (str_is(hook->type, "PostCompact") || (starts && !keeps_context))) {
        visit->context_since = corpus->now;
        CORPUS_RUN(corpus, "knowledge/sessions#start_context", TEXT_ARG(visit->session),
                   TEXT_ARG(corpus->now));
    }
    struct str model = span_text(corpus->arena, span_get(hook->payload, "model"));
    if (model.len > 0 && hook->agent_id.len == 0)
        CORPUS_RUN(corpus, "knowledge/sessions#set_model", TEXT_ARG(visit->session),
                   TEXT_ARG(model));
}

static void see(struct hook_chore *chore, struct corpus *corpus, const struct records *records)
{
    const struct origin *origin = &records->last->origin;
    struct visit visit = {origin->session_id, origin->agent_source, origin->cwd};
    visit_find(corpus, &visit);
    chore->is_dormant = (!visit.is_written && !project_is_written(corpus, STR_EMPTY)) ||
                        privacy_withholds(corpus, &visit);
    if (chore->is_dormant)
        CORPUS_RUN(corpus, "knowledge/sessions#note_first_folder", TEXT_ARG(visit.session),
                   TEXT_ARG(visit.cwd));
    if (chore->is_dormant || privacy_excludes(corpus, origin->cwd))
        return;
    visit_keep(corpus, &visit);
    struct seen_hook hook = {
        .visit = &visit,
        .type = records->last->event.type,
        .agent_id = origin->agent_id,
        .payload = {chore->hook.body.ptr, chore->hook.body.len},
        .tokens_spent = tokens_of(chore->said.len),
    };
    follow_session(corpus, &visit, &hook);
    /* A prompt is only matched against memories; from other payloads parts would keep text. */
    if (corpus->privacy->omits_text && !str_is(hook.type, "UserPromptSubmit") &&
        !str_ends(hook.type, "Start"))
        hook.payload = (struct span){0};
    for (const struct record *record = records->first; record; record = record->next) {
        if (record->kind != RECORD_TOOL)
            continue;
        hook.tool = &record->tool;
        if (visit.is_written)
            step_note(corpus, &visit, record);
    }
    for (const struct part *const *part = parts; *part; part++) {
        if ((*part)->see_hook)
            (*part)->see_hook(corpus, &hook);
    }
    if (str_is(hook.type, "SessionEnd"))
        visit_end(corpus, &visit);
    if (clock_steady_ms() + MARGIN_MS < chore->deadline_ms)
        say(chore, corpus, &hook);
}

static int run_hook(struct chore *chore, struct corpus *corpus)
{
    struct hook_chore *hook = CONTAINER_OF(chore, struct hook_chore, chore);
    struct records records = {0};
    agents_read_hook(&hook->hook, &records);
    see(hook, corpus, &records);
    records_release(&records);
    return 0;
}

/* In a transaction of its own, since the hook's was rolled back. */
static int log_failure(struct chore *chore, struct corpus *corpus)
{
    struct visit visit = {CONTAINER_OF(chore, struct hook_chore, chore)->session};
    visit_find(corpus, &visit);
    log_hook_error(corpus, &visit, str_of(chore->failure.message));
    return 0;
}

static void answer(struct hook_chore *hook, struct str text)
{
    void (*answered)(struct str text, void *arg) = hook->answered;
    hook->answered = NULL;
    if (answered)
        answered(text, hook->arg);
}

static void on_late(uv_timer_t *timer)
{
    struct hook_chore *hook = timer->data;
    answer(hook, hook->said);
}

static void on_timer_closed(uv_handle_t *timer)
{
    struct hook_chore *hook = timer->data;
    buf_release(&hook->text);
    arena_release(&hook->chore.arena);
    free(hook);
}

static void on_hook_done(struct chore *chore)
{
    struct hook_chore *hook = CONTAINER_OF(chore, struct hook_chore, chore);
    struct knowledge *knowledge = chore->knowledge;
    knowledge_report(chore);
    if (knowledge->dormant.count >= DORMANT_MAX)
        map_release(&knowledge->dormant, NULL);
    if (hook->is_dormant && !chore->has_failed)
        map_put(&knowledge->dormant, hook->session, knowledge);
    answer(hook, chore->has_failed ? hook->said : str_or(buf_str(&hook->text), hook->said));
    if (chore->has_failed && chore->is_on_disk && chore->run == run_hook) {
        chore->run = log_failure;
        chore_submit(knowledge, chore);
    } else {
        uv_close((uv_handle_t *)&hook->timer, on_timer_closed);
    }
}

static bool is_listening(const struct knowledge *knowledge)
{
    return knowledge->is_used && knowledge->chores < CHORES_MAX &&
           feature_is_on(&knowledge->config->knowledge, FEATURE_KNOWLEDGE);
}

void knowledge_hook(struct knowledge *knowledge, const struct envelope *hook, struct str said,
                    int64_t patience_ms, void (*answered)(struct str text, void *arg), void *arg)
{
    struct span payload = {hook->body.ptr, hook->body.len};
    struct arena arena = {0};
    bool listens = is_listening(knowledge);
    struct str session = listens ? span_text(&arena, span_get(payload, "session_id")) : STR_EMPTY;
    if (!listens || map_get(&knowledge->dormant, session)) {
        arena_release(&arena);
        answered(said, arg);
        return;
    }
    const struct envelope copy = {STR_EMPTY, arena_copy(&arena, hook->source), hook->time_ms,
                                  arena_copy(&arena, hook->body)};
    struct hook_chore *chore = xmalloc(sizeof(*chore));
    *chore = (struct hook_chore){.hook = copy,
                                 .said = arena_copy(&arena, said),
                                 .session = session,
                                 .answered = answered,
                                 .arg = arg};
    chore->chore = (struct chore){run_hook, on_hook_done, .arena = arena};
    uv_timer_init(knowledge->loop, &chore->timer);
    chore->timer.data = chore;

    bool is_heard = knowledge->config->injects && reaches_model(hook_event_name(payload));
    int64_t limit_ms = is_heard ? hook_limit_ms(patience_ms) : 0;
    if (limit_ms > 0) {
        chore->deadline_ms = clock_steady_ms() + limit_ms;
        uv_update_time(knowledge->loop);
        uv_timer_start(&chore->timer, on_late, (uint64_t)limit_ms, 0);
    }
    chore_submit(knowledge, &chore->chore);
    if (limit_ms <= 0)
        answer(chore, said);
}

struct news_chore {
    struct chore chore;
    struct step_batch *steps;
};

static int run_news(struct chore *chore, struct corpus *corpus)
{
    steps_note(corpus, CONTAINER_OF(chore, struct news_chore, chore)->steps);
    return 0;
}

static void on_news_done(struct chore *chore)
{
    knowledge_report(chore);
    arena_release(&chore->arena);
    free(CONTAINER_OF(chore, struct news_chore, chore));
}

void knowledge_hear(const struct news *news, void *knowledge)
{
    struct knowledge *layer = knowledge;
    struct arena arena = {0};
    struct step_batch *steps =
        is_listening(layer) ? steps_copy(&arena, &news->records, &layer->dormant) : NULL;
    if (!steps)
        return;
    struct news_chore *chore = xmalloc(sizeof(*chore));
    *chore = (struct news_chore){{run_news, on_news_done, .arena = arena}, steps};
    chore_submit(layer, &chore->chore);
}
