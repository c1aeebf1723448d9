#include "vectors.h"

#include "../memory/reconcile.h"

#include "tma1/base/text.h"

#include <math.h>
#include <string.h>

#define LANES 8
#define TWINS_OF_ONE_MAX 8

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(float) == 4,
               "vectors are stored as they lie in memory, as little-endian float32");

bool vector_normalise(struct vector vector)
{
    double sum = 0;
    for (size_t i = 0; i < vector.count; i++)
        sum += (double)vector.values[i] * vector.values[i];
    if (!isfinite(sum) || sum <= 0)
        return false;
    for (size_t i = 0; i < vector.count; i++)
        vector.values[i] = (float)(vector.values[i] / sqrt(sum));
    return true;
}

/* `stored` may lie at any address. Separate sums let the compiler add them side by side. */
static double dot(struct vector vector, const char *stored)
{
    float sums[LANES] = {0}, block[LANES];
    size_t at = 0;
    for (; at + LANES <= vector.count; at += LANES) {
        memcpy(block, stored + at * sizeof(float), sizeof(block));
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += vector.values[at + lane] * block[lane];
    }
    double sum = 0;
    for (; at < vector.count; at++) {
        memcpy(block, stored + at * sizeof(float), sizeof(float));
        sum += vector.values[at] * block[0];
    }
    for (size_t lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

static size_t read_embeddable(struct corpus *corpus, sqlite3_stmt *row, struct embeddable items[])
{
    size_t count = 0;
    for (; db_next(&corpus->db, row); count++) {
        struct str text = text_head(db_bytes(row, 1), EMBEDDED_MAX_CHARS);
        items[count] =
            (struct embeddable){corpus_column(corpus, row, 0), arena_copy(corpus->arena, text),
                                sqlite3_column_int64(row, 2)};
    }
    return count;
}

bool vectors_text_of(struct corpus *corpus, struct str id, struct embeddable *item)
{
    return read_embeddable(corpus, CORPUS_BIND(corpus, "knowledge/vectors#text", TEXT_ARG(id)),
                           item);
}

size_t vectors_missing(struct corpus *corpus, struct str model, struct embeddable items[],
                       size_t most)
{
    size_t count = 0;
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/vectors#missing", TEXT_ARG(model), INT_ARG(most));
    while (db_next(&corpus->db, row))
        count += vectors_text_of(corpus, db_bytes(row, 0), &items[count]);
    return count;
}

void vectors_put(struct corpus *corpus, const struct embeddable *item, struct str model,
                 struct vector vector)
{
    if (!CORPUS_RUN(corpus, "knowledge/vectors#mark", TEXT_ARG(item->id), INT_ARG(item->text_hash),
                    TEXT_ARG(model)))
        return;
    CORPUS_RUN(corpus, "knowledge/vectors#forget", TEXT_ARG(item->id));
    CORPUS_RUN(corpus, "knowledge/vectors#forget_twins", TEXT_ARG(item->id));
    struct str bytes = {(const char *)vector.values, vector.count * sizeof(float)};
    if (vector.count > 0)
        CORPUS_RUN(corpus, "knowledge/vectors#put", TEXT_ARG(item->id), TEXT_ARG(model),
                   INT_ARG(vector.count), BLOB_ARG(bytes));
}

static bool is_nearer(double cosine, struct str id, const struct neighbour *than)
{
    return cosine > than->cosine || (cosine == than->cosine && str_compare(id, than->id) < 0);
}

size_t vectors_nearest(struct corpus *corpus, const struct search_scope *scope, struct str model,
                       struct vector to, double least, struct neighbour nearest[], size_t most)
{
    size_t count = 0;
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/vectors#in_scope", SEARCH_SCOPE_ARGS(scope),
                                    TEXT_ARG(model), INT_ARG(to.count));
    while (db_next(&corpus->db, row)) {
        struct str id = db_bytes(row, 0), stored = db_bytes(row, 1);
        double cosine = stored.len == to.count * sizeof(float) ? dot(to, stored.ptr) : NAN;
        if (!(cosine >= least) || (count == most && !is_nearer(cosine, id, &nearest[most - 1])))
            continue;
        size_t place = count < most ? count++ : most - 1;
        for (; place > 0 && is_nearer(cosine, id, &nearest[place - 1]); place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = (struct neighbour){arena_copy(corpus->arena, id), cosine};
    }
    return count;
}

static bool compare_next(struct corpus *corpus)
{
    sqlite3_stmt *row = db_bind(&corpus->db, "knowledge/vectors#uncompared", NULL, 0);
    if (!db_next(&corpus->db, row))
        return false;
    struct str id = corpus_column(corpus, row, 0), model = corpus_column(corpus, row, 1);
    const struct search_scope scope = {corpus_column(corpus, row, 2),
                                       SEARCHED_BIT(SEARCHED_MEMORY)};
    struct str bytes = db_bytes(row, 3);
    struct vector vector = {arena_alloc(corpus->arena, bytes.len + 1), bytes.len / sizeof(float)};
    memcpy(vector.values, bytes.ptr, bytes.len);
    db_finish(row);

    struct neighbour nearest[TWINS_OF_ONE_MAX];
    size_t count =
        vectors_nearest(corpus, &scope, model, vector, TWIN_COSINE_MIN, nearest, COUNT_OF(nearest));
    for (size_t i = 0; i < count; i++)
        CORPUS_RUN(corpus, "knowledge/vectors#add_twin", TEXT_ARG(id), TEXT_ARG(nearest[i].id),
                   REAL_ARG(nearest[i].cosine));
    CORPUS_RUN(corpus, "knowledge/vectors#set_compared", TEXT_ARG(id));
    return true;
}

bool twins_compare_some(struct corpus *corpus)
{
    int64_t deadline_ms = clock_steady_ms() + SLICE_MS;
    while (compare_next(corpus)) {
        if (clock_steady_ms() >= deadline_ms)
            return true;
    }
    return false;
}

struct twins twins_above(struct corpus *corpus, double cosine, size_t most)
{
    struct twins twins = {arena_alloc(corpus->arena, (most + 1) * sizeof(*twins.items))};
    sqlite3_stmt *row =
        CORPUS_BIND(corpus, "knowledge/vectors#twins", REAL_ARG(cosine), INT_ARG(most));
    while (db_next(&corpus->db, row))
        twins.items[twins.count++] =
            (struct twin){corpus_column(corpus, row, 0), corpus_column(corpus, row, 1),
                          sqlite3_column_double(row, 2)};
    return twins;
}
