/* Matches hunks with what a revision added.
 *
 * A run is a stretch of a hunk's lines, context included, that stands in the file line for line. A
 * written line lands where git says that a line was added, and its run is too much to be chance.
 * Every doubt is settled against the edit. */
#include "trace.h"

#include "tma1/base/clock.h"

#include <stdlib.h>

#define WORDY_LETTERS 4
#define LONG_RUN_LINES 3
#define LONG_RUN_LETTERS 40
/* How far from a short run the rest of its hunk is looked for. */
#define NEAR_LINES 12
/* A line that a file has more often than this starts no run, which bounds the work. */
#define SEED_REPEATS_MAX 64
#define NONE SIZE_MAX

/* Where each line of the file stands. */
struct places {
    struct map first;  /* by hash, to its element of `next` */
    size_t *next;      /* the next line with the same text, or NONE */
    size_t *remaining; /* how many have that text, from this one on */
};

struct run {
    struct hunk *hunk;
    size_t start; /* in the hunk */
    size_t place; /* in the file */
    size_t len;
    int64_t letters;
    size_t wordy_lines;
    size_t wordy_added; /* these two are written by the edit and added by the revision */
    size_t telling_added;
};

int64_t revision_took_ms(const struct revision *revision, int64_t edit_ms)
{
    int64_t authored_ms = revision->authored_ms + MS_PER_SECOND - 1;
    return edit_ms <= authored_ms ? authored_ms : revision->committed_ms + MS_PER_SECOND - 1;
}

void revision_write(struct writer *out, const struct revision *commit)
{
    write_text(out, "commit", commit->id);
    write_text(out, "subject", commit->subject);
    write_text(out, "author", commit->author);
    write_time(out, "authored_at", commit->authored_ms);
}

bool landing_is_sure(const struct landing *landing)
{
    return landing->rival * (landing->is_complete ? 1 : 2) < landing->score;
}

static size_t first_place(const struct places *places, const struct line_key *key)
{
    const size_t *first = map_get(&places->first, STR_BYTES_OF(key->hash));
    return first ? (size_t)(first - places->next) : NONE;
}

static struct places places_of(struct keyed_lines lines)
{
    struct places places = {.next = xcalloc(lines.count + 1, sizeof(size_t)),
                            .remaining = xcalloc(lines.count + 1, sizeof(size_t))};
    for (size_t i = lines.count; i-- > 0;) {
        if (lines.items[i].letters == 0)
            continue;
        size_t next = first_place(&places, &lines.items[i]);
        places.next[i] = next;
        places.remaining[i] = next == NONE ? 1 : places.remaining[next] + 1;
        map_put(&places.first, STR_BYTES_OF(lines.items[i].hash), &places.next[i]);
    }
    return places;
}

/* The first place from which to look for runs through this line, or NONE. */
static size_t first_seed(const struct places *places, const struct line_key *key)
{
    size_t first = key->letters > 0 ? first_place(places, key) : NONE;
    return first != NONE && places->remaining[first] <= SEED_REPEATS_MAX ? first : NONE;
}

static bool is_same(const struct file_change *change, const struct hunk *hunk, size_t at,
                    size_t place)
{
    return at < hunk->count && place < change->lines.count &&
           hunk->lines[at].key.hash == change->lines.items[place].hash;
}

static size_t back(size_t from, size_t steps)
{
    return from > steps ? from - steps : 0;
}

static bool shares_telling_line(const struct file_change *change, const struct hunk *hunk,
                                size_t start, size_t end, size_t first, size_t last)
{
    for (size_t at = start; at < end && at < hunk->count; at++) {
        for (size_t place = first; place < last; place++) {
            if (hunk->lines[at].key.letters >= TELLING_LETTERS && is_same(change, hunk, at, place))
                return true;
        }
    }
    return false;
}

/* True when more of the hunk stands close by, on the side where it belongs. */
static bool has_rest_near(const struct file_change *change, const struct run *run)
{
    size_t end = run->start + run->len, after = run->place + run->len;
    return shares_telling_line(change, run->hunk, back(run->start, NEAR_LINES), run->start,
                               back(run->place, NEAR_LINES), run->place) ||
           shares_telling_line(change, run->hunk, end, end + NEAR_LINES, after, after + NEAR_LINES);
}

static bool is_complete(const struct run *run)
{
    return run->letters == run->hunk->letters;
}

static bool is_more_than_chance(const struct file_change *change, const struct run *run)
{
    if (is_complete(run))
        return run->letters >= TELLING_LETTERS || run->len >= LONG_RUN_LINES;
    if (run->letters < TELLING_LETTERS)
        return false;
    return (run->wordy_lines >= LONG_RUN_LINES && run->letters >= LONG_RUN_LETTERS) ||
           (run->wordy_lines >= 2 && 2 * run->letters > run->hunk->letters) ||
           has_rest_near(change, run);
}

/* An edit may have been thrown away, and a line of it typed again by someone else. That is likely
 * enough to need more than one line when the file was committed in between, or when the commit
 * was authored before the edit and only rewritten after it. */
static bool is_in_time(const struct file_change *change, const struct run *run)
{
    int64_t edit_ms = run->hunk->edit->at_ms, authored_ms = change->revision->authored_ms;
    if (run->telling_added >= 2)
        return true;
    if (edit_ms >= authored_ms + MS_PER_SECOND)
        return is_complete(run) && run->hunk->has_context;
    return change->base_ms <= edit_ms || change->base_ms > authored_ms;
}

static void offer(struct hunk_line *line, struct landing offered, int64_t edit_ms)
{
    struct landing *best = &line->landing;
    bool is_better = offered.score > best->score;
    if (best->revision == offered.revision) {
        if (is_better)
            offered.rival = best->score;
        else if (offered.score > best->rival)
            best->rival = offered.score;
    } else if (best->revision && offered.score == best->score) {
        is_better =
            revision_took_ms(offered.revision, edit_ms) < revision_took_ms(best->revision, edit_ms);
    }
    if (is_better)
        *best = offered;
}

static void land_run(const struct file_change *change, struct run *run)
{
    struct hunk_line *lines = run->hunk->lines + run->start;
    const bool *is_added = change->is_added + run->place;
    bool adds = false;
    for (size_t i = 0; i < run->len; i++) {
        uint32_t letters = lines[i].key.letters;
        bool is_new = lines[i].is_written && is_added[i];
        adds |= is_new;
        run->letters += letters;
        run->wordy_lines += letters >= WORDY_LETTERS;
        run->wordy_added += is_new && letters >= WORDY_LETTERS;
        run->telling_added += is_new && letters >= TELLING_LETTERS;
    }
    /* A brace or a blank line goes with the words beside it, unless it is the whole edit. */
    if (!adds || (run->wordy_added == 0 && !is_complete(run)) || !is_in_time(change, run) ||
        !is_more_than_chance(change, run))
        return;
    int64_t edit_ms = run->hunk->edit->at_ms;
    struct landing landing = {
        .revision = change->revision,
        .file = change->file,
        .run = run->len,
        .score = run->letters + (int64_t)run->len,
        .is_complete = is_complete(run),
        .is_blind = run->hunk->is_whole_file && !change->is_new,
    };
    for (size_t i = 0; i < run->len; i++) {
        landing.line = run->place + i + 1;
        if (lines[i].is_written && is_added[i] &&
            lines[i].undone_ms > revision_took_ms(change->revision, edit_ms))
            offer(&lines[i], landing, edit_ms);
    }
}

/* Each run is followed once, from the first of its lines that is a seed. */
static void follow_run(const struct file_change *change, const struct places *places,
                       struct run run)
{
    while (run.start > 0 && run.place > 0 &&
           is_same(change, run.hunk, run.start - 1, run.place - 1)) {
        run.start--;
        run.place--;
        if (first_seed(places, &run.hunk->lines[run.start].key) != NONE)
            return;
    }
    while (is_same(change, run.hunk, run.start + run.len, run.place + run.len))
        run.len++;
    land_run(change, &run);
}

static void match_removals(const struct file_change *change, struct hunk *hunk)
{
    int64_t edit_ms = hunk->edit->at_ms;
    if (hunk->removed_in &&
        revision_took_ms(hunk->removed_in, edit_ms) <= revision_took_ms(change->revision, edit_ms))
        return;
    for (size_t i = 0; i < hunk->removed_count; i++) {
        const struct line_key *key = &hunk->removed[i].key;
        if (key->letters >= TELLING_LETTERS && map_get(&change->removed, STR_BYTES_OF(key->hash)))
            hunk->removed_in = change->revision;
    }
}

static bool could_hold(const struct revision *revision, const struct hunk *hunk)
{
    if (revision->tree.len > 0 && !str_equal(revision->tree, hunk->tree))
        return false;
    return hunk->edit->at_ms <= revision_took_ms(revision, hunk->edit->at_ms);
}

void trace_match(const struct file_change *change)
{
    struct places places = places_of(change->lines);
    for (size_t i = 0; i < change->file->count; i++) {
        struct hunk *hunk = change->file->hunks[i];
        if (!could_hold(change->revision, hunk))
            continue;
        match_removals(change, hunk);
        for (size_t at = 0; at < hunk->count; at++) {
            for (size_t place = first_seed(&places, &hunk->lines[at].key); place != NONE;
                 place = places.next[place])
                follow_run(change, &places, (struct run){hunk, at, place});
        }
    }
    map_release(&places.first, NULL);
    free(places.next);
    free(places.remaining);
}
