/* An item as the text of its file: YAML front matter between two lines of "---", then the body. */
#ifndef TMA1_KNOWLEDGE_MEMORY_MARKDOWN_H
#define TMA1_KNOWLEDGE_MEMORY_MARKDOWN_H

#include "items.h"

#define ITEM_FILE_MAX ((size_t)2 * 1024 * 1024)

/* Fills in what the text says, which may be the body alone. An error names the line. */
int markdown_read(struct arena *arena, struct str text, bool is_note, struct item *item,
                  struct error *err);
void markdown_write(struct buf *out, const struct item *item);

/* With "\n" for each line's end, and without blank lines before it or white space after it. */
struct str body_tidy(struct arena *arena, struct str text);
/* With one space for each run of white space and control characters. */
struct str one_line(struct arena *arena, struct str text);
/* The first line that has words, without the marks of a heading. */
struct str body_opening(struct arena *arena, struct str body);
/* Takes the next [[name]] off `*rest`. */
bool body_next_link(struct str *rest, struct str *name);

/* From the first lines of a stage's body. Each is empty unless it is there and valid. */
struct str stage_status(struct str body);
struct str stage_gate(struct str body);

#endif
