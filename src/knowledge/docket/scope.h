/* What an observation is about, and the words that it is filed under. */
#ifndef TMA1_KNOWLEDGE_DOCKET_SCOPE_H
#define TMA1_KNOWLEDGE_DOCKET_SCOPE_H

#include "tma1/knowledge/arguments.h"

/* A text argument as it is stored: trimmed, with its secrets masked. */
struct str docket_text(const struct arguments *arguments, const char *name);
/* The same in lower case. */
struct str docket_word(const struct arguments *arguments, const char *name);
/* "project" or "user"; empty when `scope_kind` is not given. */
int docket_scope_kind(const struct arguments *arguments, struct str *kind, struct error *err);
/* The repository that holds `folder`, in lower case: "owner/repo" by its remote `origin`, else its
 * folder's name. Empty outside one. Blocks. */
struct str docket_repository(struct arena *arena, struct str folder);

#endif
