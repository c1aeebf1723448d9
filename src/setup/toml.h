/* Checks TOML 1.0, with the additions of 1.1, and says where each header and pair stands.
 * A path is keys joined by dots, each as toml_add_key writes it. */
#ifndef TMA1_SETUP_TOML_H
#define TMA1_SETUP_TOML_H

#include "tma1/base/arena.h"
#include "tma1/base/buf.h"
#include "tma1/base/error.h"
#include "tma1/base/map.h"

enum toml_kind {
    TOML_IMPLIED, /* a table that only a deeper header names */
    TOML_HEADER,
    TOML_DOTTED, /* a table that dotted keys name */
    TOML_INLINE,
    TOML_TABLES, /* [[an array of tables]] */
    TOML_VALUE,
};

struct toml_node {
    enum toml_kind kind;
    struct str json;    /* {} for a table, and null for a number or date */
    const char *holder; /* of a dotted table: where its keys are written */
    size_t count;       /* of an array of tables */
};

/* A header or a pair, as offsets into the text. */
struct toml_item {
    const char *path;
    const char
        *holder; /* the header or inline table that a pair is written in; NULL for a header */
    size_t start;
    size_t value;
    size_t end;
};

struct toml {
    struct toml_item *items; /* in the order in which they start */
    size_t count;
    size_t capacity;
    struct map nodes; /* by path */
    struct arena arena;
};

/* Replaces what the zeroed or used `toml` held. `text` is followed by a NUL, and holds none. */
int toml_parse(struct toml *toml, struct str text, struct error *err);
void toml_release(struct toml *toml);
/* NULL when there is none. */
const struct toml_node *toml_node(const struct toml *toml, const char *path);
/* Appends a key to a path, in a form that holds no dot. */
void toml_add_key(struct buf *path, struct str key);

/* These read one token at `*at`, and move past it. They return NULL, or what is wrong there. */
const char *toml_read_string(const char **at, struct buf *text);
/* A number, a date or a boolean. */
const char *toml_read_word(const char **at, struct buf *json);

#endif
