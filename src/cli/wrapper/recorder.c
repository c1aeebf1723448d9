#include "recorder.h"

#include "tma1/agents/derive.h"
#include "tma1/base/clock.h"
#include "tma1/base/mask.h"
#include "tma1/base/text.h"

#include <string.h>

#define LINES_PER_EVENT 50
#define RAW_LINE_MAX 8192
#define KEY_LINES_MAX 200
#define SIGNATURES_MAX 8192
/* A run may store this many events of output, and as many with errors, and then one more of each
 * for every REFILL_MS that it lasts. */
#define EVENTS_AT_ONCE 2000
#define REFILL_MS 1000

static const char *const stream_names[STREAM_COUNT] = {"stdout", "stderr"};

/* Each gets a later time than the last, so that their order survives in the store. */
static void send_event(struct recorder *recorder, struct build_event *event)
{
    char id[ENVELOPE_ID_SIZE];
    envelope_mint_id(id);
    int64_t now_ms = clock_now_ms();
    recorder->last_event_ms =
        now_ms > recorder->last_event_ms ? now_ms : recorder->last_event_ms + 1;
    event->time_ms = recorder->last_event_ms;
    event->id = str_of(id);
    courier_add(recorder->courier, event);
    event->id = STR_EMPTY;
}

void recorder_start(struct recorder *recorder)
{
    struct build_event event = recorder->run;
    recorder->started_ms = clock_steady_ms();
    buf_printf(&recorder->scratch, "%s: %.*s", recorder->debounce_ms > 0 ? "watching" : "started",
               STR_ARG(event.command));
    event.type = STR("started");
    event.message = buf_str(&recorder->scratch);
    send_event(recorder, &event);
}

/* The file that the error line names, or else the first that the lines around it do. */
static void find_place(struct build_event *event, struct buf *places)
{
    (void)derive_verdict(event->error, places);
    if (places->len == 0)
        (void)derive_verdict(event->message, places);
    struct span list, first;
    (void)span_parse(buf_str(places), &list, NULL);
    struct span_cursor at = span_elements(list);
    if (!span_next_element(&at, &first))
        return;
    struct str rest = span_raw(first);
    str_split(&rest, ':', &event->file_path);
    event->line_no.known = str_to_int(rest, &event->line_no.value);
}

static bool may_store(struct recorder *recorder, bool is_error)
{
    int64_t *spent = is_error ? &recorder->error_events : &recorder->output_events;
    if (*spent >= EVENTS_AT_ONCE + (clock_steady_ms() - recorder->started_ms) / REFILL_MS)
        return false;
    ++*spent;
    return true;
}

static void send_lines(struct recorder *recorder, int index, bool is_last)
{
    struct recorded_stream *stream = &recorder->streams[index];
    if (stream->line_count == 0)
        return;
    struct buf signature = BUF_INIT, tests = BUF_INIT, places = BUF_INIT;
    if (stream->lines.len > 0)
        mask_text(stream->lines.data, stream->lines.len);
    struct build_event event = recorder->run;
    event.type = STR("output");
    event.stream = str_of(stream_names[index]);
    event.message = buf_str(&stream->lines);
    derive_failure(event.message, &signature, &tests);
    event.error = buf_str(&signature);
    bool is_warning = index > 0 || str_contains(event.message, "warning:");
    event.severity = signature.len > 0 ? STR("error") : str_of(is_warning ? "warning" : "info");
    if (signature.len > 0 && recorder->signatures.len < SIGNATURES_MAX)
        buf_printf(&recorder->signatures, "%s\n", signature.data);
    if (is_last || may_store(recorder, signature.len > 0)) {
        if (signature.len > 0)
            find_place(&event, &places);
        send_event(recorder, &event);
    } else {
        recorder->skipped_lines += (int64_t)stream->line_count;
    }
    buf_clear(&stream->lines);
    stream->line_count = 0;
    buf_release(&signature);
    buf_release(&tests);
    buf_release(&places);
}

/* A key's lines are known only by its first, which may go into another event or be filtered out. */
static void hide_key_line(struct recorded_stream *stream)
{
    struct str line = buf_str(&stream->line);
    bool is_edge = str_contains(line, "PRIVATE KEY") && str_contains(line, "-----");
    if (is_edge)
        stream->key_lines_left = str_contains(line, "-----END") ? 0 : KEY_LINES_MAX;
    if (is_edge || stream->key_lines_left == 0)
        return;
    stream->key_lines_left--;
    if (line.len > 0)
        memset(stream->line.data, '*', line.len);
}

static void end_line(struct recorder *recorder, int index)
{
    struct recorded_stream *stream = &recorder->streams[index];
    hide_key_line(stream);
    /* A long line is cut, which could leave too little of a secret to know it by. */
    if (stream->line.len > MASK_LOOKAHEAD)
        mask_text(stream->line.data, stream->line.len);
    struct buf *shown = &recorder->shown;
    buf_clear(shown);
    text_add_repaired(shown, derive_visible_text(buf_str(&stream->line), &recorder->scratch));
    buf_clear(&stream->line);
    if (recorder->filter &&
        (regexec(recorder->filter, buf_cstr(shown), 0, NULL, 0) == 0) == recorder->inverts_filter)
        return;
    if (stream->lines.len + shown->len >= BUILD_MESSAGE_MAX)
        send_lines(recorder, index, false);
    if (stream->line_count++ == 0)
        stream->due_ms = clock_steady_ms() + recorder->debounce_ms;
    else
        buf_add_char(&stream->lines, '\n');
    buf_add_str(&stream->lines, buf_str(shown));
    if (index > 0 && shown->len > 0) {
        buf_clear(&recorder->last_stderr);
        buf_add_str(&recorder->last_stderr, buf_str(shown));
    }
    if (stream->line_count == LINES_PER_EVENT)
        send_lines(recorder, index, false);
}

/* A progress bar redraws one line without end, and only its last state counts. */
static void extend_line(struct buf *line, struct str piece)
{
    bool may_shed = line->len + piece.len > RAW_LINE_MAX && memchr(piece.ptr, '\r', piece.len);
    for (size_t i = piece.len; may_shed && i > 1; i--) {
        if (piece.ptr[i - 2] == '\r') {
            buf_clear(line);
            piece = str_skip(piece, i - 1);
            break;
        }
    }
    buf_add_str(line, str_head(piece, RAW_LINE_MAX - line->len));
}

void recorder_add(struct recorder *recorder, int stream, struct str bytes)
{
    while (bytes.len > 0) {
        const char *newline = memchr(bytes.ptr, '\n', bytes.len);
        size_t len = newline ? (size_t)(newline - bytes.ptr) : bytes.len;
        extend_line(&recorder->streams[stream].line, str_head(bytes, len));
        if (newline)
            end_line(recorder, stream);
        bytes = str_skip(bytes, len + 1);
    }
}

int recorder_tick(struct recorder *recorder)
{
    int64_t wait_ms = -1;
    for (int i = 0; recorder->debounce_ms > 0 && i < STREAM_COUNT; i++) {
        int64_t left_ms = recorder->streams[i].due_ms - clock_steady_ms();
        if (left_ms <= 0)
            send_lines(recorder, i, false);
        if (recorder->streams[i].line_count > 0 && (wait_ms < 0 || left_ms < wait_ms))
            wait_ms = left_ms;
    }
    return (int)wait_ms;
}

void recorder_finish(struct recorder *recorder, int status)
{
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (recorder->streams[i].line.len > 0)
            end_line(recorder, i);
        send_lines(recorder, i, true);
    }
    struct arena texts = {0};
    struct build_event event = recorder->run;
    if (recorder->skipped_lines > 0) {
        event.type = STR("output");
        event.severity = STR("warning");
        event.message = arena_printf(&texts, "%lld lines were passed on but not stored",
                                     (long long)recorder->skipped_lines);
        send_event(recorder, &event);
    }
    event.type = STR("completed");
    event.stream = STR("exit");
    event.severity = status == 0 ? STR("info") : STR("error");
    event.message = arena_printf(&texts, "exit %d", status);
    event.exit_code = KNOWN(status);
    event.duration_ms = KNOWN(clock_steady_ms() - recorder->started_ms);
    struct buf signature = BUF_INIT, tests = BUF_INIT;
    derive_failure(buf_str(&recorder->signatures), &signature, &tests);
    if (status != 0)
        event.error =
            str_or(buf_str(&signature), str_or(buf_str(&recorder->last_stderr), event.message));
    send_event(recorder, &event);
    buf_release(&signature);
    buf_release(&tests);
    arena_release(&texts);
}
