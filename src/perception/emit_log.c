#include "tma1/perception/emit_log.h"

#include "tma1/perception/shell.h"

#include "tma1/base/clock.h"
#include "tma1/base/map.h"
#include "tma1/store/reads.h"
#include "tma1/store/sql.h"

#include <stdlib.h>
#include <string.h>

#define BUDGET_EMITS_MAX 100000
/* Each of these takes a query of its own. */
#define FOLLOWED_EMITS_MAX 500
#define DATE_SIZE 16

struct said {
    int64_t time_ms;
    struct str kind;
    struct str session_id;
    struct span files;
};

struct log_report {
    struct store *store;
    int64_t days;
    int64_t setting; /* the budget, or the window */
    struct arena arena;
    struct said *said; /* newest first */
    size_t count;
    struct writer out;
    emit_log_done done;
    void *arg;
};

static void finish(struct log_report *report, const struct error *failure)
{
    report->done(failure ? STR_EMPTY : buf_str(&report->out.text), failure, report->arg);
    buf_release(&report->out.text);
    arena_release(&report->arena);
    free(report->said);
    free(report);
}

static void start(struct log_report report, struct buf *sql, reads_done on_rows)
{
    struct log_report *kept = xmalloc(sizeof(*kept));
    *kept = report;
    store_read_all(report.store, sql, 1, on_rows, kept);
    buf_release(sql);
}

/* The JSON array in a text cell; absent when there is none. */
static struct span list_in(struct arena *arena, struct span cell)
{
    struct span list;
    return span_parse(span_text(arena, cell), &list, NULL) == 0 ? list : (struct span){0};
}

static void on_latest(const struct str bodies[], const struct error *failure, void *arg)
{
    static const char *const names[] = {"kind",       "severity",     "channel",
                                        "evidence",   "suggestion",   "related_files",
                                        "session_id", "agent_source", "project"};
    enum {
        FILES = 5,
        FIRST_EMITTED = COUNT_OF(names),
        EMITTED,
        CELLS
    };
    struct log_report *report = arg;
    struct writer *out = &report->out;
    struct span cells[CELLS];
    int64_t count = 0;
    write_open(out, NULL, '{');
    write_open(out, "anomalies", '[');
    for (struct span_cursor rows = result_rows(failure ? STR_EMPTY : bodies[0]);
         result_next_row(&rows, cells, CELLS); count++) {
        cells[FILES] = list_in(&report->arena, cells[FILES]);
        if (span_type(cells[FILES]) != SPAN_ARRAY)
            cells[FILES] = (struct span){"[]", 2};
        write_open(out, NULL, '{');
        for (size_t i = 0; i < COUNT_OF(names); i++)
            write_span(out, names[i], cells[i]);
        int64_t emitted_ms = span_int_or(cells[EMITTED], 0);
        write_time(out, "ts", span_int_or(cells[FIRST_EMITTED], emitted_ms));
        write_time(out, "emitted_at", emitted_ms);
        write_close(out, '}');
    }
    write_close(out, ']');
    write_int(out, "count", count);
    write_close(out, '}');
    finish(report, failure);
}

void emit_log_latest(struct store *store, struct str session_id, int64_t from_ms, int64_t limit,
                     emit_log_done done, void *arg)
{
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "reports/anomalies#latest", SQL_ARG_INT("from", from_ms),
               SQL_ARG_TEXT("session_id", session_id), SQL_ARG_INT("limit", limit));
    start((struct log_report){store, .done = done, .arg = arg}, &sql, on_latest);
}

static void ask_said(struct log_report report, int64_t limit, reads_done on_rows)
{
    struct buf sql = BUF_INIT;
    SQL_RENDER(&sql, "reports/anomalies#said",
               SQL_ARG_INT("from", clock_now_ms() - report.days * MS_PER_DAY),
               SQL_ARG_INT("limit", limit));
    start(report, &sql, on_rows);
}

static void take_said(struct log_report *report, struct str body)
{
    struct arena *arena = &report->arena;
    struct span cells[4];
    size_t capacity = 0;
    for (struct span_cursor rows = result_rows(body);
         result_next_row(&rows, cells, COUNT_OF(cells));) {
        report->said = xgrow(report->said, &capacity, report->count + 1, sizeof(*report->said));
        report->said[report->count++] =
            (struct said){span_int_or(cells[0], 0), span_text(arena, cells[1]),
                          span_text(arena, cells[2]), list_in(arena, cells[3])};
    }
}

static void write_ending(struct log_report *report, size_t most)
{
    if (report->count == 0)
        write_text(&report->out, "note", STR("Nothing was said to an agent in this time."));
    else if (report->count == most)
        write_text(
            &report->out, "note",
            arena_printf(&report->arena, "Only the newest %zu emissions are counted.", most));
    write_close(&report->out, '}');
}

struct tally {
    char date[DATE_SIZE];
    struct str kind;
    int64_t emits;
    int64_t followed;
    bool has_files;
};

struct tallies {
    struct tally *items;
    size_t count;
    size_t capacity;
};

static struct tally *count_emit(struct tallies *tallies, const char *date, struct str kind)
{
    size_t index = 0;
    while (index < tallies->count && (strcmp(tallies->items[index].date, date) != 0 ||
                                      !str_equal(tallies->items[index].kind, kind)))
        index++;
    if (index == tallies->count) {
        tallies->items =
            xgrow(tallies->items, &tallies->capacity, ++tallies->count, sizeof(*tallies->items));
        tallies->items[index] = (struct tally){.kind = kind};
        str_copy(tallies->items[index].date, DATE_SIZE, str_of(date));
    }
    tallies->items[index].emits++;
    return &tallies->items[index];
}

static int compare_tallies(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    if (strcmp(a->date, b->date) != 0)
        return strcmp(b->date, a->date);
    if (a->emits != b->emits)
        return a->emits > b->emits ? -1 : 1;
    return str_compare(a->kind, b->kind);
}

static void on_budget(const struct str bodies[], const struct error *failure, void *arg)
{
    struct log_report *report = arg;
    struct writer *out = &report->out;
    struct tallies days = {0}, kinds = {0};
    take_said(report, failure ? STR_EMPTY : bodies[0]);
    for (size_t i = 0; i < report->count; i++) {
        count_emit(&days, clock_local(&report->arena, report->said[i].time_ms, CLOCK_DATE),
                   report->said[i].kind);
        count_emit(&kinds, "", report->said[i].kind);
    }
    if (days.count > 0)
        qsort(days.items, days.count, sizeof(*days.items), compare_tallies);
    write_open(out, NULL, '{');
    write_int(out, "budget", report->setting);
    write_int(out, "days", report->days);
    write_open(out, "rows", '[');
    for (size_t i = 0; i < days.count; i++) {
        write_open(out, NULL, '{');
        write_text(out, "date", str_of(days.items[i].date));
        write_text(out, "kind", days.items[i].kind);
        write_int(out, "count", days.items[i].emits);
        write_bool(out, "over_budget", days.items[i].emits > report->setting);
        write_close(out, '}');
    }
    write_close(out, ']');
    write_open(out, "totals_by_kind", '{');
    for (size_t i = 0; i < kinds.count; i++)
        write_int(out, kinds.items[i].kind.ptr, kinds.items[i].emits);
    write_close(out, '}');
    write_ending(report, BUDGET_EMITS_MAX);
    free(days.items);
    free(kinds.items);
    finish(report, failure);
}

void emit_log_budget(struct store *store, int64_t days, int64_t budget, emit_log_done done,
                     void *arg)
{
    ask_said((struct log_report){store, days, budget, .done = done, .arg = arg}, BUDGET_EMITS_MAX,
             on_budget);
}

static bool names_files(const struct said *said)
{
    struct span_cursor files = span_elements(said->files);
    struct span first;
    return span_next_element(&files, &first);
}

static void note_read(struct str path, void *reads)
{
    map_put(reads, path, reads);
}

static bool was_followed(const struct said *said, struct str next_tools)
{
    enum {
        KIND,
        FILES,
        COMMAND,
        CWD,
        CELLS
    };
    struct arena scraps = {0};
    struct map reads = {0};
    struct span cells[CELLS], file;
    for (struct span_cursor rows = result_rows(next_tools); result_next_row(&rows, cells, CELLS);) {
        if (!span_is(cells[KIND], "read") && !span_is(cells[KIND], "shell"))
            continue;
        struct str cwd = span_text(&scraps, cells[CWD]);
        for (struct span_cursor at = span_elements(list_in(&scraps, cells[FILES]));
             span_next_element(&at, &file);)
            note_read(shell_resolve(&scraps, cwd, span_text(&scraps, file)), &reads);
        shell_find_reads(&scraps, span_text(&scraps, cells[COMMAND]), cwd, note_read, &reads);
    }
    bool is_read = false;
    for (struct span_cursor at = span_elements(said->files); span_next_element(&at, &file);)
        is_read |= map_get(&reads, span_text(&scraps, file)) != NULL;
    map_release(&reads, NULL);
    arena_release(&scraps);
    return is_read;
}

static void on_next_tools(const struct str bodies[], const struct error *failure, void *arg)
{
    struct log_report *report = arg;
    struct writer *out = &report->out;
    struct tallies kinds = {0};
    for (size_t i = 0; !failure && i < report->count; i++) {
        struct tally *tally = count_emit(&kinds, "", report->said[i].kind);
        tally->has_files |= names_files(&report->said[i]);
        tally->followed += was_followed(&report->said[i], bodies[i]);
    }
    write_open(out, NULL, '{');
    write_int(out, "days", report->days);
    write_int(out, "window", report->setting);
    write_open(out, "by_kind", '{');
    for (size_t i = 0; i < kinds.count; i++) {
        const struct tally *tally = &kinds.items[i];
        write_open(out, tally->kind.ptr, '{');
        write_int(out, "emits", tally->emits);
        write_int(out, "followed", tally->followed);
        write_real(out, "rate", (double)tally->followed / (double)tally->emits);
        write_text(out, "status", tally->has_files ? STR("ok") : STR("no-signal"));
        write_close(out, '}');
    }
    write_close(out, '}');
    write_ending(report, FOLLOWED_EMITS_MAX);
    free(kinds.items);
    finish(report, failure);
}

static void on_followed(const struct str bodies[], const struct error *failure, void *arg)
{
    struct log_report *report = arg;
    if (failure) {
        finish(report, failure);
        return;
    }
    take_said(report, bodies[0]);
    size_t count = report->count;
    struct buf *statements = xcalloc(count + 1, sizeof(*statements));
    for (size_t i = 0; i < count; i++) {
        const struct said *said = &report->said[i];
        if (names_files(said))
            SQL_RENDER(&statements[i], "reports/anomalies#next_tools",
                       SQL_ARG_TEXT("session_id", said->session_id),
                       SQL_ARG_INT("after", said->time_ms), SQL_ARG_INT("limit", report->setting));
    }
    store_read_all(report->store, statements, count, on_next_tools, report);
    for (size_t i = 0; i < count; i++)
        buf_release(&statements[i]);
    free(statements);
}

void emit_log_follow_rate(struct store *store, int64_t days, int64_t window, emit_log_done done,
                          void *arg)
{
    ask_said((struct log_report){store, days, window, .done = done, .arg = arg}, FOLLOWED_EMITS_MAX,
             on_followed);
}
