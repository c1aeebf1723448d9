/* When the gardener runs, and how its proposals are listed and decided. */
#include "../errand.h"
#include "../page.h"
#include "../parts.h"
#include "round.h"

#include <errno.h>
#include <stdlib.h>

#define FIRST_ROUND_MS (20 * MS_PER_SECOND)

struct gardener {
    uv_timer_t timer;
    struct knowledge *knowledge;
};

struct round_chore {
    struct chore chore;
    struct round round;
    bool has_more;
};

static int run_round(struct chore *chore, struct corpus *corpus)
{
    struct round_chore *work = CONTAINER_OF(chore, struct round_chore, chore);
    work->has_more = round_step(corpus, &work->round);
    return 0;
}

static void on_round_step(struct chore *chore)
{
    struct round_chore *work = CONTAINER_OF(chore, struct round_chore, chore);
    if (work->has_more && !chore->has_failed && !chore->knowledge->is_closing) {
        chore_submit(chore->knowledge, chore);
        return;
    }
    knowledge_report(chore);
    arena_release(&chore->arena);
    free(work);
}

static void on_timer(uv_timer_t *timer)
{
    struct knowledge *knowledge = CONTAINER_OF(timer, struct gardener, timer)->knowledge;
    if (!feature_is_on(&knowledge->config->knowledge, FEATURE_GARDENER))
        return;
    struct round_chore *work = xmalloc(sizeof(*work));
    *work = (struct round_chore){{run_round, on_round_step}};
    chore_submit(knowledge, &work->chore);
}

static void start(struct knowledge *knowledge)
{
    if (knowledge->config->temporary)
        return;
    struct gardener *gardener = knowledge->gardener = xmalloc(sizeof(*gardener));
    gardener->knowledge = knowledge;
    uv_timer_init(knowledge->loop, &gardener->timer);
    uv_timer_start(&gardener->timer, on_timer, FIRST_ROUND_MS, MS_PER_HOUR);
}

static void on_timer_closed(uv_handle_t *timer)
{
    free(CONTAINER_OF(timer, struct gardener, timer));
}

static void stop(struct knowledge *knowledge)
{
    if (knowledge->gardener)
        uv_close((uv_handle_t *)&knowledge->gardener->timer, on_timer_closed);
    knowledge->gardener = NULL;
}

static int list_proposals(struct errand *errand)
{
    static const char *const statuses[] = {"pending", "applied", "dismissed",
                                           "hidden",  "all",     NULL};
    struct corpus *corpus = errand->corpus;
    const struct arguments *arguments = &errand->arguments;
    struct db_arg scope;
    int status = choice_find(str_or(argument_trimmed(arguments, "status"), STR("pending")),
                             statuses, "status", &errand->err);
    if (status < 0 || errand_scope_to_list(errand, &scope) < 0)
        return -1;
    const struct db_arg in_status = TEXT_ARG(str_of(statuses[status])),
                        of_kind = TEXT_ARG(argument_trimmed(arguments, "kind"));
    page_write_columns(errand, "proposals",
                       CORPUS_BIND(corpus, "knowledge/proposals#list", scope, in_status, of_kind,
                                   TEXT_ARG(argument_trimmed(arguments, "cursor"))),
                       page_limit(arguments));
    write_int(&errand->out, "total",
              CORPUS_NUMBER(corpus, "knowledge/proposals#count", scope, in_status, of_kind));
    sqlite3_stmt *round = db_bind(&corpus->db, "knowledge/proposals#last_round", NULL, 0);
    while (db_next(&corpus->db, round))
        db_write_columns(&errand->out, round);
    return 0;
}

static int garden_now(struct errand *errand)
{
    if (!errand->context) {
        errand->context = arena_alloc(errand->corpus->arena, sizeof(struct round));
        *(struct round *)errand->context = (struct round){0};
    }
    if (!round_step(errand->corpus, errand->context))
        return list_proposals(errand);
    errand_yield(errand, garden_now);
    return 0;
}

enum verdict_on_proposal {
    APPLY,
    DISMISS,
    HIDE,
    UNHIDE,
    UNDO
};

static const char *const decision_names[] = {"apply", "dismiss", "hide", "unhide", "undo", NULL};

static const struct {
    const char *from[3];
    const char *to;
    const char *event;
} decisions[] = {
    [APPLY] = {{"pending", "dismissed"}, "applied", "proposal_applied"},
    [DISMISS] = {{"pending"}, "dismissed", "proposal_dismissed"},
    [HIDE] = {{"pending", "dismissed"}, "hidden", "proposal_hidden"},
    [UNHIDE] = {{"hidden"}, "pending", "proposal_unhidden"},
    [UNDO] = {{"applied", "dismissed"}, "pending", "proposal_undone"},
};

static int decide(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    struct proposal proposal;
    int decision = choice_find(argument_trimmed(&errand->arguments, "action"), decision_names,
                               "action", &errand->err);
    if (decision < 0 || proposal_find(corpus, argument_trimmed(&errand->arguments, "id"), &proposal,
                                      &errand->err) < 0)
        return -1;
    if (!str_is_any(proposal.status, decisions[decision].from))
        return error_set_code(&errand->err, EBUSY, "cannot %s a proposal that is %s",
                              decision_names[decision], proposal.status.ptr);
    if (decision == APPLY && proposal_apply(corpus, &errand->visit, &proposal, &errand->err) < 0)
        return error_wrap(&errand->err, "cannot apply it");
    if (decision == UNDO && str_is(proposal.status, "applied")) {
        if (proposal_undo(corpus, &errand->visit, &proposal, &errand->err) < 0)
            return error_wrap(&errand->err, "cannot undo it");
        proposal.result = STR_EMPTY;
    }
    proposal_decide(corpus, &errand->visit, &proposal, decisions[decision].to,
                    decisions[decision].event);
    write_text(&errand->out, "id", proposal.id);
    write_text(&errand->out, "status", str_of(decisions[decision].to));
    write_text(&errand->out, "summary", proposal.summary);
    write_text_if_any(&errand->out, "result", proposal.result);
    return 0;
}

#define LISTING \
    { \
        {"status"}, {"kind"}, {"limit", ARGUMENT_NUMBER}, \
        { \
            "cursor" \
        } \
    }
#define DECISION \
    { \
        {"action", ARGUMENT_TEXT, "apply, dismiss, hide, unhide or undo", true}, \
        { \
            "id", .is_required = true \
        } \
    }

static const struct operation operations[] = {
    {"proposals", list_proposals, .parameters = LISTING},
    {"proposal", decide, .writes = true, .parameters = DECISION},
    {"garden_now", garden_now, .writes = true, .parameters = LISTING},
    {"garden", decide, .writes = true, .feature = FEATURE_GARDEN_TOOL,
     .tool = "Decides one of the gardener's proposals, which list shows.", .parameters = DECISION},
    {NULL},
};

const struct part garden_part = {operations, .open = round_prepare, .start = start, .stop = stop};
