#include "shares.h"

#include "tma1/store/result.h"

#include <stdlib.h>

static const char *const shortfall_names[SHORT_COUNT] = {
    [SHORT_UNCOMMITTED] = "uncommitted",
    [SHORT_NOT_FOUND] = "not_found",
    [SHORT_NO_EDIT] = "no_edit",
    [SHORT_NO_REPOSITORY] = "no_repository",
};

static void release_share(void *share)
{
    map_release(&((struct share *)share)->sessions, NULL);
}

void shares_release(struct shares *shares)
{
    map_release(&shares->commits, release_share);
    for (size_t i = 0; i < SHORT_COUNT; i++)
        release_share(&shares->shortfalls[i]);
    buf_release(&shares->unreadable.text);
    arena_release(&shares->arena);
}

struct share *shares_of_commit(struct shares *shares, struct str root,
                               const struct revision *commit)
{
    struct arena *arena = &shares->arena;
    char *key = xasprintf("%.*s %.*s", STR_ARG(commit->id), STR_ARG(root));
    struct share *share = map_get(&shares->commits, str_of(key));
    if (!share) {
        share = arena_alloc(arena, sizeof(*share));
        *share = (struct share){*commit, arena_copy(arena, root)};
        share->commit.id = arena_copy(arena, commit->id);
        share->commit.subject = arena_copy(arena, commit->subject);
        share->commit.author = arena_copy(arena, commit->author);
        map_put(&shares->commits, str_of(key), share);
    }
    free(key);
    return share;
}

static void add_measures(int64_t sum[], const int64_t part[])
{
    for (size_t i = 0; i < USAGE_MEASURE_COUNT; i++)
        sum[i] += part[i];
}

void shares_add(struct shares *shares, struct share *share, const struct session_share *call)
{
    struct session_share *session = map_get(&share->sessions, call->id);
    if (!session) {
        session = arena_alloc(&shares->arena, sizeof(*session));
        *session = (struct session_share){arena_copy(&shares->arena, call->id),
                                          arena_copy(&shares->arena, call->agent)};
        map_put(&share->sessions, call->id, session);
    }
    add_measures(session->measures, call->measures);
    add_measures(share->measures, call->measures);
}

/* The map's values in order. The caller frees the array. */
static void **sorted_values(const struct map *map, int (*compare)(const void *, const void *))
{
    void **values = (void **)xcalloc(map->count + 1, sizeof(void *));
    for (size_t i = 0, at = 0; i < map->count; i++)
        values[i] = map_next(map, &at, NULL);
    qsort((void *)values, map->count, sizeof(void *), compare);
    return values;
}

static int dearest_first(const void *left, const void *right)
{
    const struct session_share *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->measures[USAGE_COST] != b->measures[USAGE_COST])
        return a->measures[USAGE_COST] > b->measures[USAGE_COST] ? -1 : 1;
    return str_compare(a->id, b->id);
}

static int latest_first(const void *left, const void *right)
{
    const struct share *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->commit.authored_ms != b->commit.authored_ms)
        return a->commit.authored_ms > b->commit.authored_ms ? -1 : 1;
    int order = str_compare(a->commit.id, b->commit.id);
    return order != 0 ? order : str_compare(a->project_root, b->project_root);
}

/* As further members of an object that has some. */
static void write_share(struct writer *out, const struct share *share, const struct map *titles)
{
    buf_add_char(&out->text, ',');
    usage_add_measures(&out->text, share->measures);
    void **sessions = sorted_values(&share->sessions, dearest_first);
    write_open(out, "sessions", '[');
    for (size_t i = 0; i < share->sessions.count; i++) {
        const struct session_share *session = sessions[i];
        write_open(out, NULL, '{');
        write_text(out, "session", session->id);
        write_text(out, "agent", session->agent);
        write_text(out, "title", str_of(map_get(titles, session->id)));
        buf_add_char(&out->text, ',');
        usage_add_measures(&out->text, session->measures);
        write_close(out, '}');
    }
    write_close(out, ']');
    free((void *)sessions);
}

static void write_sum(struct writer *out, const char *name, const int64_t measures[])
{
    write_open(out, name, '{');
    usage_add_measures(&out->text, measures);
    write_close(out, '}');
}

static void write_commits(struct writer *out, const struct shares *shares,
                          const struct projects *projects, const struct map *titles, int64_t sum[])
{
    void **commits = sorted_values(&shares->commits, latest_first);
    write_open(out, "commits", '[');
    for (size_t i = 0; i < shares->commits.count; i++) {
        const struct share *share = commits[i];
        if (share->sessions.count == 0)
            continue;
        write_open(out, NULL, '{');
        revision_write(out, &share->commit);
        write_text(out, "project", projects_name(projects, share->project_root));
        write_text(out, "project_root", share->project_root);
        write_share(out, share, titles);
        write_close(out, '}');
        add_measures(sum, share->measures);
    }
    write_close(out, ']');
    free((void *)commits);
}

static void write_shortfalls(struct writer *out, const struct shares *shares,
                             const struct map *titles, int64_t sum[])
{
    write_open(out, "no_commit", '[');
    for (size_t i = 0; i < SHORT_COUNT; i++) {
        const struct share *share = &shares->shortfalls[i];
        if (share->sessions.count == 0)
            continue;
        write_open(out, NULL, '{');
        write_text(out, "reason", str_of(shortfall_names[i]));
        write_share(out, share, titles);
        write_close(out, '}');
        add_measures(sum, share->measures);
    }
    write_close(out, ']');
}

void shares_write(struct shares *shares, const struct commits_question *question, struct str titles,
                  struct writer *out)
{
    struct map by_session = {0};
    struct span cells[2];
    for (struct span_cursor rows = result_rows(titles);
         result_next_row(&rows, cells, COUNT_OF(cells));)
        map_put(&by_session, span_text(&shares->arena, cells[0]),
                (void *)span_text(&shares->arena, cells[1]).ptr);
    int64_t committed[USAGE_MEASURE_COUNT] = {0}, rest[USAGE_MEASURE_COUNT] = {0};
    write_open(out, NULL, '{');
    write_text(out, "timezone", str_of(zone_name(question->zone)));
    write_commits(out, shares, &question->filter->projects, &by_session, committed);
    write_shortfalls(out, shares, &by_session, rest);
    write_sum(out, "committed", committed);
    write_sum(out, "not_committed", rest);
    add_measures(committed, rest);
    write_sum(out, "total", committed);
    write_open(out, "unreadable", '[');
    buf_add_str(&out->text, buf_str(&shares->unreadable.text));
    write_close(out, ']');
    write_bool(out, "older_edits_left_out", shares->lacks_older_edits);
    write_close(out, '}');
    map_release(&by_session, NULL);
}
