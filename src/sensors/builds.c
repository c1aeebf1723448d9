#include "builds.h"

#include <stdlib.h>

struct build_run {
    uint64_t id;
    uint64_t tag_hash;
    char *tag;
    char *command;
    char *session_id;
    int64_t last_event_ms;
    int64_t completed_ms; /* 0 while it runs */
    uint64_t outcome_hash;
    bool has_failed;
    struct maybe exit_code;
    struct maybe duration_ms;
};

/* A row of severity "error". */
struct build_error {
    uint64_t id;
    uint64_t tag_hash;
    uint64_t session_hash;
    int64_t time_ms;
    bool is_final; /* it is a run's last row, which sums up the others */
    char *text;
};

static void release_run(struct build_run *run)
{
    free(run->tag);
    free(run->command);
    free(run->session_id);
}

void builds_release(struct builds *builds)
{
    for (size_t i = 0; i < builds->run_count; i++)
        release_run(&builds->runs[i]);
    for (size_t i = 0; i < builds->error_count; i++)
        free(builds->errors[i].text);
    free(builds->runs);
    free(builds->errors);
    *builds = (struct builds){0};
}

static struct build_run *find_run(const struct builds *builds, struct str run_id)
{
    uint64_t id = hash_bytes(run_id);
    for (size_t i = 0; i < builds->run_count; i++) {
        if (builds->runs[i].id == id)
            return &builds->runs[i];
    }
    return NULL;
}

static bool is_later_run(const struct build_run *a, const struct build_run *b)
{
    return a->last_event_ms != b->last_event_ms ? a->last_event_ms > b->last_event_ms
                                                : a->id > b->id;
}

static bool is_later_error(const struct build_error *a, const struct build_error *b)
{
    if (a->time_ms != b->time_ms)
        return a->time_ms > b->time_ms;
    return a->is_final != b->is_final ? a->is_final : a->id > b->id;
}

static void drop_oldest_run(struct builds *builds)
{
    struct build_run *oldest = builds->runs;
    for (size_t i = 1; i < builds->run_count; i++) {
        if (is_later_run(oldest, &builds->runs[i]))
            oldest = &builds->runs[i];
    }
    release_run(oldest);
    *oldest = builds->runs[--builds->run_count];
}

static void remove_error(struct builds *builds, struct build_error *error)
{
    free(error->text);
    *error = builds->errors[--builds->error_count];
}

/* Replaces what an event of the same id left. */
static void note_error(struct builds *builds, const struct build_event *event)
{
    uint64_t id = hash_bytes(event->id);
    for (size_t i = 0; i < builds->error_count; i++) {
        if (builds->errors[i].id == id) {
            remove_error(builds, &builds->errors[i]);
            break;
        }
    }
    if (!str_is(event->severity, "error"))
        return;
    builds->errors = xgrow(builds->errors, &builds->error_capacity, builds->error_count + 1,
                           sizeof(*builds->errors));
    builds->errors[builds->error_count++] = (struct build_error){
        .id = id,
        .tag_hash = hash_bytes(event->tag),
        .session_hash = hash_bytes(event->session_id),
        .time_ms = event->time_ms,
        .is_final = str_is(event->type, "completed"),
        .text = str_dup(event->error),
    };
    if (builds->error_count <= BUILD_ERRORS_MAX)
        return;
    struct build_error *oldest = builds->errors;
    for (size_t i = 1; i < builds->error_count; i++) {
        if (is_later_error(oldest, &builds->errors[i]))
            oldest = &builds->errors[i];
    }
    remove_error(builds, oldest);
}

static uint64_t outcome_hash(const struct build_event *event)
{
    struct hash hash = {0};
    hash_add(&hash, event->severity);
    hash_add(&hash, event->error);
    hash_add_int(&hash, event->exit_code.known ? event->exit_code.value : INT64_MIN);
    hash_add_int(&hash, event->duration_ms.known ? event->duration_ms.value : INT64_MIN);
    return hash.low;
}

bool builds_has_outcome(const struct builds *builds, const struct build_event *event)
{
    const struct build_run *run = find_run(builds, event->run_id);
    return run && run->outcome_hash == outcome_hash(event);
}

void builds_add(struct builds *builds, const struct build_event *event, bool is_stored)
{
    bool completes = str_is(event->type, "completed");
    struct build_run *run = find_run(builds, event->run_id);
    if (run && run->completed_ms > 0 && completes && is_stored)
        return;
    if (!run) {
        builds->runs =
            xgrow(builds->runs, &builds->run_capacity, builds->run_count + 1, sizeof(*run));
        run = &builds->runs[builds->run_count++];
        *run = (struct build_run){
            .id = hash_bytes(event->run_id),
            .tag_hash = hash_bytes(event->tag),
            .tag = str_dup(event->tag),
            .command = str_dup(event->command),
            .session_id = str_dup(event->session_id),
        };
    }
    if (event->time_ms > run->last_event_ms)
        run->last_event_ms = event->time_ms;
    if (completes) {
        run->completed_ms = event->time_ms;
        run->outcome_hash = outcome_hash(event);
        run->has_failed = str_is(event->severity, "error");
        run->exit_code = event->exit_code;
        run->duration_ms = event->duration_ms;
    }
    note_error(builds, event);
    if (builds->run_count > BUILD_RUNS_MAX)
        drop_oldest_run(builds);
}

void builds_remove_session(struct builds *builds, struct str session_id)
{
    uint64_t session_hash = hash_bytes(session_id);
    for (size_t i = builds->error_count; i-- > 0;) {
        if (builds->errors[i].session_hash == session_hash)
            remove_error(builds, &builds->errors[i]);
    }
    for (size_t i = builds->run_count; i-- > 0;) {
        if (!str_is(session_id, builds->runs[i].session_id))
            continue;
        release_run(&builds->runs[i]);
        builds->runs[i] = builds->runs[--builds->run_count];
    }
}

int64_t builds_completed_ms(const struct builds *builds, struct str run_id)
{
    const struct build_run *run = find_run(builds, run_id);
    return run ? run->completed_ms : 0;
}

struct build_status builds_status(const struct builds *builds, struct str tag, int64_t now_ms)
{
    const struct build_run *run = NULL;
    for (size_t i = 0; i < builds->run_count; i++) {
        const struct build_run *other = &builds->runs[i];
        if ((tag.len == 0 || str_is(tag, other->tag)) && (!run || is_later_run(other, run)))
            run = other;
    }
    if (!run || now_ms - run->last_event_ms > MS_PER_DAY)
        return (struct build_status){0};
    struct build_status status = {
        .last_event_ms = run->last_event_ms,
        .tag = str_of(run->tag),
        .command = str_of(run->command),
        .session_id = str_of(run->session_id),
        .is_running = run->completed_ms == 0,
        .has_failed = run->has_failed,
        .exit_code = run->exit_code,
        .duration_ms = run->duration_ms,
    };
    const struct build_error *last = NULL;
    for (size_t i = 0; i < builds->error_count; i++) {
        const struct build_error *error = &builds->errors[i];
        if (error->tag_hash != run->tag_hash || now_ms - error->time_ms > BUILD_ERRORS_KEPT_MS)
            continue;
        status.recent_errors++;
        if (!last || is_later_error(error, last))
            last = error;
    }
    if (last) {
        status.last_error = str_of(last->text);
        status.last_error_ms = last->time_ms;
    }
    return status;
}
