/* Finds places in a user's JSON. */
#ifndef TMA1_SETUP_JSON_READ_H
#define TMA1_SETUP_JSON_READ_H

#include "document.h"

/* A member or an element, as offsets into the text. */
struct json_item {
    size_t start; /* of its name, if it has one */
    size_t value;
    size_t end;
};

/* Fills in the document's `bare` and `root`. */
int json_read(struct document *doc, struct error *err);
struct span json_find(struct document *doc, const char *path);
/* Likewise, below a value of the document. */
struct span json_find_in(struct document *doc, struct span value, const char *path);
/* The item with that key, or the last one for NULL. Of equal names the last counts, as it does for
 * the agents. */
bool json_find_item(struct document *doc, struct span container, const struct str *key,
                    struct json_item *item);

#endif
