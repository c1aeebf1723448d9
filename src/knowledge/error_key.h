/* When two error messages are the same error. */
#ifndef TMA1_KNOWLEDGE_ERROR_KEY_H
#define TMA1_KNOWLEDGE_ERROR_KEY_H

#include "tma1/base/arena.h"

/* The text's words in lower case with one space between them, less what differs from one run to
 * the next: folders, numbers, hashes and punctuation. It lives in `arena`, followed by a NUL. */
struct str error_key(struct arena *arena, struct str text);

#endif
