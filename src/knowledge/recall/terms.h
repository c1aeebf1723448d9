/* Text as FTS5 gets it. Its tokenizer would take a sentence of Han, kana or Thai for one word, so
 * each such character is indexed alone, and a query asks for each pair of neighbours as a phrase.
 */
#ifndef TMA1_KNOWLEDGE_RECALL_TERMS_H
#define TMA1_KNOWLEDGE_RECALL_TERMS_H

#include "tma1/base/arena.h"

#define TERMS_MAX 48

/* For the index. It may be `text` itself. */
struct str terms_spaced(struct arena *arena, struct str text);
/* For MATCH: the first distinct terms of `text`, each in quotes, without words such as "the"
 * unless it has no others. Returns how many there are. */
size_t terms_of_query(struct arena *arena, struct str text, struct str terms[TERMS_MAX]);

#endif
