/* bm25 costs time for every row that holds any term, and a common word says next to nothing. So in
 * a large index the rarest terms are asked for first, as many as ROWS_MAX allows, and the others
 * only when those find too little. */
#include "index.h"
#include "terms.h"

#include "tma1/base/text.h"

#include <stdlib.h>

#define ROWS_MAX 3000
#define TEXT_MAX_BYTES 16384

struct term {
    struct str quoted;
    int64_t rows; /* counted no further than ROWS_MAX */
    size_t place;
};

static int by_rarity(const void *left, const void *right)
{
    const struct term *a = left, *b = right;
    if (a->rows != b->rows)
        return a->rows < b->rows ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

static bool is_hit(const struct search_hits *hits, struct str id)
{
    for (size_t i = 0; i < hits->count; i++) {
        if (str_equal(hits->items[i].id, id))
            return true;
    }
    return false;
}

static void add_matches(struct corpus *corpus, const struct search_scope *scope,
                        const struct term terms[], size_t count, struct search_hits *hits,
                        size_t most)
{
    struct buf match = BUF_INIT;
    for (size_t i = 0; i < count; i++)
        buf_printf(&match, "%s%s", i > 0 ? " OR " : "", terms[i].quoted.ptr);
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/search#match", SEARCH_SCOPE_ARGS(scope),
                    TEXT_ARG(buf_str(&match)), INT_ARG(ROWS_MAX), INT_ARG(most + hits->count));
    while (db_next(&corpus->db, row)) {
        struct str id = db_bytes(row, 0);
        if (hits->count < most && !is_hit(hits, id))
            hits->count += search_index_get(corpus, id, &hits->items[hits->count]);
    }
    buf_release(&match);
}

struct search_hits search_keywords(struct corpus *corpus, const struct search_scope *scope,
                                   struct str text, size_t most)
{
    struct search_hits hits = {arena_alloc(corpus->arena, (most + 1) * sizeof(*hits.items))};
    struct str quoted[TERMS_MAX];
    struct term terms[TERMS_MAX];
    size_t count = terms_of_query(corpus->arena, text_cut(text, TEXT_MAX_BYTES), quoted);
    if (count == 0)
        return hits;
    bool is_large =
        db_number(&corpus->db, db_bind(&corpus->db, "knowledge/search#count", NULL, 0)) > ROWS_MAX;
    for (size_t i = 0; i < count; i++) {
        terms[i] = (struct term){quoted[i], .place = i};
        if (is_large)
            terms[i].rows = CORPUS_NUMBER(corpus, "knowledge/search#rows_with", TEXT_ARG(quoted[i]),
                                          INT_ARG(ROWS_MAX));
    }
    qsort(terms, count, sizeof(*terms), by_rarity);
    size_t rare = 0;
    for (int64_t rows = 0; rare < count && (rows += terms[rare].rows) < ROWS_MAX;)
        rare++;
    if (rare > 0)
        add_matches(corpus, scope, terms, rare, &hits, most);
    if (rare < count && hits.count < most)
        add_matches(corpus, scope, terms + rare, count - rare, &hits, most);
    return hits;
}
