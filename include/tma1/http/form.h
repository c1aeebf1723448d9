/* Query strings and application/x-www-form-urlencoded bodies. */
#ifndef TMA1_HTTP_FORM_H
#define TMA1_HTTP_FORM_H

#include "tma1/base/buf.h"

/* Replaces `*value` with the first field of that name, decoded. Returns how many there are;
 * with none, `*value` is empty. */
size_t form_get(struct str form, const char *name, struct buf *value);
/* Appends `name=value`, after '&' unless `form` is empty, escaping only what must be in a body.
 * The client escapes the rest when the form is a URL's query. */
void form_add(struct buf *form, const char *name, struct str value);

#endif
