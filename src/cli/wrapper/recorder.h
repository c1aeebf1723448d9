/* Turns a command's output into the events of one run. Its memory lasts as long as the process. */
#ifndef TMA1_CLI_WRAPPER_RECORDER_H
#define TMA1_CLI_WRAPPER_RECORDER_H

#include "child.h"
#include "courier.h"

#include <regex.h>

struct recorded_stream {
    struct buf line;  /* the unfinished one */
    struct buf lines; /* of the next event */
    size_t line_count;
    int64_t due_ms;        /* on the steady clock; when `lines` must leave, with --watch */
    size_t key_lines_left; /* not 0 inside a private key */
};

/* The owner fills in those up to `debounce_ms`, and zeroes the rest. */
struct recorder {
    struct courier *courier;
    struct build_event run; /* what all of the run's events share */
    const regex_t *filter;  /* may be NULL */
    bool inverts_filter;
    int64_t debounce_ms; /* 0 without --watch */

    struct recorded_stream streams[STREAM_COUNT];
    int64_t started_ms; /* on the steady clock */
    int64_t last_event_ms;
    int64_t output_events;
    int64_t error_events;
    int64_t skipped_lines;
    struct buf signatures;  /* one line for each event with an error */
    struct buf last_stderr; /* its last line */
    struct buf shown;       /* the line in hand */
    struct buf scratch;
};

void recorder_start(struct recorder *recorder);
void recorder_add(struct recorder *recorder, int stream, struct str bytes);
/* Sends the lines that are due. Returns the milliseconds until more will be, or -1. */
int recorder_tick(struct recorder *recorder);
void recorder_finish(struct recorder *recorder, int status);

#endif
