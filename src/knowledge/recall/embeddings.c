/* Errands that call the provider. */
#include "operations.h"

#include "../events.h"
#include "../projects.h"

#include <math.h>

#define SIMILAR_COSINE 0.83
#define SIMILAR_MAX 3
#define WRITE_WAITS_MS (3 * MS_PER_SECOND)
#define CHECK_WAITS_MS (20 * MS_PER_SECOND)

static void on_vector(struct embedding *call)
{
    struct awaited_vector *awaited = CONTAINER_OF(call, struct awaited_vector, call);
    errand_resume(awaited->errand, awaited->step);
}

static void ask_for_vector(struct errand *errand)
{
    struct awaited_vector *awaited = errand->context;
    awaited->was_asked = embedder_is_set(errand->chore.knowledge);
    if (awaited->was_asked)
        embedder_ask(errand->chore.knowledge, &awaited->call);
    else
        errand_resume(errand, awaited->step);
}

void errand_await_vector(struct errand *errand, struct str text, uint64_t timeout_ms,
                         int (*step)(struct errand *errand))
{
    *(struct awaited_vector *)errand->context = (struct awaited_vector){
        .call = {{text}, 1, timeout_ms, true, &errand->chore.arena, on_vector},
        .errand = errand,
        .step = step,
    };
    errand->then = ask_for_vector;
}

struct saved {
    struct awaited_vector vector;
    struct embeddable item;
};

static int write_similar(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    const struct saved *saved = errand->context;
    const struct embedding *call = &saved->vector.call;
    struct searched self, other;
    if (!saved->vector.was_asked || call->has_failed ||
        !search_index_get(corpus, saved->item.id, &self))
        return 0;
    vectors_put(corpus, &saved->item, call->model, call->vectors[0]);
    const struct search_scope scope = {self.project, SEARCHED_BIT(self.type)};
    struct neighbour nearest[SIMILAR_MAX + 1];
    size_t count = vectors_nearest(corpus, &scope, call->model, call->vectors[0], SIMILAR_COSINE,
                                   nearest, COUNT_OF(nearest));
    size_t shown = 0;
    for (size_t i = 0; i < count && shown < SIMILAR_MAX; i++) {
        if (str_equal(nearest[i].id, self.id) || !search_index_get(corpus, nearest[i].id, &other))
            continue;
        if (shown++ == 0)
            write_open(&errand->out, "similar", '[');
        write_open(&errand->out, NULL, '{');
        write_text(&errand->out, "name", other.name);
        write_text(&errand->out, "project", project_name(other.project));
        write_text(&errand->out, "description", other.description);
        write_real(&errand->out, "cosine", round(nearest[i].cosine * 1000) / 1000);
        write_close(&errand->out, '}');
    }
    if (shown > 0)
        write_close(&errand->out, ']');
    return 0;
}

void recall_report_similar(struct errand *errand, struct str id)
{
    struct saved *saved = arena_alloc(errand->corpus->arena, sizeof(*saved));
    errand->context = saved;
    if (vectors_text_of(errand->corpus, id, &saved->item))
        errand_await_vector(errand, saved->item.text, WRITE_WAITS_MS, write_similar);
}

struct status {
    struct awaited_vector vector;
    bool calls;
    struct str model; /* empty with no provider */
};

static int write_counts(struct errand *errand)
{
    const struct status *status = errand->context;
    const struct embedding *call = &status->vector.call;
    if (status->vector.was_asked) {
        write_bool(&errand->out, "ok", !call->has_failed);
        if (call->has_failed)
            write_text(&errand->out, "error", str_of(call->failure.message));
        else
            write_int(&errand->out, "dimensions", (int64_t)call->vectors[0].count);
    }
    sqlite3_stmt *row =
        CORPUS_BIND(errand->corpus, "knowledge/vectors#counts", TEXT_ARG(status->model));
    while (db_next(&errand->corpus->db, row))
        db_write_columns(&errand->out, row);
    return 0;
}

/* The settings are the loop's. */
static void write_settings(struct errand *errand)
{
    struct status *status = errand->context;
    struct knowledge *knowledge = errand->chore.knowledge;
    const struct embedding_config *config = &knowledge->config->embedding;
    write_text(&errand->out, "provider", str_of(embedding_providers[config->provider].name));
    if (embedder_is_set(knowledge)) {
        status->model = arena_copy(&errand->chore.arena, str_of(embedding_model(config)));
        write_text(&errand->out, "model", status->model);
        write_text(&errand->out, "url", str_of(embedding_url(config)));
        write_text_if_any(&errand->out, "backlog_error", str_of(backlog_failure(knowledge)));
    }
    if (status->calls)
        ask_for_vector(errand);
    else
        errand_resume(errand, write_counts);
}

static int report_status(struct errand *errand, bool calls)
{
    struct status *status = arena_alloc(errand->corpus->arena, sizeof(*status));
    *status = (struct status){.calls = calls};
    errand->context = status;
    errand_await_vector(errand, STR("a check of the connection"), CHECK_WAITS_MS, write_counts);
    status->vector.call.is_optional = false;
    errand->then = write_settings;
    return 0;
}

int recall_embedding_status(struct errand *errand)
{
    return report_status(errand, false);
}

int recall_embedding_check(struct errand *errand)
{
    return report_status(errand, true);
}

static void hurry(struct errand *errand)
{
    backlog_hurry(errand->chore.knowledge);
    write_settings(errand);
}

/* The old vectors serve until the new ones come. */
int recall_reembed(struct errand *errand)
{
    db_script(&errand->corpus->db, "knowledge/vectors#want_all");
    event_log(errand->corpus, (struct logged){"reembed"});
    report_status(errand, false);
    errand->then = hurry;
    return 0;
}
