/* Where the demo's made-up agents leave their traces: files in a throwaway home, and requests to
 * the daemon. Every call blocks. One thread at a time. */
#ifndef TMA1_CLI_DEMO_STAGE_H
#define TMA1_CLI_DEMO_STAGE_H

#include "tma1/base/buf.h"
#include "tma1/base/error.h"

struct stage {
    const char *home;
    const char *url; /* the daemon's, once it runs */
    /* Claude Code's OTLP items that are still to be sent, each list joined by commas. */
    struct buf spans;
    struct buf logs;
    struct buf metrics;
    /* After the first failure nothing more is done. */
    bool has_failed;
    struct error failure;
};

/* Appends JSON from a pattern, in which ' stands for ". Its conversions are %s for a C string,
 * %r for a C string of JSON, %d for an int, and for an int64_t of milliseconds, %t as RFC 3339
 * and %n as OTLP's nanoseconds. */
void stage_json(struct buf *out, const char *pattern, ...);
/* Appends a comma unless `list` is empty, and returns it. */
struct buf *stage_item(struct buf *list);

/* Appends to a file under the home, making its folders. */
void stage_append(struct stage *stage, const char *path, struct str bytes);
/* `header` may be NULL. */
void stage_post(struct stage *stage, const char *target, const char *header, struct str json);
/* Sends the items of "traces", "logs" or "metrics", if there are any, and empties the list. */
void stage_export(struct stage *stage, const char *service, const char *signal, struct buf *items);

/* Each adds an item to a list. Attributes are OTLP's, joined by commas. */
void stage_text(struct buf *attributes, const char *key, const char *text);
void stage_number(struct buf *attributes, const char *key, int number);
struct stage_span {
    const char *name;
    uint64_t trace;
    uint64_t id;
    uint64_t parent; /* 0 for none */
    int64_t start_ms;
    int duration_ms;
    const char *error; /* may be NULL */
};
struct stage_point {
    const char *name;
    int64_t ms;
    int value;
    int count;     /* makes it a histogram of that many values, whose sum is `value` */
    bool is_total; /* of all so far, and not of what was added */
};
/* These three also empty `attributes`. */
void stage_span(struct buf *spans, const struct stage_span *span, struct buf *attributes);
void stage_log(struct buf *logs, uint64_t trace, int64_t ms, const char *body,
               struct buf *attributes);
void stage_metric(struct buf *metrics, const struct stage_point *point, struct buf *attributes);

/* A number from `least` to `most`, the same for the same state. */
int stage_pick(uint64_t *state, int least, int most);

#endif
