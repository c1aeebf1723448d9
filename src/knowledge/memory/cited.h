/* The files that an item speaks about, and whether they have changed since it was known true.
 *
 * `item_files.change` is brought up to date at the start, when an agent edits the file, and by the
 * calls below. So refresh what you are about to show. A file whose stat is as before is not read.
 */
#ifndef TMA1_KNOWLEDGE_MEMORY_CITED_H
#define TMA1_KNOWLEDGE_MEMORY_CITED_H

#include "items.h"

/* Where the session sees the project's files, or empty. Cited paths start there. */
struct str cited_root(struct corpus *corpus, const struct visit *by, struct str project);
/* The paths in a text that are files of the project. `by` may be NULL. */
struct text_list cited_in_text(struct corpus *corpus, const struct visit *by, struct str project,
                               struct str text);
/* Sets the item's `files` to `paths`, with their hashes, HEAD and the time as they are now in the
 * session's working tree, or else the project's folder. It is not saved. */
void cited_stamp(struct corpus *corpus, const struct visit *by, struct item *item,
                 struct text_list paths);
/* The same for the files that it cites already and those that its text names. */
void cited_restamp(struct corpus *corpus, const struct visit *by, struct item *item);

/* Refreshes one item. Returns "src/db.c changed, old.h vanished", or empty when all is as it was.
 */
struct str cited_refresh(struct corpus *corpus, struct str id);
/* Refreshes it, and writes the member "stale" if there is a change. */
void cited_write_warning(struct writer *out, struct corpus *corpus, struct str id);
/* Refreshes the items after `*after`, which starts empty, for a few milliseconds. Returns true,
 * with `*after` in the arena, while there are more. */
bool cited_refresh_some(struct corpus *corpus, struct str *after);

/* For the index: makes the item's rows of `item_files` follow its front matter. */
void cited_index(struct corpus *corpus, const struct item *item);
/* For the part: refreshes the items that cite what a tool call has edited. */
void cited_see_step(struct corpus *corpus, const struct visit *visit, struct str tool_id);

#endif
