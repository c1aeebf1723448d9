/* What the store holds of a project. Reading it twice does no harm, so it is read again if rows of
 * the last run of the daemon may still have been on their way. */
#include "parts.h"

#include "tma1/store/reads.h"

#include <stdlib.h>

#define READ_AGAIN_MS (5 * MS_PER_SECOND)

enum {
    OUTCOMES,
    RUNS,
    CHANGES,
    INDEX,
    STATEMENT_COUNT
};

struct history_read {
    struct sensors *sensors; /* NULL once it is cancelled */
    char *tree;
    struct changes *changes;
    history_done done;
    void *arg;
};

static struct maybe number_in(struct span cell)
{
    struct maybe number = {0};
    number.known = span_int(cell, &number.value);
    return number;
}

/* The rows of runs have only the first five cells. */
static void take_builds(struct project *project, struct str body, struct arena *arena)
{
    struct span cells[11];
    for (struct span_cursor rows = result_rows(body);
         result_next_row(&rows, cells, COUNT_OF(cells));) {
        const struct build_event event = {
            .time_ms = span_int_or(cells[0], 0),
            .run_id = span_text(arena, cells[1]),
            .tag = span_text(arena, cells[2]),
            .command = span_text(arena, cells[3]),
            .session_id = span_text(arena, cells[4]),
            .id = span_text(arena, cells[5]),
            .type = span_text(arena, cells[6]),
            .severity = span_text(arena, cells[7]),
            .error = span_text(arena, cells[8]),
            .exit_code = number_in(cells[9]),
            .duration_ms = number_in(cells[10]),
        };
        builds_add(&project->builds, &event, true);
        arena_clear(arena);
    }
}

static void take_changes(struct changes *changes, struct str body, struct arena *arena)
{
    struct span cells[5];
    for (struct span_cursor rows = result_rows(body);
         result_next_row(&rows, cells, COUNT_OF(cells));) {
        struct change_seen change = {
            .time_ms = span_int_or(cells[0], 0),
            .path = span_text(arena, cells[2]),
            .git_sha = span_text(arena, cells[3]),
            .git_message = span_text(arena, cells[4]),
        };
        for (int type = 0; type <= CHANGE_GIT_BRANCH_SWITCH; type++) {
            change.type = (enum change_type)type;
            if (span_is(cells[1], change_type_names[type]))
                changes_add(changes, &change);
        }
        arena_clear(arena);
    }
}

static void take_index(struct project *project, struct str body, struct arena *arena)
{
    struct span cells[7], summary;
    struct span_cursor rows = result_rows(body);
    if (!result_next_row(&rows, cells, COUNT_OF(cells)) ||
        span_int_or(cells[0], 0) <= project->stored_index_ms)
        return;
    (void)span_parse(span_text(arena, cells[6]), &summary, NULL);
    const struct project_index index = {
        .language = span_text(arena, cells[1]),
        .build_system = span_text(arena, cells[2]),
        .test_framework = span_text(arena, cells[3]),
        .frameworks = span_text(arena, cells[4]),
        .key_files = span_text(arena, cells[5]),
        .top_level_dirs = span_source(span_get(summary, "top_level_dirs")),
    };
    project->stored_index = indexing_hash(&index);
    project->stored_index_ms = span_int_or(cells[0], 0);
}

static void on_read(const struct str bodies[], const struct error *failure, void *arg)
{
    struct history_read *read = arg;
    struct project *project =
        read->sensors ? map_get(&read->sensors->projects, str_of(read->tree)) : NULL;
    if (project && !failure) {
        struct arena arena = {0};
        take_builds(project, bodies[OUTCOMES], &arena);
        take_builds(project, bodies[RUNS], &arena);
        take_changes(read->changes, bodies[CHANGES], &arena);
        take_index(project, bodies[INDEX], &arena);
        arena_release(&arena);
    }
    if (read->sensors)
        read->done(failure, read->arg);
    free(read->tree);
    free(read);
}

struct history_read *history_read(struct project *project, int64_t since_ms,
                                  struct changes *changes, history_done done, void *arg)
{
    static const char *const names[] = {
        [OUTCOMES] = "sensors/history#outcomes",
        [RUNS] = "sensors/history#runs",
        [CHANGES] = "sensors/history#changes",
        [INDEX] = "sensors/history#index",
    };
    struct sensors *sensors = project->sensors;
    struct str host, user;
    ingest_owner(sensors->ingest, &host, &user);
    int64_t now_ms = clock_now_ms();
    struct buf statements[STATEMENT_COUNT] = {{0}};
    for (size_t i = 0; i < STATEMENT_COUNT; i++)
        SQL_RENDER(&statements[i], names[i], SQL_ARG_TEXT("tree", project->place.tree),
                   SQL_ARG_TEXT("host", host), SQL_ARG_TEXT("user", user),
                   SQL_ARG_INT("day_ms", now_ms - MS_PER_DAY), SQL_ARG_INT("since_ms", since_ms),
                   SQL_ARG_INT("errors_ms", now_ms - BUILD_ERRORS_KEPT_MS),
                   SQL_ARG_INT("runs", BUILD_RUNS_MAX), SQL_ARG_INT("changes", CHANGES_MAX),
                   SQL_ARG_INT("outcomes", BUILD_RUNS_MAX + BUILD_ERRORS_MAX));
    struct history_read *read = xmalloc(sizeof(*read));
    *read = (struct history_read){sensors, str_dup(project->place.tree), changes, done, arg};
    store_read_all(sensors->store, statements, STATEMENT_COUNT, on_read, read);
    for (size_t i = 0; i < STATEMENT_COUNT; i++)
        buf_release(&statements[i]);
    return read;
}

void history_cancel(struct history_read *read)
{
    if (read)
        read->sensors = NULL;
}

static void on_refreshed(const struct error *problem, void *arg)
{
    struct project *project = arg;
    project->read = NULL;
    project->has_history |= !problem;
    project->is_history_whole &= !problem;
    if (problem)
        log_debug("cannot read a project's history", LOG_TEXT("error", problem->message));
    indexing_settle(project);
    waits_check(&project->sensors->waits);
}

void history_refresh(struct project *project, int64_t now_ms)
{
    struct sensors *sensors = project->sensors;
    if (project->read || sensors->is_closing || llabs(now_ms - project->read_ms) < READ_AGAIN_MS)
        return;
    if (project->is_history_whole || store_status(sensors->store).state != STORE_READY)
        return;
    struct ingest_status ingest = ingest_status(sensors->ingest);
    sensors->has_caught_up |= ingest.queued_rows == 0 && ingest.files_pending == 0;
    /* Hooks keep the queue from ever being seen empty, so a second read needs only the scan. */
    project->is_history_whole =
        sensors->has_caught_up || (project->has_history && ingest.files_pending == 0);
    project->read_ms = now_ms;
    project->read =
        history_read(project, now_ms - CHANGES_KEPT_MS, &project->changes, on_refreshed, project);
}
