/* The OpenTelemetry spans of one session, in three reads. Any thread. */
#ifndef TMA1_REPORTS_SESSION_SPANS_H
#define TMA1_REPORTS_SESSION_SPANS_H

#include "tma1/reports/session_row.h"

/* Each takes the replies to those before it, and writes nothing when there can be no spans. */
void session_spans_ask_columns(struct buf *statement);
void session_spans_ask_traces(const struct session_row *session, struct str columns,
                              struct buf *statement);
void session_spans_ask(const struct session_row *session, struct str columns, struct str traces,
                       struct buf *statement);
void session_spans_write(struct writer *out, struct str spans);

#endif
