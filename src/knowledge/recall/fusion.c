#include "fusion.h"

#include "../events.h"

#include <stdlib.h>

#define CANDIDATES 24
#define LISTS 4
#define RANK_OFFSET 60.0
#define LINKING_HITS 5
#define FAVORITE_BOOST 1.15
#define UTILITY_BOOST 0.10

static int by_merit(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->is_named != b->is_named)
        return a->is_named ? -1 : 1;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return str_compare(a->record.id, b->record.id);
}

static struct ranked *find(const struct ranking *ranking, struct str id)
{
    for (size_t i = 0; i < ranking->count; i++) {
        if (str_equal(ranking->items[i].record.id, id))
            return &ranking->items[i];
    }
    return NULL;
}

static struct ranked *enter(struct corpus *corpus, struct ranking *ranking, struct str id)
{
    struct ranked *entry = find(ranking, id);
    if (entry)
        return entry;
    entry = &ranking->items[ranking->count++];
    *entry = (struct ranked){0};
    search_index_get(corpus, id, &entry->record);
    return entry;
}

/* `place` counts from 0. */
static struct ranked *vote(struct corpus *corpus, struct ranking *ranking, struct str id,
                           size_t place)
{
    struct ranked *entry = enter(corpus, ranking, id);
    entry->score += 1 / (RANK_OFFSET + (double)place + 1);
    return entry;
}

static void add_nearest(struct corpus *corpus, const struct question *question,
                        struct ranking *ranking, size_t most)
{
    struct neighbour *nearest = arena_alloc(corpus->arena, most * sizeof(*nearest));
    size_t count = vectors_nearest(corpus, &question->scope, question->model, question->vector, 0,
                                   nearest, most);
    for (size_t i = 0; i < count; i++) {
        if (nearest[i].cosine >= question->least_cosine || find(ranking, nearest[i].id))
            vote(corpus, ranking, nearest[i].id, i)->by_vector = true;
    }
}

static void add_linked(struct corpus *corpus, const struct question *question,
                       struct ranking *ranking, size_t most)
{
    size_t linking = ranking->count < LINKING_HITS ? ranking->count : LINKING_HITS, place = 0;
    for (size_t i = 0; i < linking; i++) {
        const struct searched *from = &ranking->items[i].record;
        sqlite3_stmt *row =
            CORPUS_BIND(corpus, "knowledge/search#linked", SEARCH_SCOPE_ARGS(&question->scope),
                        TEXT_ARG(from->id), TEXT_ARG(from->project));
        while (db_next(&corpus->db, row)) {
            const struct ranked *known = find(ranking, db_bytes(row, 0));
            if (place < most && !(known && known->by_link))
                vote(corpus, ranking, db_bytes(row, 0), place++)->by_link = true;
        }
    }
}

static void add_named(struct corpus *corpus, const struct question *question,
                      struct ranking *ranking, size_t most)
{
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/search#named", SEARCH_SCOPE_ARGS(&question->scope),
                    TEXT_ARG(question->text), INT_ARG(most));
    while (db_next(&corpus->db, row))
        enter(corpus, ranking, db_bytes(row, 0))->is_named = true;
}

struct ranking fusion_rank(struct corpus *corpus, const struct question *question)
{
    size_t most = question->limit > CANDIDATES ? question->limit : CANDIDATES;
    struct ranking ranking = {arena_alloc(corpus->arena, LISTS * most * sizeof(*ranking.items))};
    struct search_hits hits = search_keywords(corpus, &question->scope, question->text, most);
    for (size_t i = 0; i < hits.count; i++)
        vote(corpus, &ranking, hits.items[i].id, i)->by_keywords = true;
    if (question->model.len > 0)
        add_nearest(corpus, question, &ranking, most);
    add_named(corpus, question, &ranking, most);
    qsort(ranking.items, ranking.count, sizeof(*ranking.items), by_merit);
    add_linked(corpus, question, &ranking, most);
    for (size_t i = 0; i < ranking.count; i++) {
        struct ranked *entry = &ranking.items[i];
        if (CORPUS_RUN(corpus, "knowledge/search#is_favorite", TEXT_ARG(entry->record.id)))
            entry->score *= FAVORITE_BOOST;
        entry->score *= 1 + UTILITY_BOOST * demand_utility(corpus, entry->record.id);
    }
    qsort(ranking.items, ranking.count, sizeof(*ranking.items), by_merit);
    return ranking;
}
