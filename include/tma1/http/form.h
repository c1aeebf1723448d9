/* Query strings and application/x-www-form-urlencoded bodies. */
#ifndef TMA1_HTTP_FORM_H
#define TMA1_HTTP_FORM_H

#include "tma1/base/arena.h"
#include "tma1/base/buf.h"

/* Replaces `*value` with the first field of that name, decoded. Returns how many there are;
 * with none, `*value` is empty. */
size_t form_get(struct str form, const char *name, struct buf *value);
/* The field as a whole number from `least` to `most`, or `fallback` when it is anything else. */
int64_t form_int(struct str form, const char *name, int64_t fallback, int64_t least, int64_t most);
/* The field's text, followed by a NUL, in `arena`. */
struct str form_text(struct arena *arena, struct str form, const char *name);
/* Appends `name=value`, after '&' unless `form` is empty, escaping only what must be in a body.
 * The client escapes the rest when the form is a URL's query. */
void form_add(struct buf *form, const char *name, struct str value);

#endif
