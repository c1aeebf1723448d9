#include "matching.h"

#include "../events.h"
#include "terms.h"

#include "tma1/base/clock.h"
#include "tma1/base/text.h"

#include <math.h>
#include <stdlib.h>

#define PROMPT_BYTES_MAX 16384
#define SHARED_WORDS_MIN 2
#define SCORE_MIN 1.5
#define UTILITY_BOOST 0.15
/* With fewer, a young project's memories could barely match. */
#define MEMORIES_AT_LEAST 20
#define CANDIDATES_MAX 64
#define DEAD_ENTRIES_MIN 1024
#define BATCH_ROWS 64
/* After this a hook does with the index as it is. */
#define HOOK_REFRESHES_MS 100

struct scope {
    size_t live;
};

struct memory {
    struct str id;
    struct scope *scope; /* NULL once it has changed or gone */
    size_t words;
    double weight; /* these two are zero between searches */
    size_t shared;
};

struct postings {
    struct memory **memories;
    size_t count;
    size_t capacity;
};

struct prompt_index {
    struct arena arena;
    struct map scopes;   /* by project */
    struct map memories; /* the live ones, by id */
    struct map postings; /* by word */
    size_t dead;
    struct str loaded_to; /* an id, while the first load is under way */
    bool is_loaded;
};

static void free_postings(void *value)
{
    struct postings *postings = value;
    free(postings->memories);
    free(postings);
}

static void post(struct postings *postings, struct memory *memory)
{
    postings->memories = xgrow(postings->memories, &postings->capacity, postings->count + 1,
                               sizeof(struct memory *));
    postings->memories[postings->count++] = memory;
}

void matching_release(struct corpus *corpus)
{
    struct prompt_index *index = corpus->prompt_index;
    if (!index)
        return;
    map_release(&index->scopes, free);
    map_release(&index->memories, NULL);
    map_release(&index->postings, free_postings);
    arena_release(&index->arena);
    free(index);
    corpus->prompt_index = NULL;
}

/* A row is an id, and then for an active memory its project and its text. */
static void take_row(struct prompt_index *index, sqlite3_stmt *row)
{
    struct memory *memory = map_remove(&index->memories, db_bytes(row, 0));
    if (memory) {
        memory->scope->live--;
        memory->scope = NULL;
        index->dead++;
    }
    if (sqlite3_column_type(row, 1) == SQLITE_NULL)
        return;
    struct map words = {0};
    terms_collect(&words, db_bytes(row, 2));
    memory = arena_alloc(&index->arena, sizeof(*memory));
    *memory = (struct memory){
        arena_copy(&index->arena, db_bytes(row, 0)),
        map_get_or_add(&index->scopes, db_bytes(row, 1), sizeof(struct scope)), words.count};
    memory->scope->live++;
    map_put(&index->memories, memory->id, memory);
    struct str word;
    for (size_t at = 0; map_next(&words, &at, &word);)
        post(map_get_or_add(&index->postings, word, sizeof(struct postings)), memory);
    map_release(&words, NULL);
}

static void load_batch(struct corpus *corpus, struct prompt_index *index)
{
    size_t count = 0;
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/matching#after", TEXT_ARG(index->loaded_to),
                                    INT_ARG(BATCH_ROWS));
    while (db_next(&corpus->db, row)) {
        take_row(index, row);
        if (++count == BATCH_ROWS)
            index->loaded_to = arena_copy(&index->arena, db_bytes(row, 0));
    }
    index->is_loaded = count < BATCH_ROWS;
}

/* Returns true when there may be more. */
static bool follow_batch(struct corpus *corpus, struct prompt_index *index)
{
    size_t count = 0;
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/matching#changed", INT_ARG(BATCH_ROWS));
    for (; db_next(&corpus->db, row); count++)
        take_row(index, row);
    CORPUS_RUN(corpus, "knowledge/matching#forget_changes", INT_ARG(count));
    return count == BATCH_ROWS;
}

bool matching_refresh(struct corpus *corpus, int64_t ms)
{
    const struct prompt_index *old = corpus->prompt_index;
    if (old && old->dead > old->memories.count + DEAD_ENTRIES_MIN)
        matching_release(corpus);
    if (!corpus->prompt_index)
        corpus->prompt_index = xcalloc(1, sizeof(*corpus->prompt_index));
    struct prompt_index *index = corpus->prompt_index;
    int64_t deadline_ms = clock_steady_ms() + ms;
    bool has_more;
    do {
        if (!index->is_loaded)
            load_batch(corpus, index);
        has_more = !index->is_loaded || follow_batch(corpus, index);
    } while (has_more && clock_steady_ms() < deadline_ms);
    if (corpus->db.failed)
        matching_release(corpus);
    return has_more;
}

struct search {
    const struct scope *own; /* either may be NULL */
    const struct scope *global;
    double memories;
    struct postings touched;
};

static bool is_in_scope(const struct search *search, const struct memory *memory)
{
    return memory->scope && (memory->scope == search->own || memory->scope == search->global);
}

static void weigh_word(struct search *search, const struct postings *postings)
{
    size_t holders = 0;
    for (size_t i = 0; i < postings->count; i++)
        holders += is_in_scope(search, postings->memories[i]);
    double idf = 1 + log(search->memories / (double)(1 + holders));
    for (size_t i = 0; i < postings->count; i++) {
        struct memory *memory = postings->memories[i];
        if (!is_in_scope(search, memory))
            continue;
        if (memory->shared++ == 0)
            post(&search->touched, memory);
        memory->weight += idf;
    }
}

struct candidate {
    struct str id;
    double score;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return str_compare(b->id, a->id);
}

/* Returns how many pass, best first. */
static size_t score(struct corpus *corpus, const struct matching *matching,
                    struct candidate **candidates)
{
    const struct prompt_index *index = corpus->prompt_index;
    struct search search = {.global = map_get(&index->scopes, STR_EMPTY)};
    if (matching->project.len > 0)
        search.own = map_get(&index->scopes, matching->project);
    size_t live = (search.own ? search.own->live : 0) + (search.global ? search.global->live : 0);
    search.memories = fmax((double)live, MEMORIES_AT_LEAST);

    struct map words = {0};
    terms_collect(&words, text_cut(matching->prompt, PROMPT_BYTES_MAX));
    struct str word;
    for (size_t at = 0; map_next(&words, &at, &word);) {
        const struct postings *postings = map_get(&index->postings, word);
        if (postings)
            weigh_word(&search, postings);
    }
    map_release(&words, NULL);

    size_t count = 0;
    *candidates = arena_alloc(corpus->arena, (search.touched.count + 1) * sizeof(**candidates));
    for (size_t i = 0; i < search.touched.count; i++) {
        struct memory *memory = search.touched.memories[i];
        double value = memory->weight / sqrt((double)memory->words);
        if (memory->shared >= SHARED_WORDS_MIN && value >= SCORE_MIN)
            (*candidates)[count++] = (struct candidate){memory->id, value};
        memory->weight = 0;
        memory->shared = 0;
    }
    free(search.touched.memories);
    qsort(*candidates, count, sizeof(**candidates), compare_candidates);
    return count;
}

struct picks matching_find(struct corpus *corpus, const struct matching *matching)
{
    struct picks picks = {arena_alloc(corpus->arena, MATCHES_MAX * sizeof(struct pick))};
    matching_refresh(corpus, HOOK_REFRESHES_MS);
    if (!corpus->prompt_index)
        return picks;
    struct candidate *candidates;
    size_t count = score(corpus, matching, &candidates);
    if (count > CANDIDATES_MAX)
        count = CANDIDATES_MAX;
    for (size_t i = 0; i < count; i++)
        candidates[i].score *= 1 + UTILITY_BOOST * demand_utility(corpus, candidates[i].id);
    qsort(candidates, count, sizeof(*candidates), compare_candidates);
    for (size_t i = 0; i < count && picks.count < MATCHES_MAX; i++) {
        struct pick *pick = &picks.items[picks.count];
        if (pick_find(corpus, candidates[i].id, pick) &&
            !matching->skips(corpus, pick, matching->arg))
            picks.count++;
    }
    picks.total = picks.count;
    return picks;
}
