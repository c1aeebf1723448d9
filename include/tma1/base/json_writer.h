/* Writes JSON on one line, placing the commas. A zeroed writer is empty; release its `text`.
 * `name` is a member's name inside an object, and NULL for an element or the outermost value. */
#ifndef TMA1_BASE_JSON_WRITER_H
#define TMA1_BASE_JSON_WRITER_H

#include "tma1/base/json.h"

struct writer {
    struct buf text;
};

/* `bracket` is '{' or '[', and its twin to close. */
void write_open(struct writer *out, const char *name, char bracket);
void write_close(struct writer *out, char bracket);

void write_text(struct writer *out, const char *name, struct str text);
/* Writes nothing for an empty text. */
void write_text_if_any(struct writer *out, const char *name, struct str text);
/* An array of them. */
void write_texts(struct writer *out, const char *name, const struct str texts[], size_t count);
void write_int(struct writer *out, const char *name, int64_t number);
/* What is not finite is written as null. */
void write_real(struct writer *out, const char *name, double number);
void write_bool(struct writer *out, const char *name, bool value);
void write_null(struct writer *out, const char *name);
/* An instant, as RFC 3339 in UTC. */
void write_time(struct writer *out, const char *name, int64_t ms);
/* A copy of the value, or null when it is absent. */
void write_span(struct writer *out, const char *name, struct span value);

#endif
