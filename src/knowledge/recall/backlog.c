/* A round is a chore, which stores the last vectors and picks the next texts, and then a call. A
 * provider refuses a whole batch for one text that is too long for its model. The texts are then
 * sent one by one, the refused one shorter each time, so that it cannot hold up the rest. */
#include "embedder.h"

#include "tma1/base/hash.h"
#include "tma1/base/text.h"

#include <stdlib.h>
#include <string.h>

#define GATHER_MS 200
#define FIRST_PAUSE_MS MS_PER_SECOND
#define LONGEST_PAUSE_MS (10 * MS_PER_MINUTE)
#define CALL_MS (2 * MS_PER_MINUTE)
#define SHORTEST_CHARS 250

struct backlog {
    struct knowledge *knowledge;
    uv_timer_t timer;
    bool is_working;
    bool was_woken; /* while it was working */
    int64_t pause_ms;
    struct error failure;
    uint64_t settings; /* a hash of those in force */
    size_t singles;    /* texts still to be sent alone */

    struct chore chore;
    struct str model;
    bool picks;
    struct embeddable items[EMBEDDING_BATCH_MAX];
    struct embedding call;
    struct arena spent; /* the previous round's */
};

static void start_round(struct backlog *backlog, bool picks);

static bool is_stopped(const struct backlog *backlog)
{
    return backlog->knowledge->backlog != backlog;
}

static void on_timer_closed(uv_handle_t *timer)
{
    free(timer->data);
}

static void on_due(uv_timer_t *timer)
{
    struct backlog *backlog = timer->data;
    struct knowledge *knowledge = backlog->knowledge;
    if (!embedder_is_set(knowledge) ||
        !feature_is_on(&knowledge->config->knowledge, FEATURE_KNOWLEDGE))
        return;
    /* A write may be fetching its own vector. */
    if (embedder_is_busy(knowledge)) {
        uv_timer_start(timer, on_due, GATHER_MS, 0);
        return;
    }
    backlog->is_working = true;
    backlog->call.count = 0;
    start_round(backlog, true);
}

static void rest(struct backlog *backlog)
{
    arena_release(&backlog->chore.arena);
    backlog->is_working = false;
    if (is_stopped(backlog))
        uv_close((uv_handle_t *)&backlog->timer, on_timer_closed);
    else if (backlog->pause_ms > 0 || backlog->was_woken)
        uv_timer_start(&backlog->timer, on_due, (uint64_t)backlog->pause_ms + GATHER_MS, 0);
}

static void note_failure(struct backlog *backlog, const struct error *failure)
{
    if (!is_stopped(backlog) && strcmp(failure->message, backlog->failure.message) != 0)
        log_warn("cannot embed", LOG_TEXT("error", failure->message));
    backlog->failure = *failure;
    backlog->pause_ms = backlog->pause_ms > 0 ? 2 * backlog->pause_ms : FIRST_PAUSE_MS;
    if (backlog->pause_ms > LONGEST_PAUSE_MS)
        backlog->pause_ms = LONGEST_PAUSE_MS;
}

static void forget_failure(struct backlog *backlog)
{
    backlog->pause_ms = 0;
    backlog->failure = (struct error){0};
}

static void on_embedded(struct embedding *call)
{
    struct backlog *backlog = CONTAINER_OF(call, struct backlog, call);
    bool is_refused = call->status == 400 || call->status == 413 || call->status == 422;
    /* Some local servers answer a text that is too long as a fault of their own. */
    bool may_be_too_long = is_refused || call->status == 500;
    size_t chars = text_count(call->texts[0]);
    if (is_stopped(backlog)) {
        rest(backlog);
    } else if (!call->has_failed) {
        forget_failure(backlog);
        backlog->singles -= backlog->singles > 0;
        start_round(backlog, true);
    } else if (may_be_too_long && (call->count > 1 || chars > SHORTEST_CHARS) &&
               embedder_is_set(backlog->knowledge)) {
        if (call->count > 1)
            backlog->singles = call->count;
        else
            call->texts[0] = text_head(call->texts[0], chars / 2);
        call->count = 1;
        embedder_ask(backlog->knowledge, call);
    } else {
        note_failure(backlog, &call->failure);
        call->count = is_refused ? 1 : 0;
        start_round(backlog, false);
    }
}

static int store_and_pick(struct chore *chore, struct corpus *corpus)
{
    struct backlog *backlog = CONTAINER_OF(chore, struct backlog, chore);
    struct embedding *call = &backlog->call;
    for (size_t i = 0; i < call->count; i++)
        vectors_put(corpus, &backlog->items[i], call->model, call->vectors[i]);
    corpus->has_changed = call->count > 0;
    size_t most = backlog->singles > 0 ? 1 : EMBEDDING_BATCH_MAX;
    call->count =
        backlog->picks ? vectors_missing(corpus, backlog->model, backlog->items, most) : 0;
    for (size_t i = 0; i < call->count; i++)
        call->texts[i] = backlog->items[i].text;
    return 0;
}

static void on_picked(struct chore *chore)
{
    struct backlog *backlog = CONTAINER_OF(chore, struct backlog, chore);
    struct knowledge *knowledge = backlog->knowledge;
    arena_release(&backlog->spent);
    if (chore->has_failed)
        note_failure(backlog, &chore->failure);
    else if (backlog->picks && backlog->call.count == 0)
        forget_failure(backlog);
    if (chore->has_failed || backlog->call.count == 0 || is_stopped(backlog) ||
        !embedder_is_set(knowledge) ||
        !feature_is_on(&knowledge->config->knowledge, FEATURE_KNOWLEDGE))
        rest(backlog);
    else
        embedder_ask(knowledge, &backlog->call);
}

static void start_round(struct backlog *backlog, bool picks)
{
    const char *model = embedding_model(&backlog->knowledge->config->embedding);
    backlog->was_woken = false;
    backlog->picks = picks;
    backlog->spent = backlog->chore.arena;
    backlog->chore = (struct chore){store_and_pick, on_picked};
    backlog->model = arena_copy(&backlog->chore.arena, str_of(model));
    chore_submit(backlog->knowledge, &backlog->chore);
}

static uint64_t hash_of_settings(const struct embedding_config *config)
{
    struct hash hash = {0};
    hash_add_int(&hash, config->provider);
    hash_add(&hash, str_of(config->url));
    hash_add(&hash, str_of(config->model));
    hash_add(&hash, str_of(config->api_key));
    return hash.low;
}

void backlog_wake(struct knowledge *knowledge)
{
    struct backlog *backlog = knowledge->backlog;
    if (!backlog)
        return;
    uint64_t settings = hash_of_settings(&knowledge->config->embedding);
    if (settings != backlog->settings) {
        backlog->settings = settings;
        forget_failure(backlog);
        uv_timer_stop(&backlog->timer);
    }
    backlog->was_woken = true;
    if (embedder_is_set(knowledge) && !backlog->is_working &&
        !uv_is_active((uv_handle_t *)&backlog->timer))
        uv_timer_start(&backlog->timer, on_due, GATHER_MS, 0);
}

void backlog_hurry(struct knowledge *knowledge)
{
    if (knowledge->backlog)
        knowledge->backlog->settings = 0;
    backlog_wake(knowledge);
}

const char *backlog_failure(const struct knowledge *knowledge)
{
    return knowledge->backlog ? knowledge->backlog->failure.message : "";
}

void backlog_start(struct knowledge *knowledge)
{
    if (knowledge->config->temporary)
        return;
    struct backlog *backlog = xmalloc(sizeof(*backlog));
    *backlog = (struct backlog){
        .knowledge = knowledge,
        .call = {.timeout_ms = CALL_MS, .arena = &backlog->chore.arena, .done = on_embedded},
    };
    uv_timer_init(knowledge->loop, &backlog->timer);
    backlog->timer.data = backlog;
    knowledge->backlog = backlog;
    backlog_wake(knowledge);
}

void backlog_stop(struct knowledge *knowledge)
{
    struct backlog *backlog = knowledge->backlog;
    knowledge->backlog = NULL;
    if (backlog && !backlog->is_working)
        rest(backlog);
}
