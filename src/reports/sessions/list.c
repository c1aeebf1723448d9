/* Selects, orders and writes the list of sessions, with forks under their ancestors. */
#include "tma1/reports/session_list.h"

#include "list_reads.h"

#include "tma1/base/clock.h"
#include "tma1/reports/session_row.h"
#include "tma1/store/result.h"

#include <stdlib.h>

#define FORK_DEPTH_MAX 256

struct entry {
    struct session_row row;
    bool has_worked; /* it made a call that the filter selects */
    bool is_selected;
    int64_t rank;
    struct entry *head; /* the selected ancestor that it is listed under, or NULL */
    struct entry *first_fork;
    struct entry *next_fork;
};

struct listing {
    const struct session_list *list;
    const struct filter *filter;
    struct arena arena;
    struct map by_key;
    struct map roots; /* those of the filter's project */
    struct entry **entries;
    size_t count;
    size_t capacity;
};

static struct str key_of(struct listing *listing, struct str agent, struct str id)
{
    return arena_printf(&listing->arena, "%.*s %.*s", STR_ARG(agent), STR_ARG(id));
}

static void read_entries(struct listing *listing, struct str body)
{
    struct session_row row;
    for (struct span_cursor rows = result_rows(body);
         session_row_next(&rows, &listing->arena, &row);) {
        struct entry *entry = arena_alloc(&listing->arena, sizeof(*entry));
        row.subagents = 0;
        *entry = (struct entry){.row = row};
        listing->entries = xgrow((void *)listing->entries, &listing->capacity, listing->count + 1,
                                 sizeof(struct entry *));
        listing->entries[listing->count++] = entry;
        map_put(&listing->by_key, key_of(listing, row.agent, row.id), entry);
    }
}

/* The entry that the next row names in its first two cells. NULL after the last. */
static struct entry *next_named(struct listing *listing, struct span_cursor *rows)
{
    struct span cells[2];
    while (result_next_row(rows, cells, COUNT_OF(cells))) {
        struct str agent = span_text(&listing->arena, cells[0]);
        struct str id = span_text(&listing->arena, cells[1]);
        struct entry *entry = map_get(&listing->by_key, key_of(listing, agent, id));
        if (entry)
            return entry;
    }
    return NULL;
}

static bool holds_word(struct str text, struct str word)
{
    for (; text.len >= word.len; text = str_skip(text, 1)) {
        if (str_is_nocase(str_head(text, word.len), word.ptr))
            return true;
    }
    return false;
}

static bool holds_words(struct listing *listing, const struct session_row *row)
{
    struct str rest = listing->list->words, piece;
    while (str_split(&rest, ' ', &piece)) {
        struct str word = arena_copy(&listing->arena, piece);
        if (!holds_word(row->title, word) && !holds_word(row->cwd, word) &&
            !holds_word(row->branch, word) && !str_starts(row->id, word.ptr))
            return false;
    }
    return true;
}

/* A session that made no call in the range is selected if it began or ended there. */
static bool fits_filter(const struct listing *listing, const struct session_row *row)
{
    const struct filter *filter = listing->filter;
    struct str branch = listing->list->branch;
    bool spans_range = row->start_ms < filter->from_ms && row->last_ms >= filter->before_ms;
    return filter->models.len == 0 && !spans_range &&
           (filter->project.len == 0 || map_get(&listing->roots, row->project_root)) &&
           (branch.len == 0 || str_equal(branch, row->branch));
}

static bool is_empty(const struct session_row *row)
{
    return row->title.len == 0 && row->tool_calls == 0 && row->spent.calls == 0 &&
           row->spent.cost == 0 && !spending_knows_output(&row->spent);
}

static int64_t rank_of(const struct session_row *row, enum session_order order)
{
    const int64_t ranks[] = {
        [SESSIONS_BY_RECENT] = row->last_ms,
        [SESSIONS_BY_COST] = row->spent.cost,
        [SESSIONS_BY_DURATION] = row->last_ms - row->start_ms,
        [SESSIONS_BY_TOOLS] = row->tool_calls,
        [SESSIONS_BY_FAILURES] = row->failed_tool_calls + row->spent.failed_calls,
    };
    return ranks[order];
}

static void note_root(struct str root, void *arg)
{
    struct listing *listing = arg;
    map_put(&listing->roots, root, listing);
}

static void select_entries(struct listing *listing)
{
    const struct filter *filter = listing->filter;
    if (filter->project.len > 0)
        projects_select(&filter->projects, buf_str(&filter->project), note_root, listing);
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        struct entry *entry = listing->entries[i];
        entry->is_selected = (entry->has_worked || fits_filter(listing, &entry->row)) &&
                             !is_empty(&entry->row) && holds_words(listing, &entry->row);
        entry->rank = rank_of(&entry->row, listing->list->order);
        if (entry->is_selected)
            listing->entries[kept++] = entry;
    }
    listing->count = kept;
}

/* Sessions that name each other as parent have no head, and so stand alone. */
static struct entry *head_of(struct listing *listing, const struct entry *entry)
{
    struct entry *head = NULL;
    for (int depth = 0; depth < FORK_DEPTH_MAX; depth++) {
        struct entry *parent = NULL;
        if (entry->row.parent_id.len > 0)
            parent =
                map_get(&listing->by_key, key_of(listing, entry->row.agent, entry->row.parent_id));
        if (!parent || !parent->is_selected)
            return head;
        entry = head = parent;
    }
    return NULL;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
    if (a->rank != b->rank)
        return a->rank > b->rank ? -1 : 1;
    if (a->row.last_ms != b->row.last_ms)
        return a->row.last_ms > b->row.last_ms ? -1 : 1;
    int order = str_compare(a->row.id, b->row.id);
    return order ? order : str_compare(a->row.agent, b->row.agent);
}

static void arrange(struct listing *listing)
{
    for (size_t i = 0; i < listing->count && !listing->list->is_flat; i++) {
        struct entry *entry = listing->entries[i];
        entry->head = head_of(listing, entry);
        if (entry->head && entry->rank > entry->head->rank)
            entry->head->rank = entry->rank;
    }
    if (listing->count > 0)
        qsort((void *)listing->entries, listing->count, sizeof(struct entry *), compare_entries);
    for (size_t i = listing->count; i-- > 0;) {
        struct entry *entry = listing->entries[i];
        if (entry->head) {
            entry->next_fork = entry->head->first_fork;
            entry->head->first_fork = entry;
        }
    }
}

static void write_total(struct writer *out, const struct listing *listing)
{
    struct session_row sum = {0};
    int64_t duration_ms = 0;
    for (size_t i = 0; i < listing->count; i++) {
        const struct session_row *row = &listing->entries[i]->row;
        spending_add(&sum.spent, &row->spent);
        sum.tool_calls += row->tool_calls;
        sum.failed_tool_calls += row->failed_tool_calls;
        sum.subagents += row->subagents;
        duration_ms += row->last_ms - row->start_ms;
    }
    write_open(out, "total", '{');
    write_int(out, "sessions", (int64_t)listing->count);
    spending_write(out, &sum.spent);
    write_int(out, "tool_calls", sum.tool_calls);
    write_int(out, "failed_tool_calls", sum.failed_tool_calls);
    write_int(out, "subagents", sum.subagents);
    write_int(out, "duration_ms", duration_ms);
    write_close(out, '}');
}

static void write_entry(struct writer *out, const struct entry *entry,
                        const struct projects *projects, int64_t now_ms)
{
    write_open(out, NULL, '{');
    session_row_write(out, &entry->row, projects, now_ms);
    write_open(out, "children", '[');
    for (const struct entry *fork = entry->first_fork; fork; fork = fork->next_fork) {
        write_open(out, NULL, '{');
        session_row_write(out, &fork->row, projects, now_ms);
        write_close(out, '}');
    }
    write_close(out, ']');
    write_close(out, '}');
}

static void write_page(struct writer *out, const struct listing *listing)
{
    const struct session_list *list = listing->list;
    int64_t now_ms = clock_now_ms(), position = 0;
    write_open(out, "sessions", '[');
    for (size_t i = 0; i < listing->count; i++) {
        if (listing->entries[i]->head)
            continue;
        if (position >= list->skip && position < list->skip + list->limit)
            write_entry(out, listing->entries[i], &listing->filter->projects, now_ms);
        position++;
    }
    write_close(out, ']');
    write_int(out, "count", position);
}

void session_list_write(struct writer *out, const struct session_list *list,
                        const struct filter *filter, const struct str bodies[SESSION_LIST_READS])
{
    struct listing listing = {.list = list, .filter = filter};
    struct entry *entry;
    read_entries(&listing, bodies[READ_ROWS]);
    struct span_cursor rows = result_rows(bodies[READ_WORKING]);
    while ((entry = next_named(&listing, &rows)))
        entry->has_worked = true;
    rows = result_rows(bodies[READ_SUBAGENTS]);
    while ((entry = next_named(&listing, &rows)))
        entry->row.subagents++;
    select_entries(&listing);
    arrange(&listing);

    write_open(out, NULL, '{');
    write_page(out, &listing);
    write_total(out, &listing);
    write_close(out, '}');
    free((void *)listing.entries);
    map_release(&listing.by_key, NULL);
    map_release(&listing.roots, NULL);
    arena_release(&listing.arena);
}
