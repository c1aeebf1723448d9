/* A JSON or TOML file, edited as text: every byte outside the edit stays as it was, and removing
 * what was set gives the original back.
 *
 * A path is keys joined by dots, and "" is the root. In JSON a number names an element of an array,
 * and "#" a new last one. Values are JSON in both syntaxes. */
#ifndef TMA1_SETUP_DOCUMENT_H
#define TMA1_SETUP_DOCUMENT_H

#include "receipt.h"
#include "toml.h"

#include "tma1/base/json.h"

enum syntax {
    SYNTAX_JSON,
    SYNTAX_JSON_WITH_COMMENTS, /* and trailing commas */
    SYNTAX_TOML,
};

struct document {
    enum syntax syntax;
    const char *file;
    struct receipt *receipt; /* notes the containers that were there, but empty */
    struct buf text;
    /* After a failure the text is of no use: nothing is found in it, and edits do nothing. */
    bool failed;
    struct error error;
    struct arena arena; /* scraps, until it is released */

    struct buf bare;  /* JSON: the text, with spaces for comments and trailing commas */
    struct span root; /* JSON: in `bare`; absent in a blank file */
    struct toml toml;
};

/* Set the first three members beforehand. Copies `text`. If that does not parse, the document has
 * failed, and its error has the line and the cause. */
void document_open(struct document *doc, struct str text);
/* Releases it, after replacing `*text` with its own unless it has failed. */
int document_close(struct document *doc, struct buf *text, struct error *err);
void document_release(struct document *doc);

/* A path, in the document's arena. */
const char *document_path(struct document *doc, const char *format, ...) PRINTF_LIKE(2, 3);
/* Valid until the next edit. A TOML table reads as {}, and a number or date as null. */
struct span document_get(struct document *doc, const char *path);
/* A string's text; empty for anything else. */
struct str document_text(struct document *doc, const char *path);
bool document_has(struct document *doc, const char *path, struct str json);

/* Creates what is missing above `path`. In TOML, the first `table_depth` keys of a new path become
 * a header, and the rest is inline. */
void document_set(struct document *doc, const char *path, struct str json, size_t table_depth);
/* Also removes the containers that this empties, unless they were there before. */
void document_remove(struct document *doc, const char *path);

/* What each syntax provides. The document is parsed again after each edit. */
struct syntax_ops {
    int (*parse)(struct document *doc, struct error *err);
    struct span (*get)(struct document *doc, const char *path);
    void (*replace)(struct document *doc, const char *path, struct span value);
    /* `keys` is what the path has beyond `parent`, its deepest part that exists. */
    void (*insert)(struct document *doc, const char *parent, struct str keys, struct span value,
                   size_t table_depth);
    /* Removes the value, or a part of it. Returns false when that cannot have emptied another. */
    bool (*cut)(struct document *doc, const char *path);
    /* Whether a container holds nothing of its own, and then its white space. */
    bool (*is_vacant)(struct document *doc, const char *path, struct str *padding);
    /* Gives a vacant container its white space back, or returns false if it may be removed. */
    bool (*keep_vacant)(struct document *doc, const char *path, const char *padding);
};

extern const struct syntax_ops json_syntax;
extern const struct syntax_ops toml_syntax;

/* {"a":{"b":<value>}} for the keys "a.b", with an array for "#". */
struct span document_nest(struct document *doc, struct str keys, struct span value);
/* The path without its last key. */
const char *document_parent(struct document *doc, const char *path);

#endif
