#include "operations.h"

#include "../events.h"
#include "../memory/cited.h"
#include "../memory/reconcile.h"
#include "../projects.h"
#include "fusion.h"
#include "terms.h"

#include "tma1/base/text.h"

#include <errno.h>

#define LIMIT_DEFAULT 10
#define LIMIT_MAX 100
#define REPLY_TOKENS 1000
#define QUERY_WAITS_MS (5 * MS_PER_SECOND)
#define QUERY_EMBEDDED_CHARS 1000
#define QUERY_LOGGED_BYTES 500
/* An agent can pass over a weak hit at a glance; a page of results should hold few. */
#define AGENT_LEAST_COSINE 0.2
#define OWNER_LEAST_COSINE 0.3

struct recall {
    struct awaited_vector vector;
    struct question question;
    bool has_words;
};

static int take_types(struct errand *errand, unsigned *types)
{
    static const char *const plurals[] = {"memories", "notes", "tasks", "trials",
                                          "findings", "all",   NULL};
    struct text_list given = argument_list(&errand->arguments, "in");
    *types = given.count > 0 ? 0 : SEARCHED_ALL;
    for (size_t i = 0; i < given.count; i++) {
        struct str place =
            str_is_nocase(given.items[i], "handoffs") ? STR("findings") : given.items[i];
        int type = choice_find(place, searched_type_names, "", NULL);
        if (type < 0 && (type = choice_find(place, plurals, "place", &errand->err)) < 0)
            return -1;
        *types |= type == SEARCHED_TYPE_COUNT ? SEARCHED_ALL : SEARCHED_BIT(type);
    }
    if (!feature_is_on(&errand->corpus->settings, FEATURE_TRIALS))
        *types &= ~SEARCHED_BIT(SEARCHED_TRIAL);
    return *types ? 0 : error_set_code(&errand->err, EINVAL, "trials are switched off");
}

static int take_scope(struct errand *errand, struct search_scope *scope)
{
    scope->has_all_projects = errand_wants_all_projects(errand);
    if (errand_scope_to_read(errand, &scope->project) < 0 || take_types(errand, &scope->types) < 0)
        return -1;
    struct str given = argument_trimmed(&errand->arguments, "kind");
    if (given.len == 0)
        return 0;
    int kind = choice_find(given, item_kinds, "kind", &errand->err);
    if (kind < 0)
        return -1;
    scope->kind = str_of(item_kinds[kind]);
    scope->types &= SEARCHED_BIT(str_is(scope->kind, NOTE_KIND) ? SEARCHED_NOTE : SEARCHED_MEMORY);
    if (scope->types == 0)
        return error_set_code(&errand->err, EINVAL, "'kind' contradicts 'in'; leave one out");
    return 0;
}

/* An agent pays for each word, so what its request implies is left out. */
static void write_hit(struct errand *errand, const struct ranked *hit)
{
    const struct recall *recall = errand->context;
    const struct searched *record = &hit->record;
    struct writer *out = &errand->out;
    bool is_owner = errand->asker.is_owner;
    write_open(out, NULL, '{');
    write_text(out, "id", record->id);
    write_text(out, "kind", str_or(record->kind, str_of(searched_type_names[record->type])));
    write_text_if_any(out, "name", record->name);
    write_text_if_any(out, "title", record->title);
    write_text_if_any(out, "description", record->description);
    write_text_if_any(out, "status", record->status);
    if (is_owner || !str_equal(record->project, recall->question.scope.project))
        write_text(out, "project", project_name(record->project));
    cited_write_warning(out, errand->corpus, record->id);
    if (is_owner) {
        write_real(out, "score", hit->score);
        write_bool(out, "by_keywords", hit->by_keywords);
        write_bool(out, "by_vector", hit->by_vector);
        write_bool(out, "by_link", hit->by_link);
    }
    write_close(out, '}');
}

/* Returns how many it wrote. */
static size_t write_hits(struct errand *errand, struct ranking ranking, size_t limit, bool has_more)
{
    struct writer *out = &errand->out;
    size_t shown = 0;
    write_open(out, "hits", '[');
    for (; shown < ranking.count && shown < limit; shown++) {
        size_t before = out->text.len;
        write_hit(errand, &ranking.items[shown]);
        if (!errand->asker.is_owner && shown > 0 && tokens_of(out->text.len) > REPLY_TOKENS) {
            buf_set_len(&out->text, before);
            break;
        }
    }
    write_close(out, ']');
    write_bool(out, "truncated", has_more || shown < ranking.count);
    return shown;
}

static int browse(struct errand *errand, const struct question *question)
{
    struct corpus *corpus = errand->corpus;
    struct ranking newest = {arena_alloc(corpus->arena, question->limit * sizeof(*newest.items))};
    int64_t total = 0;
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/search#newest", SEARCH_SCOPE_ARGS(&question->scope));
    for (; db_next(&corpus->db, row); total++) {
        struct ranked entry = {0};
        if (newest.count < question->limit &&
            search_index_get(corpus, db_bytes(row, 0), &entry.record))
            newest.items[newest.count++] = entry;
    }
    write_hits(errand, newest, question->limit, total > (int64_t)newest.count);
    write_int(&errand->out, "total", total);
    return 0;
}

static int answer(struct errand *errand)
{
    struct corpus *corpus = errand->corpus;
    struct recall *recall = errand->context;
    struct question *question = &recall->question;
    const struct embedding *call = &recall->vector.call;
    if (recall->vector.was_asked && !call->has_failed) {
        question->model = call->model;
        question->vector = call->vectors[0];
    }
    write_text(&errand->out, "searched_by",
               str_of(question->model.len > 0 ? "keywords and vectors" : "keywords"));
    if (recall->vector.was_asked && call->has_failed)
        write_text(&errand->out, "degraded", str_of(call->failure.message));

    struct ranking ranking = fusion_rank(corpus, question);
    size_t shown = write_hits(errand, ranking, question->limit, false);
    struct str query = text_cut(question->text, QUERY_LOGGED_BYTES);
    for (size_t i = 0; i < shown; i++)
        demand_note(corpus, &errand->visit, ranking.items[i].record.id, DEMAND_HIT, query);
    if (shown == 0 && errand->visit.session.len > 0 && recall->has_words)
        event_log(corpus, (struct logged){"miss", errand->visit.session, question->scope.project,
                                          .detail = query});
    return 0;
}

static int start(struct errand *errand, bool wants_vectors)
{
    struct corpus *corpus = errand->corpus;
    struct recall *recall = arena_alloc(corpus->arena, sizeof(*recall));
    *recall = (struct recall){0};
    errand->context = recall;
    struct question *question = &recall->question;
    question->text = argument_trimmed(&errand->arguments, "query");
    question->limit = (size_t)argument_limit(&errand->arguments, "limit", LIMIT_DEFAULT, LIMIT_MAX);
    question->least_cosine = errand->asker.is_owner ? OWNER_LEAST_COSINE : AGENT_LEAST_COSINE;
    if (take_scope(errand, &question->scope) < 0)
        return -1;
    if (question->text.len == 0 && question->scope.kind.len == 0)
        return error_set_code(&errand->err, EINVAL, "give a 'query', or a 'kind' to list");
    if (question->text.len == 0)
        return browse(errand, question);

    struct str terms[TERMS_MAX];
    recall->has_words = terms_of_query(corpus->arena, question->text, terms) > 0;
    unsigned embedded = SEARCHED_BIT(SEARCHED_MEMORY) | SEARCHED_BIT(SEARCHED_NOTE);
    if (!wants_vectors || !recall->has_words || !corpus->is_on_disk ||
        !(question->scope.types & embedded))
        return answer(errand);
    errand_await_vector(errand, text_head(question->text, QUERY_EMBEDDED_CHARS), QUERY_WAITS_MS,
                        answer);
    return 0;
}

int recall_run(struct errand *errand)
{
    return reconcile_defers(errand, recall_run) ? 0 : start(errand, true);
}

int recall_for_owner(struct errand *errand)
{
    if (reconcile_defers(errand, recall_for_owner))
        return 0;
    return start(errand, !argument_switch(&errand->arguments, "keywords_only"));
}
