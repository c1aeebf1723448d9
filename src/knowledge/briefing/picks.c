#include "picks.h"

#include "../events.h"
#include "../memory/cited.h"

#include "tma1/perception/quote.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RECENCY_HALF_LIFE_MS (14 * MS_PER_DAY)
#define RECENCY_WEIGHT 0.6
#define UTILITY_WEIGHT 0.4
#define UNSET_STAGE_PINNED_MS (7 * MS_PER_DAY)
#define MISHAP_COUNTS_MS (30 * MS_PER_DAY)
#define FAVORITES_MAX 200
/* By utility, this many times more candidates are taken from each side of the sum. */
#define CANDIDATE_FACTOR 2
#define LINE_PART_MAX 640
#define CHANGES_MAX_BYTES 120

/* When a project has enough demand to be ordered by it. */
#define MATURE_AFTER_MS (14 * MS_PER_DAY)
#define MATURE_WINDOW_MS (30 * MS_PER_DAY)
#define MATURE_EVENTS 20
#define MATURE_MEMORIES 10

/* The values of the expression that items_briefed indexes. */
static const char *const group_names[] = {
    [PICK_CONSTRAINTS] = "constraint",
    [PICK_STAGES] = "stage",
    [PICK_CONVENTIONS] = "convention",
    [PICK_OTHERS] = "other",
};

static bool is_mature(struct corpus *corpus, struct str project)
{
    if (!CORPUS_RUN(corpus, "knowledge/briefing#demand_before", TEXT_ARG(project),
                    TEXT_ARG(corpus_time(corpus, -MATURE_AFTER_MS))))
        return false;
    struct map memories = {0};
    int64_t events = 0;
    bool has_enough = false;
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/briefing#demand_since", TEXT_ARG(project),
                                    TEXT_ARG(corpus_time(corpus, -MATURE_WINDOW_MS)));
    while (!has_enough && db_next(&corpus->db, row)) {
        map_put(&memories, db_bytes(row, 0), corpus);
        has_enough = ++events >= MATURE_EVENTS && memories.count >= MATURE_MEMORIES;
    }
    db_finish(row);
    map_release(&memories, NULL);
    return has_enough;
}

bool picks_follow_utility(struct corpus *corpus, struct str project)
{
    enum ordering ordering = corpus->settings.ordering;
    ordering_parse(CORPUS_TEXT(corpus, "knowledge/briefing#ordering", TEXT_ARG(project)),
                   &ordering);
    return ordering == ORDERING_ON || (ordering == ORDERING_AUTO && is_mature(corpus, project));
}

/* The columns are those of the view briefed_items. */
static struct pick pick_of_row(struct corpus *corpus, sqlite3_stmt *row)
{
    struct pick pick = {
        .id = corpus_column(corpus, row, 0),
        .name = corpus_column(corpus, row, 1),
        .kind = corpus_column(corpus, row, 2),
        .description = corpus_column(corpus, row, 3),
        .stage_status = corpus_column(corpus, row, 4),
        .stage_gate = corpus_column(corpus, row, 5),
        .is_favorite = sqlite3_column_int(row, 7) != 0,
    };
    clock_parse(db_bytes(row, 6), &pick.updated_ms);
    return pick;
}

bool pick_find(struct corpus *corpus, struct str id, struct pick *pick)
{
    sqlite3_stmt *row = CORPUS_BIND(corpus, "knowledge/briefing#by_id", TEXT_ARG(id));
    if (!db_next(&corpus->db, row))
        return false;
    *pick = pick_of_row(corpus, row);
    db_finish(row);
    return true;
}

struct gathering {
    struct corpus *corpus;
    bool by_utility;
    struct map seen; /* by id */
    struct pick *items;
    size_t count;
    size_t capacity;
};

static double rank_of(const struct gathering *gathering, const struct pick *pick)
{
    struct corpus *corpus = gathering->corpus;
    if (!gathering->by_utility)
        return (double)pick->updated_ms;
    double age = fmax(0, (double)(corpus->now_ms - pick->updated_ms));
    return RECENCY_WEIGHT * exp2(-age / (double)RECENCY_HALF_LIFE_MS) +
           UTILITY_WEIGHT * demand_utility(corpus, pick->id);
}

static void gather(struct gathering *gathering, sqlite3_stmt *row, bool is_cited)
{
    while (db_next(&gathering->corpus->db, row)) {
        if (map_put(&gathering->seen, db_bytes(row, 0), gathering))
            continue;
        struct pick pick = pick_of_row(gathering->corpus, row);
        pick.is_cited = is_cited;
        pick.rank = rank_of(gathering, &pick);
        gathering->items =
            xgrow(gathering->items, &gathering->capacity, gathering->count + 1, sizeof(pick));
        gathering->items[gathering->count++] = pick;
    }
}

static enum pick_group group_of(struct str kind)
{
    enum pick_group group = 0;
    while (group < PICK_OTHERS && !str_is(kind, group_names[group]))
        group++;
    return group;
}

static size_t count_of(struct corpus *corpus, struct str scope, enum pick_group group)
{
    int64_t count = 0;
    for (const char *const *kind = item_kinds; !str_is(str_of(*kind), NOTE_KIND); kind++) {
        if (group_of(str_of(*kind)) == group)
            count += CORPUS_NUMBER(corpus, "knowledge/briefing#count", TEXT_ARG(scope),
                                   TEXT_ARG(str_of(*kind)));
    }
    return (size_t)count;
}

/* Returns how many the scope has in that group. */
static size_t gather_scope(struct gathering *gathering, struct str scope, enum pick_group group,
                           size_t most)
{
    struct corpus *corpus = gathering->corpus;
    const struct db_arg in = TEXT_ARG(scope), of = TEXT_ARG(str_of(group_names[group]));
    if (group == PICK_STAGES) {
        const struct db_arg since = TEXT_ARG(corpus_time(corpus, -UNSET_STAGE_PINNED_MS));
        gather(gathering,
               CORPUS_BIND(corpus, "knowledge/briefing#stages", in, since, INT_ARG(most)), false);
        return (size_t)CORPUS_NUMBER(corpus, "knowledge/briefing#stage_count", in, since);
    }
    if (group == PICK_CONSTRAINTS) {
        const struct db_arg since = TEXT_ARG(corpus_time(corpus, -MISHAP_COUNTS_MS));
        gather(gathering, CORPUS_BIND(corpus, "knowledge/briefing#cited", in, since), true);
    }
    const struct db_arg limit = INT_ARG(gathering->by_utility ? most * CANDIDATE_FACTOR : most);
    gather(gathering,
           CORPUS_BIND(corpus, "knowledge/briefing#favorites", in, of, INT_ARG(FAVORITES_MAX)),
           false);
    gather(gathering, CORPUS_BIND(corpus, "knowledge/briefing#newest", in, of, limit), false);
    if (gathering->by_utility)
        gather(gathering, CORPUS_BIND(corpus, "knowledge/briefing#most_wanted", in, of, limit),
               false);
    return count_of(corpus, scope, group);
}

static int compare_picks(const void *left, const void *right)
{
    const struct pick *a = left, *b = right;
    if (a->is_favorite != b->is_favorite)
        return a->is_favorite ? -1 : 1;
    if (a->is_cited != b->is_cited)
        return a->is_cited ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank > b->rank ? -1 : 1;
    return str_compare(b->id, a->id);
}

struct picks picks_load(struct corpus *corpus, struct str project, enum pick_group group,
                        size_t most, bool by_utility)
{
    struct gathering gathering = {corpus, by_utility};
    size_t total = gather_scope(&gathering, STR_EMPTY, group, most);
    if (project.len > 0)
        total += gather_scope(&gathering, project, group, most);
    size_t bytes = gathering.count * sizeof(struct pick);
    struct picks picks = {arena_alloc(corpus->arena, bytes + 1), gathering.count, total};
    if (gathering.items) {
        memcpy(picks.items, gathering.items, bytes);
        qsort(picks.items, picks.count, sizeof(struct pick), compare_picks);
    }
    free(gathering.items);
    map_release(&gathering.seen, NULL);
    return picks;
}

struct str pick_line(struct corpus *corpus, const struct pick *pick, const char *note)
{
    struct arena *arena = corpus->arena;
    struct buf line = BUF_INIT;
    buf_add_cstr(&line, quote_line(arena, pick->name, LINE_PART_MAX));
    if (*note)
        buf_printf(&line, " (%s)", note);
    if (pick->stage_status.len > 0)
        buf_printf(&line, " (%s%s%s)", pick->stage_status.ptr,
                   pick->stage_gate.len > 0 ? ", gate: " : "", pick->stage_gate.ptr);
    if (pick->description.len > 0)
        buf_printf(&line, ": %s", quote_line(arena, pick->description, LINE_PART_MAX));
    struct str changes = cited_refresh(corpus, pick->id);
    if (changes.len > 0)
        buf_printf(&line, " [may be stale: %s]", quote_line(arena, changes, CHANGES_MAX_BYTES));
    return arena_take(arena, &line);
}

struct str pick_name(struct corpus *corpus, const struct pick *pick)
{
    return arena_printf(corpus->arena, "%s%s", quote_line(corpus->arena, pick->name, LINE_PART_MAX),
                        cited_refresh(corpus, pick->id).len > 0 ? " [may be stale]" : "");
}
