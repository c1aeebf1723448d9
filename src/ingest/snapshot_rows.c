/* One slice of a database: the rows of its feeds whose version is not the one that was read. */
#include "snapshot.h"

#include <errno.h>
#include <string.h>

/* Merging a row costs about as much as reading this many bytes. */
#define ROW_COST_BYTES 1024

struct walk {
    struct snapshot *snapshot;
    const struct feed *feed;
    struct feed_row at;
};

static struct hash subject_of(struct hash above, struct row_cursor *row)
{
    hash_add(&above, row_bytes(row, "key"));
    return above;
}

static bool is_news(const struct walk *walk, struct hash subject, struct row_cursor *row)
{
    return !snapshot_has_mark(walk->snapshot, subject, row_bytes(row, "version"));
}

/* Returns false when there was no budget left for it, or the database failed. */
static bool read_row(struct walk *walk)
{
    struct snapshot *snapshot = walk->snapshot;
    if (snapshot->budget <= 0)
        return false;
    int64_t before = database_bytes_read(walk->at.database);
    walk->feed->read(&snapshot->file, &walk->at, &snapshot->records);
    snapshot->budget -= ROW_COST_BYTES + database_bytes_read(walk->at.database) - before;
    return database_check(walk->at.database, NULL) == 0;
}

/* Each of the following returns whether it came to the end. */
static bool read_members(struct walk *walk, struct hash group)
{
    struct row_cursor *row =
        DATABASE_QUERY(walk->at.database, walk->feed->members, row_bytes(walk->at.group, "key"));
    walk->at.row = row;
    while (row_next(row)) {
        struct hash subject = subject_of(group, row);
        if (!is_news(walk, subject, row))
            continue;
        if (!read_row(walk))
            return false;
        snapshot_add_mark(walk->snapshot, subject, row_bytes(row, "version"));
    }
    return database_check(walk->at.database, NULL) == 0;
}

static bool read_feed(struct walk *walk, struct row_cursor *list)
{
    struct snapshot *snapshot = walk->snapshot;
    struct hash name = {0};
    hash_add(&name, str_of(walk->feed->list));
    hash_add(&name, str_of(walk->feed->members));
    walk->at.group = list;
    walk->at.row = list;
    while (row_next(list)) {
        struct hash subject = subject_of(name, list);
        if (!is_news(walk, subject, list))
            continue;
        memset(snapshot->file.state, 0, snapshot->agent->state_size);
        if (!(walk->feed->members ? read_members(walk, subject) : read_row(walk)))
            return false;
        snapshot_add_mark(snapshot, subject, row_bytes(list, "version"));
    }
    return true;
}

static struct row_cursor *start_list(struct snapshot *snapshot, struct database *database,
                                     const struct feed *feed, int64_t *progress)
{
    if (!feed->progress)
        return database_query(database, feed->list, NULL, 0);
    struct row_cursor *row = database_query(database, feed->progress, NULL, 0);
    row_next(row);
    *progress = row_int(row, "version");
    return DATABASE_QUERY(
        database, feed->list,
        arena_printf(&snapshot->records.arena, "%lld", (long long)snapshot->position.mark.offset));
}

static bool read_feeds(struct snapshot *snapshot, struct database *database, bool *is_understood,
                       int64_t *progress)
{
    bool fits = false;
    for (const struct feed *feed = snapshot->agent->feeds; feed->list; feed++) {
        if ((feed->is_fallback && fits) || (feed->within && !strstr(snapshot->path, feed->within)))
            continue;
        struct row_cursor *list = start_list(snapshot, database, feed, progress);
        fits = list && (!feed->members || database_query(database, feed->members, NULL, 0));
        if (!fits)
            continue;
        *is_understood |= !feed->is_extra;
        struct walk walk = {snapshot, feed, {.database = database}};
        if (!(feed->is_text && snapshot->file.numbers_only) && !read_feed(&walk, list))
            return false;
    }
    return true;
}

int snapshot_read_rows(struct snapshot *snapshot, struct error *err)
{
    struct database *database = database_open_foreign(snapshot->path, snapshot->agent->tables, err);
    if (!database)
        return -1;
    bool is_understood = false;
    int64_t progress = 0;
    bool is_at_end = read_feeds(snapshot, database, &is_understood, &progress);
    int rc = database_check(database, err);
    if (rc == 0 && is_at_end && !is_understood && !database_is_empty(database))
        rc = error_set(err, "its version is unknown (%s); a newer tma1 may read it",
                       database_misfit(database));
    snapshot->file.skipped += database_skipped(database);
    if (!database_is_intact(database)) {
        buf_clear(&snapshot->marks);
        rc = error_set_code(err, EBUSY, "the database is locked, or keeps being overwritten");
    }
    snapshot->position.is_at_end = rc == 0 && is_at_end;
    if (snapshot->position.is_at_end)
        snapshot->position.mark.offset = progress;
    database_close(database);
    return rc < 0 ? error_wrap(err, "cannot read '%s'", snapshot->path) : 0;
}
