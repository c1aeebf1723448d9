/* Users' text inside a Markdown document, where it must not become HTML, load an image, or spill
 * into what follows. All of these take text without control characters. Any thread. */
#ifndef TMA1_API_MARKDOWN_H
#define TMA1_API_MARKDOWN_H

#include "tma1/base/buf.h"

/* One line with no meaning as Markdown, and one line as code. */
void markdown_add_plain(struct buf *out, struct str line);
void markdown_add_code(struct buf *out, struct str line);
/* Both append whole lines. Prose keeps its own formatting. */
void markdown_add_block(struct buf *out, const char *language, struct str text);
void markdown_add_prose(struct buf *out, struct str text);

#endif
