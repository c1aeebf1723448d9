/* The words by which texts are matched without a search engine. */
#ifndef TMA1_KNOWLEDGE_BRIEFING_TERMS_H
#define TMA1_KNOWLEDGE_BRIEFING_TERMS_H

#include "tma1/base/map.h"

/* Makes each a key of `terms`: the lower-case words of three or more characters that are no stop
 * words, and each pair of neighbours in a script that runs its words together. */
void terms_collect(struct map *terms, struct str text);

#endif
