#include "files.h"

#include "relay.h"
#include "snapshot.h"

#include "tma1/base/clock.h"
#include "tma1/base/log.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Opening a file costs about as much as reading this many bytes. */
#define OPEN_COST_BYTES 16384
/* Files of lines are opened this many at a time, so that one is decoded while another is merged. */
#define RUN_FILES_MAX 32
/* A file that changes in place rests this long, and this many times as long as it was read for. */
#define REST_MIN_MS 200
#define REST_MAX_MS (10 * MS_PER_SECOND)
#define REST_FACTOR 20

static void free_file(void *value)
{
    struct file *file = value;
    free(file->path);
    free(file->problem);
    free(file);
}

static void close_reading(struct files *files)
{
    reading_close(files->reading);
    files->reading = NULL;
    files->reading_file = NULL;
}

void files_release(struct files *files)
{
    close_reading(files);
    map_release(&files->by_path, free_file);
    shelf_release(&files->shelf);
    for (size_t pass = 0; pass < PASS_COUNT; pass++) {
        free((void *)files->queues[pass].items);
        files->queues[pass] = (struct file_queue){0};
    }
    buf_release(&files->locked_paths);
    files->skipped_lines = 0;
    files->problems = 0;
}

static struct file *file_at(struct files *files, const struct agent *agent, struct str path)
{
    struct file *file = files_find(files, path);
    if (!file) {
        file = xcalloc(1, sizeof(*file));
        file->path = str_dup(path);
        file->agent = agent;
        map_put(&files->by_path, path, file);
    }
    return file;
}

static void note_position(struct files *files, struct file *file, enum pass pass,
                          const struct position *position)
{
    if (position->is_at_end)
        file->passes[pass].read = position->mark.stamp;
    if (pass == PASS_TEXT) {
        files->skipped_lines += position->skipped_lines - file->skipped_lines;
        file->skipped_lines = position->skipped_lines;
        file->was_caught_up |= position->is_at_end != 0;
    }
}

void files_load(struct files *files)
{
    files_release(files);
    struct ledger *ledger = files->merger->ledger;
    sqlite3_stmt *query = db_bind(&ledger->db, "ledger/positions#all", NULL, 0);
    while (db_next(&ledger->db, query)) {
        const struct agent *agent = agent_named(db_bytes(query, 3));
        if (!agent || !agent->roots)
            continue;
        struct file *file = file_at(files, agent, db_bytes(query, 1));
        enum pass pass = sqlite3_column_int(query, 2) == PASS_TEXT ? PASS_TEXT : PASS_NUMBERS;
        struct position position;
        if (fields_unpack(db_bytes(query, 0), &position_fields, &position) &&
            position.reader_version == agent->reader_version)
            note_position(files, file, pass, &position);
    }
}

static void enqueue(struct files *files, struct file *file, enum pass pass)
{
    struct file_queue *queue = &files->queues[pass];
    queue->is_sorted = false;
    if (file->passes[pass].is_waiting)
        return;
    file->passes[pass].is_waiting = true;
    file->passes[pass].generation = files->generation;
    queue->items = (struct file **)xgrow((void *)queue->items, &queue->capacity, queue->count + 1,
                                         sizeof(struct file *));
    queue->items[queue->count++] = file;
}

static void dequeue(struct files *files, struct file *file, enum pass pass)
{
    struct file_queue *queue = &files->queues[pass];
    if (!file->passes[pass].is_waiting)
        return;
    size_t at = queue->count - 1;
    while (queue->items[at] != file)
        at--;
    queue->count--;
    memmove((void *)&queue->items[at], (void *)&queue->items[at + 1],
            (queue->count - at) * sizeof(struct file *));
    file->passes[pass].is_waiting = false;
}

void files_found(struct files *files, const struct agent *agent, struct str path,
                 struct stamp stamp)
{
    struct shelved *shelved = shelf_find(&files->shelf, path);
    if (shelved && stamp_equal(shelved->stamp, stamp)) {
        shelved->is_seen = true;
        return;
    }
    struct file *file = file_at(files, agent, path);
    if (files->reading_file == file && !stamp_equal(file->stamp, stamp))
        close_reading(files);
    file->stamp = stamp;
    file->is_seen = true;
    for (enum pass pass = 0; pass < PASS_COUNT; pass++) {
        if (!stamp_equal(file->passes[pass].read, stamp))
            enqueue(files, file, pass);
    }
}

static void set_problem(struct files *files, struct file *file, const char *problem)
{
    if (problem && !file->problem)
        log_warn("transcript not read", LOG_TEXT("error", problem));
    files->problems += (size_t)(problem != NULL) - (size_t)(file->problem != NULL);
    free(file->problem);
    file->problem = problem ? xstrdup(problem) : NULL;
}

void files_forget(struct files *files, struct file *file)
{
    assert(file);
    if (files->reading_file == file)
        close_reading(files);
    for (enum pass pass = 0; pass < PASS_COUNT; pass++)
        dequeue(files, file, pass);
    set_problem(files, file, NULL);
    files->skipped_lines -= file->skipped_lines;
    LEDGER_RUN(files->merger->ledger, "ledger/positions#delete", TEXT_ARG(str_of(file->path)));
    snapshot_forget(files->merger->ledger, file->path);
    free_file(map_remove(&files->by_path, str_of(file->path)));
}

static int oldest_first(const void *left, const void *right)
{
    const struct file *a = *(const struct file *const *)left;
    const struct file *b = *(const struct file *const *)right;
    if (a->stamp.modified_ns != b->stamp.modified_ns)
        return a->stamp.modified_ns < b->stamp.modified_ns ? -1 : 1;
    return strcmp(b->path, a->path);
}

struct listener {
    const struct file *file;
    void (*seen)(const struct file *file, const struct records *records, void *arg);
    void *arg;
};

static void tell_listener(const struct records *records, void *arg)
{
    const struct listener *listener = arg;
    listener->seen(listener->file, records, listener->arg);
}

static void end_pass(struct files *files, struct file *file, enum pass pass, const char *problem)
{
    /* That the numbers were readable does not show that the text is. */
    if (problem || pass >= file->problem_pass)
        set_problem(files, file, problem);
    if (problem)
        file->problem_pass = pass;
    dequeue(files, file, pass);
}

static void read_snapshot(struct files *files, struct file *file, enum pass pass, int64_t *budget,
                          struct listener *listener)
{
    struct snapshot snapshot = {
        .merger = files->merger,
        .agent = file->agent,
        .path = file->path,
        .pass = pass,
        .budget = *budget,
        .is_patient = !file->problem,
        .seen = listener->seen ? tell_listener : NULL,
        .seen_arg = listener,
    };
    struct error err = {0};
    int64_t start_ms = clock_steady_ms();
    bool failed = snapshot_take(&snapshot, &err) < 0;
    int64_t rest_ms = REST_MIN_MS + REST_FACTOR * (clock_steady_ms() - start_ms);
    file->rests_until_ms = start_ms + (rest_ms < REST_MAX_MS ? rest_ms : REST_MAX_MS);
    files->bytes_read += *budget - snapshot.budget;
    *budget = snapshot.budget - OPEN_COST_BYTES;
    if (failed && err.code == ENOENT) {
        files_forget(files, file);
        return;
    }
    note_position(files, file, pass, &snapshot.position);
    if (failed && err.code == EBUSY)
        buf_add(&files->locked_paths, file->path, strlen(file->path) + 1);
    if (failed || snapshot.position.is_at_end)
        end_pass(files, file, pass, failed ? err.message : NULL);
}

static bool has_lines(const struct file *file)
{
    return agent_file_form(file->agent, str_of(file->path)) == FILE_LINES;
}

/* The next waiting files, all of lines. */
struct run {
    struct file *files[RUN_FILES_MAX];
    struct reading *readings[RUN_FILES_MAX];
    size_t count;
};

static struct reading *open_lines(struct files *files, struct file *file, enum pass pass,
                                  struct error *err)
{
    struct reading *reading = files->reading;
    if (files->reading_file == file && files->reading_pass == pass) {
        files->reading = NULL;
        files->reading_file = NULL;
        return reading;
    }
    reading = reading_open(files->merger, file->agent, file->path, pass, err);
    /* A file that is read from the start again is history, not news. */
    if (reading && reading_position(reading)->mark.offset == 0 && file->passes[pass].read.size > 0)
        file->was_caught_up = false;
    return reading;
}

/* Ends before a file that cannot be opened, which is dealt with once it is the first. */
static void open_run(struct files *files, enum pass pass, int64_t *budget, struct run *run)
{
    const struct file_queue *queue = &files->queues[pass];
    for (int64_t planned = 0;
         planned < *budget && run->count < RUN_FILES_MAX && run->count < queue->count;) {
        struct file *file = queue->items[queue->count - 1 - run->count];
        if (!has_lines(file))
            return;
        struct error err = {0};
        struct reading *reading = open_lines(files, file, pass, &err);
        *budget -= *budget > OPEN_COST_BYTES ? OPEN_COST_BYTES : 0;
        if (!reading && run->count == 0 && err.code == ENOENT)
            files_forget(files, file);
        else if (!reading && run->count == 0)
            end_pass(files, file, pass, err.message);
        if (!reading)
            return;
        planned += reading_bytes_left(reading);
        run->files[run->count] = file;
        run->readings[run->count++] = reading;
    }
}

/* Takes over the reading, after its last portion. */
static void leave_file(struct files *files, struct file *file, enum pass pass,
                       struct reading *reading, const struct portion *last)
{
    note_position(files, file, pass, reading_position(reading));
    if (last->failed || reading_position(reading)->is_at_end) {
        reading_close(reading);
        end_pass(files, file, pass, last->failed ? last->failure.message : NULL);
        return;
    }
    files->reading = reading;
    files->reading_file = file;
    files->reading_pass = pass;
}

static void read_lines(struct files *files, enum pass pass, int64_t *budget,
                       struct listener *listener)
{
    struct run run = {0};
    open_run(files, pass, budget, &run);
    close_reading(files);
    struct relay *relay = relay_new(run.readings, run.count, *budget);
    size_t index, left_count = 0;
    for (const struct portion *portion; (portion = relay_next(relay, &index));) {
        files->bytes_read += portion->bytes;
        listener->file = run.files[index];
        reading_merge(run.readings[index], portion, listener->seen ? tell_listener : NULL,
                      listener);
        if (portion->is_last) {
            leave_file(files, run.files[index], pass, run.readings[index], portion);
            left_count++;
        }
    }
    *budget = relay_free(relay);
    for (size_t unread = left_count; unread < run.count; unread++)
        reading_close(run.readings[unread]);
}

void files_read(struct files *files, enum pass pass, int64_t budget,
                void (*seen)(const struct file *file, const struct records *records, void *arg),
                void *arg)
{
    struct file_queue *queue = &files->queues[pass];
    if (!queue->is_sorted && queue->count > 1)
        qsort((void *)queue->items, queue->count, sizeof(struct file *), oldest_first);
    queue->is_sorted = true;
    while (budget > 0 && queue->count > 0) {
        struct file *file = queue->items[queue->count - 1];
        struct listener listener = {file, seen, arg};
        if (has_lines(file))
            read_lines(files, pass, &budget, &listener);
        else
            read_snapshot(files, file, pass, &budget, &listener);
    }
}

uint64_t files_done_generation(const struct files *files, enum pass pass)
{
    uint64_t done = files->generation;
    for (enum pass each = 0; each <= pass; each++) {
        const struct file_queue *queue = &files->queues[each];
        for (size_t i = 0; i < queue->count; i++) {
            if (queue->items[i]->passes[each].generation <= done)
                done = queue->items[i]->passes[each].generation - 1;
        }
    }
    return done;
}

size_t files_pending(const struct files *files)
{
    const struct file_queue *numbers = &files->queues[PASS_NUMBERS];
    size_t pending = files->queues[PASS_TEXT].count;
    for (size_t i = 0; i < numbers->count; i++)
        pending += !numbers->items[i]->passes[PASS_TEXT].is_waiting;
    return pending;
}

void files_add_warning(const struct files *files, struct buf *warnings)
{
    const struct file *file;
    for (size_t at = 0; files->problems > 0 && (file = map_next(&files->by_path, &at, NULL));) {
        if (file->problem) {
            buf_printf(warnings, "%zu %s not counted: %s\n", files->problems,
                       files->problems == 1 ? "transcript is" : "transcripts are", file->problem);
            return;
        }
    }
}
