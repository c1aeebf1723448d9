#include "reading.h"

#include "tma1/base/log.h"

#include <stdlib.h>
#include <string.h>

#define PORTION_BYTES ((int64_t)256 * 1024)
/* A line with records counts as at least this long, which bounds the rows that a budget makes. */
#define LINE_COST_BYTES 1024

static const struct field position_table[] = {
    FIELD(struct position, mark.stamp.inode, KEPT),
    FIELD(struct position, mark.stamp.size, KEPT),
    FIELD(struct position, mark.stamp.modified_ns, KEPT),
    FIELD(struct position, mark.offset, KEPT),
    FIELD(struct position, mark.sample, KEPT),
    FIELD(struct position, mark.in_long_line, KEPT),
    FIELD(struct position, is_at_end, KEPT),
    FIELD(struct position, reader_version, KEPT),
    FIELD(struct position, created_ms, KEPT),
    FIELD(struct position, skipped_lines, KEPT),
    FIELD(struct position, state, KEPT),
};

const struct fields position_fields = FIELDS_OF(struct position, position_table);

void position_load(struct merger *merger, const char *path, enum pass pass,
                   struct position *position)
{
    struct ledger *ledger = merger->ledger;
    ledger_load(ledger,
                LEDGER_BIND(ledger, "ledger/positions#find", TEXT_ARG(str_of(path)), INT_ARG(pass)),
                &merger->arena, &position_fields, position);
}

void position_save(struct ledger *ledger, const struct agent *agent, const char *path,
                   enum pass pass, const struct position *position)
{
    LEDGER_RUN(ledger, "ledger/positions#put", TEXT_ARG(str_of(path)), INT_ARG(pass),
               TEXT_ARG(str_of(agent->name)), ledger_pack(ledger, &position_fields, position));
}

struct reading {
    struct merger *merger;
    const struct agent *agent;
    char *path;
    enum pass pass;
    struct tail *tail;
    struct position position;
    struct transcript file;
};

/* A zero byte is followed by how many zeros it stands for. */
static void pack_state(struct buf *out, const unsigned char *state, size_t size)
{
    for (size_t at = 0; at < size;) {
        size_t zeros = 0;
        while (at + zeros < size && zeros < UINT8_MAX && state[at + zeros] == 0)
            zeros++;
        buf_add(out, state + at, 1);
        if (zeros > 0)
            buf_add_char(out, (char)zeros);
        at += zeros > 0 ? zeros : 1;
    }
}

/* `state` is zeroed. Returns false when the packed form is of another size. */
static bool unpack_state(struct str packed, unsigned char *state, size_t size)
{
    size_t at = 0;
    for (size_t i = 0; i < packed.len; i++) {
        if (at >= size)
            return false;
        if (packed.ptr[i] != 0)
            state[at++] = (unsigned char)packed.ptr[i];
        else if (++i < packed.len)
            at += (unsigned char)packed.ptr[i];
    }
    return at == size;
}

struct reading *reading_open(struct merger *merger, const struct agent *agent, const char *path,
                             enum pass pass, struct error *err)
{
    struct position position;
    position_load(merger, path, pass, &position);
    void *state = xcalloc(1, agent->state_size);
    if (position.reader_version != agent->reader_version ||
        !unpack_state(position.state, state, agent->state_size))
        position.mark = (struct tail_mark){0};
    struct tail *tail = tail_open(path, &position.mark, err);
    if (!tail) {
        free(state);
        return NULL;
    }
    if (position.mark.offset == 0) {
        memset(state, 0, agent->state_size);
        position = (struct position){
            .reader_version = agent->reader_version,
            .created_ms = tail_created_ms(tail),
        };
    }
    struct reading *reading = xmalloc(sizeof(*reading));
    *reading = (struct reading){merger, agent, xstrdup(path), pass, tail, position};
    reading->file = (struct transcript){
        .path = str_of(reading->path),
        .created_ms = position.created_ms,
        .numbers_only = pass == PASS_NUMBERS,
        .state = state,
    };
    return reading;
}

void reading_close(struct reading *reading)
{
    if (!reading)
        return;
    tail_close(reading->tail);
    free(reading->file.state);
    free(reading->path);
    free(reading);
}

static void skip_line(struct reading *reading, const char *reason)
{
    reading->position.skipped_lines++;
    if (reading->pass == PASS_TEXT)
        log_debug("line skipped", LOG_TEXT("path", reading->path),
                  LOG_INT("offset", reading->file.offset), LOG_TEXT("reason", reason));
}

static void read_line(struct reading *reading, struct str line, struct records *records)
{
    /* A crash can leave zeros where a write was lost, and the next line right after them. */
    if (line.len > 0 && line.ptr[0] == '\0')
        skip_line(reading, "overwritten with zeros");
    while (line.len > 0 && line.ptr[0] == '\0')
        line = str_skip(line, 1);
    if (str_trim(line).len == 0 ||
        (reading->file.numbers_only && !reading->agent->may_hold_numbers(&reading->file, line)))
        return;
    struct span json;
    struct error err;
    if (span_parse(line, &json, &err) < 0)
        skip_line(reading, err.message);
    else if (span_type(json) != SPAN_OBJECT)
        skip_line(reading, "not a JSON object");
    else
        reading->agent->read_line(&reading->file, json, records);
}

static void save_position(struct reading *reading)
{
    struct ledger *ledger = reading->merger->ledger;
    struct buf state = BUF_INIT;
    pack_state(&state, reading->file.state, reading->agent->state_size);
    reading->position.mark = tail_mark(reading->tail);
    reading->position.state = buf_str(&state);
    position_save(ledger, reading->agent, reading->path, reading->pass, &reading->position);
    reading->position.state = STR_EMPTY;
    buf_release(&state);
}

int64_t reading_bytes_left(const struct reading *reading)
{
    int64_t left = tail_size(reading->tail) - reading->position.mark.offset;
    return left > 0 ? left : 0;
}

void portion_release(struct portion *portion)
{
    records_release(&portion->records);
    free(portion->lines);
    *portion = (struct portion){0};
}

static void end_line(struct portion *portion)
{
    struct records *records = &portion->records;
    if (!records->first)
        return;
    portion->lines =
        xgrow(portion->lines, &portion->capacity, portion->count + 1, sizeof(*portion->lines));
    portion->lines[portion->count++] = (struct line_records){records->first, records->last};
    records->first = records->last = NULL;
    records->draft = (struct draft){0};
}

void reading_decode(struct reading *reading, int64_t *budget, struct portion *portion)
{
    records_clear(&portion->records);
    portion->count = 0;
    portion->bytes = 0;
    enum tail_result result = TAIL_LINE;
    for (int64_t least = *budget - PORTION_BYTES; *budget > 0 && *budget > least;) {
        struct str line;
        result = tail_next(reading->tail, &line, &reading->file.offset, &portion->failure);
        if (result == TAIL_END || result == TAIL_ERROR)
            break;
        if (result == TAIL_TOO_LONG)
            skip_line(reading, "longer than the limit");
        else
            read_line(reading, line, &portion->records);
        int64_t bytes = (int64_t)line.len + 1;
        portion->bytes += bytes;
        *budget -= portion->records.first && bytes < LINE_COST_BYTES ? LINE_COST_BYTES : bytes;
        end_line(portion);
    }
    reading->position.is_at_end = result == TAIL_END;
    portion->failed = result == TAIL_ERROR;
    portion->is_last = *budget <= 0 || result == TAIL_END || portion->failed;
}

void reading_merge(struct reading *reading, const struct portion *portion, records_seen seen,
                   void *arg)
{
    for (size_t i = 0; i < portion->count; i++) {
        const struct records line = {portion->lines[i].first, portion->lines[i].last};
        merger_add(reading->merger, &line, reading->pass == PASS_NUMBERS);
        if (seen)
            seen(&line, arg);
    }
    if (portion->is_last)
        save_position(reading);
}

const struct position *reading_position(const struct reading *reading)
{
    return &reading->position;
}
